# The two pages. Needs each study's summary.json or check.json; makes report.html and check.html.

from woodcast.snakemake_support.obsolete_files import find_obsolete_files
from woodcast.snakemake_support.report_rules import get_page_settings, list_result_files, list_summary_files


onerror:
    # End a failed run with its input errors, below Snakemake's own messages.
    print(WORKFLOW.hooks.format_input_errors(), end="", file=sys.stderr)


rule write_credits:
    """The credit and licence of a study's public data, beside its results."""
    output:
        credits="results/{study}/CREDITS.txt",
    log:
        "logs/{study}/write_credits.log",
    wildcard_constraints:
        study=build_wildcard_pattern(STUDIES),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings(
            "report/write_credits",
            extra=lambda wildcards: {
                "credits": [load_manifest()[name].citation for name in STUDIES[wildcards.study].datasets]
            },
        ),
    script:
        "../scripts/report/write_credits.py"


rule gather_checks:
    """Rows in and rows used, and a quick plot of each data set."""
    input:
        [path for paths in CHECK_FILES.values() for path in paths],
        plots=expand("results/{study}/checked/overview.png", study=STUDIES),
    output:
        page="results/check.html",
    log:
        "logs/report/gather_checks.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_page_settings(CONTEXT, "report/gather_checks", CHECK_FILES),
    script:
        "../scripts/report/gather_checks.py"


rule write_report:
    """One self-contained page with every study's findings, figures, tables and provenance."""
    input:
        list_result_files(CONTEXT, *ANALYSES),
        [path for paths in CHECK_FILES.values() for path in paths],
        summaries=list_summary_files(CONTEXT, *ANALYSES),
    output:
        page="results/report.html",
        dictionary="results/data_dictionary.csv",
    log:
        "logs/report/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_page_settings(CONTEXT, "report/write_report", CHECK_FILES),
    script:
        "../scripts/report/write_report.py"


rule clean:
    """Remove the files that woodcast wrote for studies, forms and settings that the config no longer has."""
    log:
        "logs/report/clean.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: {
            "paths": (paths := list(map(str, find_obsolete_files(WORKFLOW.current_outputs)))),
            "listing": "\n".join(paths) or "none",
        },
    message:
        "Obsolete files to remove:\n{params.settings[listing]}"
    script:
        "../scripts/report/clean.py"
