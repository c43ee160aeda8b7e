# Needs the validated tables; makes the posteriors, and the tables of scores and predictions.


rule fit_curves:
    """Sample one form for every trait set, on all species and in every fold."""
    input:
        **CURVE_DATASET,
    output:
        **CURVE_FITS,
        posteriors=CURVE_POSTERIORS,
    log:
        "logs/{study}/fit_curves/{form}.log",
    benchmark:
        "logs/{study}/fit_curves/{form}.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
        form=build_wildcard_pattern(CURVE_FORMS),
    priority: get_curve_fit_priority
    conda:
        ENVIRONMENT
    threads: get_curve_thread_count
    resources:
        mem_mb=scale_resource(3000, 3000),
        runtime=scale_resource(10, 300, extra=estimate_curve_fit_minutes),
    params:
        settings=get_settings(
            "curves/fit_curves", "hierarchy", "specific", "trait_sets", "validation", "sampler"
        ),
    script:
        "../../scripts/curves/fit_curves.py"


rule score_curves:
    """Metrics, grades, ranking and stacking, and the parameters and curves of the fits."""
    input:
        **CURVE_DATASET,
        **{name: expand_curve_forms(pattern) for name, pattern in CURVE_FITS.items()},
        posteriors=expand_curve_forms(CURVE_POSTERIORS),
    output:
        **declare_outputs("curves/score_curves"),
    log:
        "logs/{study}/score_curves.log",
    benchmark:
        "logs/{study}/score_curves.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(2500, 60),
        runtime=scale_resource(15, 0.2),
    params:
        settings=get_settings("curves/score_curves", "grades"),
    script:
        "../../scripts/curves/score_curves.py"


rule describe_curves:
    """The measured species' ages at the target heights and their growth, and the traits' effects on growth."""
    input:
        **CURVE_DATASET,
        tables=get_result_tables("stacking", "information_criteria"),
        posteriors=expand_curve_forms(CURVE_POSTERIORS),
    output:
        **declare_outputs("curves/describe_curves"),
    log:
        "logs/{study}/describe_curves.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(2500, 60),
        runtime=scale_resource(15, 0.2),
    params:
        settings=get_settings("curves/describe_curves", "prediction"),
    script:
        "../../scripts/curves/describe_curves.py"


rule predict_curves:
    """Height curves of new species, and their ages at the target heights, from the saved posteriors."""
    input:
        traits=CURVE_DATASET["traits"],
        new_species=rules.check_curves_new_species.output.traits,
        tables=get_result_tables("stacking", "information_criteria"),
        posteriors=expand_curve_forms(CURVE_POSTERIORS),
    output:
        **declare_outputs("curves/predict_curves"),
    log:
        "logs/{study}/predict_curves.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/predict_curves", "prediction"),
    script:
        "../../scripts/curves/predict_curves.py"


rule validate_curves:
    """Score the saved posteriors on external datasets."""
    input:
        traits=CURVE_DATASET["traits"],
        external_heights=rules.check_curves_external.output.heights,
        external_traits=rules.check_curves_external.output.traits,
        tables=get_result_tables("stacking", "information_criteria"),
        posteriors=expand_curve_forms(CURVE_POSTERIORS),
    output:
        **declare_outputs("curves/validate_curves"),
    log:
        "logs/{study}/validate_curves.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/validate_curves", "grades"),
    script:
        "../../scripts/curves/validate_curves.py"
