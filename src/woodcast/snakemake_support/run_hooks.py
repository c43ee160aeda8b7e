"""What Snakemake's main process does beside running jobs."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from woodcast.snakemake_support.job_logs import find_input_errors, format_input_errors
from woodcast.snakemake_support.obsolete_files import find_obsolete_files, update_markers
from woodcast.snakemake_support.page_status import (
    CHECK_RULE,
    REPORT_RULE,
    mark_page_outdated,
    write_error_page,
)

LOG_DIRECTORY = Path("logs")


class RunHooks:
    def __init__(self, list_current_outputs: Callable[[], set[str]]) -> None:
        self._list_current_outputs = list_current_outputs
        self._start_time = time.time()
        self._input_errors: list[tuple[str, list[str]]] = []

    def handle_start(self, rule_names: Iterable[str]) -> None:
        """Mark the pages that the jobs of these rules will outdate."""
        names = set(rule_names) - {CHECK_RULE, "clean"}
        if names:
            mark_page_outdated(REPORT_RULE)
        if any(name.startswith("check_") for name in names):
            mark_page_outdated(CHECK_RULE)

    def handle_end(self) -> None:
        self._input_errors = list(find_input_errors(LOG_DIRECTORY, self._start_time))
        if self._input_errors:
            write_error_page(self._input_errors)
        update_markers(find_obsolete_files(self._list_current_outputs()))

    def format_input_errors(self) -> str:
        return "".join(
            f"\n[{label}] {format_input_errors(messages)}\n" for label, messages in self._input_errors
        )
