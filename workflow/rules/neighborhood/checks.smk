# Needs a neighborhood study's own files; makes results/{study}/checked/.


rule simulate_neighborhood:
    """The demo's mapped plots, whose trees grow by known parameters."""
    output:
        multiext(
            f"{DEMO_DIRECTORY}/neighborhood/",
            "trees.csv",
            "plots.csv",
            "new_stems.csv",
            "new_plots.csv",
            "traits.csv",
            "phylogeny.nwk",
            "truth.csv",
        ),
    log:
        "logs/demo/simulate_neighborhood.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/simulate_neighborhood"),
    script:
        "../../scripts/neighborhood/simulate_neighborhood.py"


rule check_neighborhood:
    """Validate the censuses, select the focal trees, and assign their test sets."""
    input:
        get_input_files(*CENSUS_TABLE_SETTINGS),
    output:
        **CENSUS_FILES,
    log:
        "logs/{study}/check_neighborhood.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings(
            "neighborhood/check_neighborhood",
            *CENSUS_TABLE_SETTINGS,
            *STEM_READER_SETTINGS,
            "azimuth_unit",
            "trust_censuses",
            "census_years",
            "censuses",
            "increment_years",
            "plot_radius",
            "plot_bounds",
            "covariates",
            "census",
            "splits",
        ),
    script:
        "../../scripts/neighborhood/check_neighborhood.py"


rule plot_stem_map:
    """The figure of the check page."""
    input:
        **CENSUS_FILES,
    output:
        overview="results/{study}/checked/overview.png",
    log:
        "logs/{study}/plot_stem_map.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/plotting/plot_stem_map", "radius"),
    script:
        "../../scripts/neighborhood/plotting/plot_stem_map.py"


rule check_neighborhood_options:
    """Validate the radii, climate candidates and bounds against the data, and any published results."""
    input:
        get_input_files("published"),
        trees=STEM_FILES["trees"],
    output:
        published="results/{study}/checked/options/published.parquet",
        summary="results/{study}/checked/options/check.json",
    log:
        "logs/{study}/check_neighborhood_options.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings(
            "neighborhood/check_neighborhood_options",
            "published",
            "radius",
            "compare_radii",
            "climate_candidates",
            "likelihood.bounds",
        ),
    script:
        "../../scripts/neighborhood/check_neighborhood_options.py"


rule check_new_stems:
    """Validate the stem map to predict growth for."""
    input:
        get_input_files(*NEW_STEM_TABLE_SETTINGS),
        trees=STEM_FILES["trees"],
    output:
        stems="results/{study}/checked/new_stems/stems.parquet",
        excluded="results/{study}/checked/new_stems/excluded.parquet",
        summary="results/{study}/checked/new_stems/check.json",
    log:
        "logs/{study}/check_new_stems.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings(
            "neighborhood/check_new_stems", *NEW_STEM_TABLE_SETTINGS, *STEM_READER_SETTINGS, "azimuth_unit"
        ),
    script:
        "../../scripts/neighborhood/check_new_stems.py"
