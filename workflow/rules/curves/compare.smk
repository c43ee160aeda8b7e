# Needs the scores of all curve studies; makes results/all-curves/.


rule compare_curves:
    """The metric tables across all curve studies."""
    input:
        **{
            name: list_curve_study_tables(name)
            for name in ("performance", "stack_performance", "ranking", "grade_sensitivity")
        },
    output:
        **declare_outputs("curves/compare_curves"),
    log:
        "logs/all-curves/compare_curves.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/compare_curves", extra=get_curve_study_labels),
    script:
        "../../scripts/curves/compare_curves.py"


rule plot_curves_comparison:
    """The paper's Figures 3, 4 and 5, across all curve studies."""
    input:
        tables=[spec.get_parquet_path() for spec in CURVE_COMPARISON_TABLES],
    output:
        **declare_outputs("curves/plotting/plot_curves_comparison"),
    log:
        "logs/all-curves/plot_curves_comparison.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("curves/plotting/plot_curves_comparison", extra=get_curve_study_labels),
    script:
        "../../scripts/curves/plotting/plot_curves_comparison.py"


rule summarize_curves_comparison:
    """The report's section across all curve studies."""
    input:
        unpack(get_section_inputs("curves", COMPARISON_SECTION)),
    output:
        summary="results/all-curves/summary.json",
    log:
        "logs/all-curves/summarize_curves_comparison.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_section_settings("curves/summarize_curves_comparison", section=COMPARISON_SECTION),
    script:
        "../../scripts/curves/summarize_curves_comparison.py"
