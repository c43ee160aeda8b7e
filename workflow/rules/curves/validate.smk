# Needs the user's tables; makes results/{study}/checked/ and excluded.csv.


rule simulate_curves:
    """The demo's input files, and their true parameters."""
    output:
        **{
            name: f"{DEMO_DIRECTORY}/curves/{name}.csv"
            for name in ("heights", "traits", "new_species", "truth", "true_effects")
        },
    log:
        "logs/demo/simulate_curves.log",
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/simulate_curves"),
    script:
        "../../scripts/curves/simulate_curves.py"


rule check_curves:
    """Validate the heights and traits, and report all their errors."""
    input:
        get_input_files("heights", "traits"),
    output:
        **CURVE_DATASET,
        excluded="results/{study}/checked/excluded.parquet",
        check="results/{study}/checked/check.json",
    log:
        "logs/{study}/check_curves.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings(
            "curves/check_curves",
            "heights",
            "traits",
            "height_unit",
            "age_unit",
            "age_offset_years",
            "trust_units",
            "species",
            "effects",
            "specific",
            "hierarchy",
        ),
    script:
        "../../scripts/curves/check_curves.py"


rule check_curves_options:
    """Validate `example_species`, apart from check_curves so that a change of it refits nothing."""
    input:
        heights=CURVE_DATASET["heights"],
    output:
        check="results/{study}/checked/options/check.json",
    log:
        "logs/{study}/check_curves_options.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/check_curves_options", "example_species"),
    script:
        "../../scripts/curves/check_curves_options.py"


rule plot_curves_overview:
    """The figure of the check page."""
    input:
        heights=CURVE_DATASET["heights"],
    output:
        overview="results/{study}/checked/overview.png",
    log:
        "logs/{study}/plot_curves_overview.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/plotting/plot_curves_overview"),
    script:
        "../../scripts/curves/plotting/plot_curves_overview.py"


rule check_curves_new_species:
    """Validate the traits of the species to predict."""
    input:
        get_input_files("new_species"),
        traits=CURVE_DATASET["traits"],
    output:
        traits="results/{study}/checked/new_species/traits.parquet",
        excluded="results/{study}/checked/new_species/excluded.parquet",
        check="results/{study}/checked/new_species/check.json",
    log:
        "logs/{study}/check_curves_new_species.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/check_curves_new_species", "new_species"),
    script:
        "../../scripts/curves/check_curves_new_species.py"


rule check_curves_external:
    """Validate the datasets of `validate_on`, or take them from their own studies."""
    input:
        get_input_files("validate_on"),
        traits=CURVE_DATASET["traits"],
        external_heights=expand_external_curve_studies(CURVE_DATASET["heights"]),
        external_traits=expand_external_curve_studies(CURVE_DATASET["traits"]),
    output:
        heights="results/{study}/checked/external/heights.parquet",
        traits="results/{study}/checked/external/traits.parquet",
        excluded="results/{study}/checked/external/excluded.parquet",
        check="results/{study}/checked/external/check.json",
    log:
        "logs/{study}/check_curves_external.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/check_curves_external", "validate_on", "trust_units"),
    script:
        "../../scripts/curves/check_curves_external.py"


rule list_curves_exclusions:
    """Every excluded input row, with the reason."""
    input:
        lambda wildcards: list_curve_check_outputs(wildcards.study, "excluded.parquet"),
    output:
        **declare_outputs("curves/list_curves_exclusions"),
    log:
        "logs/{study}/list_curves_exclusions.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/list_curves_exclusions"),
    script:
        "../../scripts/curves/list_curves_exclusions.py"
