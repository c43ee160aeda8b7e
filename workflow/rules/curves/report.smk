# Needs a study's result tables; makes its figures, findings and report section.


rule plot_curves:
    """The figures of a study's fits."""
    input:
        heights=CURVE_DATASET["heights"],
        tables=get_result_tables(rules=["score_curves"]),
        checks=lambda wildcards: list_curve_option_checks(wildcards.study),
    output:
        **declare_outputs("curves/plotting/plot_curves"),
    log:
        "logs/{study}/plot_curves.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/plotting/plot_curves", "example_species"),
    script:
        "../../scripts/curves/plotting/plot_curves.py"


rule plot_curves_species:
    """The measured species' ages at the target heights, and the traits' effects."""
    input:
        tables=get_result_tables(rules=["describe_curves"]),
    output:
        **declare_outputs("curves/plotting/plot_curves_species"),
    log:
        "logs/{study}/plot_curves_species.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/plotting/plot_curves_species"),
    script:
        "../../scripts/curves/plotting/plot_curves_species.py"


rule plot_curves_new_species:
    """The predicted curves of new species."""
    input:
        tables=get_result_tables(rules=["predict_curves"]),
    output:
        **declare_outputs("curves/plotting/plot_curves_new_species"),
    log:
        "logs/{study}/plot_curves_new_species.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/plotting/plot_curves_new_species"),
    script:
        "../../scripts/curves/plotting/plot_curves_new_species.py"


rule plot_curves_external:
    """Observed against predicted heights of external datasets."""
    input:
        tables=get_result_tables(rules=["validate_curves"]),
    output:
        **declare_outputs("curves/plotting/plot_curves_external"),
    log:
        "logs/{study}/plot_curves_external.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/plotting/plot_curves_external"),
    script:
        "../../scripts/curves/plotting/plot_curves_external.py"


rule list_curves_findings:
    """The answers to a study's questions."""
    input:
        tables=get_result_tables(
            rules=["score_curves", "describe_curves", "predict_curves", "validate_curves"]
        ),
    output:
        **declare_outputs("curves/list_curves_findings"),
    log:
        "logs/{study}/list_curves_findings.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/list_curves_findings"),
    script:
        "../../scripts/curves/list_curves_findings.py"


rule summarize_curves:
    """A study's section of the report."""
    input:
        unpack(get_section_inputs("curves")),
    output:
        summary="results/{study}/summary.json",
    log:
        "logs/{study}/summarize_curves.log",
    wildcard_constraints:
        study=STUDY_PATTERN["curves"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_section_settings(
            "curves/summarize_curves",
            "hierarchy",
            "specific",
            "sampler",
            extra=lambda wildcards: {"datasets": STUDIES[wildcards.study].datasets},
        ),
    script:
        "../../scripts/curves/summarize_curves.py"
