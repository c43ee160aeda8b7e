# Needs the user's tables and key files; makes results/{study}/checked/.


rule simulate_invasion:
    """Simulated input files with known probabilities of naturalizing."""
    output:
        multiext(
            f"{DEMO_DIRECTORY}/invasion/",
            "species.csv",
            "native_ranges.csv",
            "external.csv",
            "candidates.csv",
            "truth.csv",
        ),
    log:
        "logs/demo/simulate_invasion.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("invasion/simulate_invasion"),
    script:
        "../../scripts/invasion/simulate_invasion.py"


rule check_invasion:
    """Validate the species and their native ranges, select the predictors and assign the folds."""
    input:
        get_input_files("species", "native_ranges", "naturalized_elsewhere"),
    output:
        **INVASION_DATASET,
        ranges="results/{study}/checked/ranges.parquet",
        record_counts="results/{study}/checked/record_counts.parquet",
        excluded="results/{study}/checked/excluded.parquet",
        summary="results/{study}/checked/validation.json",
    log:
        "logs/{study}/check_invasion.log",
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings(
            "invasion/check_invasion",
            "species",
            "naturalized",
            "blank_outcome",
            "native_ranges",
            "naturalized_elsewhere",
            "region",
            "trusted_predictors",
            "neighbors",
            "predictors",
            "history",
            "external_marker",
            "folds",
        ),
    script:
        "../../scripts/invasion/check_invasion.py"


rule count_invasion_rows:
    """The final row counts, apart from the check so that new candidates refit nothing."""
    input:
        summary=rules.check_invasion.output.summary,
        excluded=rules.check_invasion.output.excluded,
        new_species=get_invasion_checked_files("plants.parquet", *NEW_SPECIES_TABLES),
    output:
        summary="results/{study}/checked/check.json",
    log:
        "logs/{study}/count_invasion_rows.log",
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("invasion/count_invasion_rows"),
    script:
        "../../scripts/invasion/count_invasion_rows.py"


rule plot_invasion_overview:
    """The figure of the check page."""
    input:
        **INVASION_DATASET,
    output:
        overview="results/{study}/checked/overview.png",
    log:
        "logs/{study}/plot_invasion_overview.log",
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("invasion/plot_invasion_overview"),
    script:
        "../../scripts/invasion/plot_invasion_overview.py"


rule check_new_species:
    """Validate the candidates or the external species against the training species."""
    input:
        list_invasion_new_species_files,
        **INVASION_DATASET,
        ranges=rules.check_invasion.output.ranges,
        record_counts=rules.check_invasion.output.record_counts,
    output:
        plants="results/{study}/checked/{table}/plants.parquet",
        excluded="results/{study}/checked/{table}/excluded.parquet",
        summary="results/{study}/checked/{table}/check.json",
    log:
        "logs/{study}/check_new_species/{table}.log",
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
        table=build_wildcard_pattern(NEW_SPECIES_TABLES),
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_invasion_new_species_settings,
    script:
        "../../scripts/invasion/check_new_species.py"


rule check_keys:
    """Validate the YAML keys against the columns of the species table."""
    input:
        list_invasion_key_files,
        **INVASION_DATASET,
    output:
        study_keys="results/{study}/checked/keys/keys.json",
        summary="results/{study}/checked/keys/check.json",
    log:
        "logs/{study}/check_keys.log",
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("invasion/check_keys", "key_files", extra=hash_invasion_key_files),
    script:
        "../../scripts/invasion/check_keys.py"
