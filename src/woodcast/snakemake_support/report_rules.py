"""Inputs and params of the rules that cover all studies."""

from typing import Any

from woodcast.config.base import COMPARISON_SECTION
from woodcast.io.files import compute_file_hash
from woodcast.paths import RESULTS_DIRECTORY
from woodcast.reporting.run_description import RunDescription, StudyDescription
from woodcast.snakemake_support.package_versions import TRACKED_PACKAGES, get_package_versions
from woodcast.snakemake_support.resources import WildcardFunction
from woodcast.snakemake_support.rule_context import RuleContext


def list_sections(context: RuleContext, *analyses: str) -> list[str]:
    """Return the report's sections, in the order of the config."""
    names = [name for name, study in context.studies.items() if study.analysis in analyses]
    if "curves" in analyses and (curve_studies := context.list_studies("curves")):
        names.insert(names.index(curve_studies[-1]) + 1, COMPARISON_SECTION)
    return names


def list_summary_files(context: RuleContext, *analyses: str) -> list[str]:
    """Return each section's summary, which depends on all its tables and figures."""
    return [f"{RESULTS_DIRECTORY}/{name}/summary.json" for name in list_sections(context, *analyses)]


def list_result_files(context: RuleContext, *analyses: str) -> list[str]:
    """Return the summaries, and the credits of the studies that use public data."""
    studies = [study for study in context.studies.values() if study.analysis in analyses and study.datasets]
    credit_files = [f"{RESULTS_DIRECTORY}/{study.name}/CREDITS.txt" for study in studies]
    return list_summary_files(context, *analyses) + credit_files


def get_page_settings(
    context: RuleContext, script: str, check_files: dict[str, list[str]]
) -> WildcardFunction[dict[str, Any]]:
    """Return the params function of a page. `check_files` maps each study to its validation summaries."""

    def describe_run(wildcards: Any) -> dict[str, Any]:
        studies = context.studies.values()
        run = RunDescription(
            config=context.config.model_dump(mode="json"),
            studies={
                study.name: StudyDescription(
                    is_simulated=study.is_simulated,
                    datasets=study.datasets,
                    check_files=check_files[study.name],
                )
                for study in studies
            },
            checksums={path: compute_file_hash(path) for study in studies for path in study.paths},
            package_versions=get_package_versions(TRACKED_PACKAGES, context.uses_conda),
        )
        # As text, because the order of studies and of settings shows on the page.
        return {"run": run.model_dump_json()}

    return context.get_settings(script, extra=describe_run, templates=["page/*"])
