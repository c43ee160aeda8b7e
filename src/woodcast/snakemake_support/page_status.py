"""Keeps report.html and check.html from passing for current after a later run has started or failed."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from woodcast.io.files import write_text
from woodcast.paths import RESULTS_DIRECTORY
from woodcast.snakemake_support.provenance import get_record_path, invalidate_record

REPORT_RULE, CHECK_RULE = "write_report", "gather_checks"
PAGE_PATHS = {REPORT_RULE: f"{RESULTS_DIRECTORY}/report.html", CHECK_RULE: f"{RESULTS_DIRECTORY}/check.html"}
NOTICE_START = '<p id="outdated" class="notice" role="alert">'


def _invalidate_page(rule: str) -> None:
    invalidate_record(get_record_path(rule, {}, [PAGE_PATHS[rule]]))


def mark_page_outdated(rule: str) -> None:
    """Insert a notice at the top of the rule's page, if it exists. The rule's next run replaces the page."""
    path = Path(PAGE_PATHS[rule])
    if not path.is_file() or NOTICE_START in (page := path.read_text(encoding="utf-8")):
        return
    notice = (
        f"{NOTICE_START}<b>Out of date.</b> This page is older than the inputs, settings or results of a "
        f"run that started on {datetime.now():%Y-%m-%d at %H:%M} and has not rebuilt it. "
        f"Run the workflow again{', with the target <code>check</code>' if rule == CHECK_RULE else ''}.</p>"
    )
    _invalidate_page(rule)
    write_text(path, page.replace("<main>", f"<main>{notice}", 1))


def write_error_page(errors: Sequence[tuple[str, list[str]]]) -> None:
    """Replace check.html by the errors, given as (study or "config", messages)."""
    from woodcast.reporting.templates import render_page

    _invalidate_page(CHECK_RULE)
    write_text(PAGE_PATHS[CHECK_RULE], render_page("check_errors.html", errors=errors))
