"""Collection of input errors, so that one run reports all of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from woodcast.exceptions import InputError
from woodcast.messages import MAX_LISTED_ITEMS


def _format_cell(value: object) -> str:
    if pd.isna(value):
        return "empty"
    return f"{value:.10g}" if isinstance(value, float) else f"'{str(value)[:60]}'"


class ErrorCollector:
    """Distinct error messages, in the order of their detection."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.messages)

    def add(self, message: str) -> None:
        if message not in self.messages:
            self.messages.append(message)

    def add_rows(self, frame: pd.DataFrame, mask: Any, column: str, cause: str, remedy: str) -> None:
        """Add one error for each file with masked rows. `frame` is a result of `read_table`.

        The message is "trees.csv, column 'gx', row 4 ('n.d.'): <cause>. <remedy>", with the file's header.
        """
        if isinstance(mask, pd.Series):
            mask = mask.fillna(False).to_numpy(dtype=bool)
        for file, invalid in frame[mask].groupby("_file", sort=False, observed=True):
            header = frame.attrs.get("headers", {}).get(file, {}).get(column, column)
            listed = invalid.sort_values("_row").head(MAX_LISTED_ITEMS)
            cells = zip(listed["_row"], listed[column], strict=True)
            rows = ", ".join(f"{row} ({_format_cell(value)})" for row, value in cells)
            suffix = f" and {len(invalid) - len(listed):,} more" if len(invalid) > len(listed) else ""
            noun = "row" if len(invalid) == 1 else "rows"
            self.add(f"{file}, column '{header}', {noun} {rows}{suffix}: {cause.rstrip('.')}. {remedy}")

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Add the messages of an InputError raised in the block, and suppress it."""
        try:
            yield
        except InputError as error:
            for message in str(error).splitlines():
                self.add(message)

    def raise_if_any(self) -> None:
        if self.messages:
            raise InputError("\n".join(self.messages))
