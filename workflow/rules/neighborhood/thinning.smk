# Needs the saved fit and a stand; makes the predicted response to a thinning. It fits nothing.


rule check_thinning:
    """Select the stems to remove, by list or by rule."""
    input:
        get_input_files("thinning"),
        stand=get_thinned_stand_file,
    output:
        stems="results/{study}/checked/thinning/stems.parquet",
        excluded="results/{study}/checked/thinning/excluded.parquet",
        summary="results/{study}/checked/thinning/check.json",
    log:
        "logs/{study}/check_thinning.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/extensions/check_thinning", "thinning"),
    script:
        "../../scripts/neighborhood/extensions/check_thinning.py"


rule predict_thinning:
    """The remaining trees' growth and mortality, without and with the removal."""
    input:
        fit=rules.save_fit.output.fit,
        stems=rules.check_thinning.output.stems,
    output:
        **declare_outputs("neighborhood/extensions/predict_thinning"),
    log:
        "logs/{study}/predict_thinning.log",
    benchmark:
        "logs/{study}/predict_thinning.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(800, 200, input_factor=get_pair_count_factor),
        runtime=scale_resource(5, 0.2),
    params:
        settings=get_settings(
            "neighborhood/extensions/predict_thinning",
            extra=get_thinned_plots_setting,
            modules=GROWTH_PREDICTOR_MODULES,
        ),
    script:
        "../../scripts/neighborhood/extensions/predict_thinning.py"


rule plot_thinning:
    """The response to the thinning, and its map."""
    input:
        tables=get_result_tables(rules=["predict_thinning"]),
    output:
        **declare_outputs("neighborhood/plotting/plot_thinning"),
    log:
        "logs/{study}/plot_thinning.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/plotting/plot_thinning"),
    script:
        "../../scripts/neighborhood/plotting/plot_thinning.py"
