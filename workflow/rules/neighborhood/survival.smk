# Needs a census' records and the status codes of dead stems; makes the tests and models of survival.


rule check_survival:
    """Find each stem's census intervals, and whether it died in them."""
    input:
        records=CENSUS_FILES["records"],
    output:
        intervals="results/{study}/checked/survival/intervals.parquet",
        excluded="results/{study}/checked/survival/excluded.parquet",
        summary="results/{study}/checked/survival/check.json",
    log:
        "logs/{study}/check_survival.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings(
            "neighborhood/extensions/check_survival",
            "dead",
            "harvested",
            "survival",
            "radius",
            "census",
            "splits",
        ),
    script:
        "../../scripts/neighborhood/extensions/check_survival.py"


rule fit_survival:
    """Test the effects of neighbors on survival, and fit and score the mortality models."""
    input:
        intervals=rules.check_survival.output.intervals,
        neighbors=STEM_FILES["neighbors"],
    output:
        **declare_outputs("neighborhood/extensions/fit_survival"),
        fit="results/{study}/models/mortality.json",
    log:
        "logs/{study}/fit_survival.log",
    benchmark:
        "logs/{study}/fit_survival.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(1000, 200, input_factor=get_pair_count_factor),
        runtime=scale_resource(10, 1.5, input_factor=get_pair_count_factor),
    params:
        settings=get_settings(
            "neighborhood/extensions/fit_survival",
            *NEIGHBOR_SEARCH_SETTINGS,
            "uncertainty.permutations",
            "uncertainty.block_size_m",
        ),
    script:
        "../../scripts/neighborhood/extensions/fit_survival.py"


rule plot_survival:
    """The effects on mortality, and the skill in predicting deaths."""
    input:
        tables=get_result_tables(rules=["fit_survival"]),
    output:
        **declare_outputs("neighborhood/plotting/plot_survival"),
    log:
        "logs/{study}/plot_survival.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/plotting/plot_survival"),
    script:
        "../../scripts/neighborhood/plotting/plot_survival.py"
