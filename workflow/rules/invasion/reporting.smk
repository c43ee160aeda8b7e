# Needs the models and result tables; makes the findings, the screening page, the figures and summary.json.


rule write_invasion_findings:
    """The study's findings, as a table."""
    input:
        tables=get_result_tables(rules=["judge_models", "screen_plants"]),
    output:
        **declare_outputs("invasion/write_invasion_findings"),
    log:
        "logs/{study}/write_invasion_findings.log",
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("invasion/write_invasion_findings", "decisions"),
    script:
        "../../scripts/invasion/write_invasion_findings.py"


rule write_screening_page:
    """One offline page that embeds the forest."""
    input:
        **INVASION_DATASET,
        models=get_invasion_fit_files("forest.npz", "models.json"),
        predictions=get_invasion_fit_files("predictions.parquet"),
        tables=get_result_tables(rules=["judge_models"]),
    output:
        page=report(
            "results/{study}/screening.html",
            category="{study}",
            subcategory="Pages",
            labels={"page": "screening"},
        ),
    log:
        "logs/{study}/write_screening_page.log",
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings(
            "invasion/write_screening_page",
            "decisions",
            extra=get_invasion_stand_in_note,
            modules=INVASION_MODEL_MODULES,
            templates=["invasion/*"],
        ),
    script:
        "../../scripts/invasion/write_screening_page.py"


rule plot_invasion:
    """The study's figures, including the printable key."""
    input:
        tables=get_result_tables(rules=["judge_models"]),
        models=get_invasion_fit_files("models.json"),
    output:
        **declare_outputs("invasion/plot_invasion"),
    log:
        "logs/{study}/plot_invasion.log",
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings(
            "invasion/plot_invasion",
            "decisions",
            extra=get_invasion_stand_in_note,
            modules=INVASION_MODEL_MODULES,
        ),
    script:
        "../../scripts/invasion/plot_invasion.py"


rule summarize_invasion:
    """The study's section of the report."""
    input:
        unpack(get_section_inputs("invasion")),
        **INVASION_DATASET,
        page=rules.write_screening_page.output.page,
        printable_key=rules.plot_invasion.output.printable_key_pdf,
        key_manifest=rules.judge_models.output.key_manifest,
        summaries=lambda wildcards: list_invasion_summaries(wildcards.study),
    output:
        summary="results/{study}/summary.json",
    log:
        "logs/{study}/summarize_invasion.log",
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_section_settings(
            "invasion/summarize_invasion",
            "decisions",
            "forest",
            "key_files",
            "permutations",
            "region",
            extra=get_invasion_stand_in_note,
        ),
    script:
        "../../scripts/invasion/summarize_invasion.py"
