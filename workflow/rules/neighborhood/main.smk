# Neighborhood growth. Needs censuses of mapped stems; makes predictions, findings and the report section.


include: "inputs.smk"
include: "checks.smk"
include: "fits.smk"
include: "figures.smk"
include: "survival.smk"
include: "similarity.smk"
include: "thinning.smk"


CHECK_FILES |= {study: list_neighborhood_check_files(study) for study in list_studies("neighborhood")}


rule predict_growth:
    """Growth with intervals for the new stem map, from the saved fit."""
    input:
        fit=rules.save_fit.output.fit,
        stems=rules.check_new_stems.output.stems,
    output:
        **declare_outputs("neighborhood/predict_growth"),
    log:
        "logs/{study}/predict_growth.log",
    benchmark:
        "logs/{study}/predict_growth.benchmark.tsv"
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
            "neighborhood/predict_growth", extra=get_same_plots_setting, modules=GROWTH_PREDICTOR_MODULES
        ),
    script:
        "../../scripts/neighborhood/predict_growth.py"


rule list_stems:
    """The excluded rows, and each tree's test set."""
    input:
        trees=STEM_FILES["trees"],
        excluded=get_excluded_stem_files,
    output:
        **declare_outputs("neighborhood/list_stems"),
    log:
        "logs/{study}/list_stems.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/list_stems"),
    script:
        "../../scripts/neighborhood/list_stems.py"


rule compare_with_published:
    """Our results beside the published ones, cell by cell."""
    input:
        published=rules.check_neighborhood_options.output.published,
        tables=get_result_tables("performance", "likelihood_fits", "inference"),
    output:
        **declare_outputs("neighborhood/compare_with_published"),
    log:
        "logs/{study}/compare_with_published.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/compare_with_published"),
    script:
        "../../scripts/neighborhood/compare_with_published.py"


rule list_neighborhood_findings:
    """The study's findings, from its tables."""
    input:
        tables=get_result_tables(rules=GROWTH_FINDING_RULES),
    output:
        **declare_outputs("neighborhood/list_neighborhood_findings"),
    log:
        "logs/{study}/list_neighborhood_findings.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/list_neighborhood_findings", "lead_with_paper"),
    script:
        "../../scripts/neighborhood/list_neighborhood_findings.py"


rule summarize_neighborhood:
    """The study's section of the report."""
    input:
        unpack(get_section_inputs("neighborhood")),
        trees=STEM_FILES["trees"],
        fit=rules.save_fit.output.fit,
    output:
        summary="results/{study}/summary.json",
    log:
        "logs/{study}/summarize_neighborhood.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_section_settings(
            "neighborhood/summarize_neighborhood",
            *TRAINING_SET_SETTINGS,
            "radius",
            "census",
            "likelihood",
            "lasso",
            "uncertainty",
            "survival",
            "lead_with_paper",
        ),
    script:
        "../../scripts/neighborhood/summarize_neighborhood.py"
