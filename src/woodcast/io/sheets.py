"""The untyped table that every file format is read into, and the selection of tables in a file."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from woodcast.config.table import Table
from woodcast.exceptions import InputError
from woodcast.io.dates import EXCEL_EPOCH
from woodcast.io.text import normalize_header, normalize_name
from woodcast.io.values import InvalidCell, format_cell
from woodcast.messages import format_suggestion, format_truncated_list

MAX_ROWS = 5_000_000
MAX_BYTES = 1_000_000_000
NESTED_CELL = InvalidCell("<list>", "the cell is a list or another object", "Give each row one value.")


@dataclass(frozen=True)
class Sheet:
    """Cells whose index is the row number that a user sees. Row names are a column with the header ""."""

    label: str
    cells: pd.DataFrame
    separator: str | None = None
    date_epoch: dt.datetime = EXCEL_EPOCH


@dataclass(frozen=True)
class ReadRequest:
    """A table's settings, and the normalized headers that identify its header row and its sheet."""

    table: Table
    known_headers: frozenset[str]
    required_headers: frozenset[str]

    def count_known_headers(self, row: Iterable[object]) -> int:
        return len(self.known_headers & {normalize_header(format_cell(cell)) for cell in row})


def validate_size(label: str, row_count: int = 0, byte_count: int = 0) -> None:
    if row_count > MAX_ROWS or byte_count > MAX_BYTES:
        raise InputError(
            f"{label} exceeds the limit of {MAX_ROWS:,} rows or {MAX_BYTES / 1e9:g} GB a file. "
            "Split the data into several studies."
        )


def create_sheet(label: str, frame: pd.DataFrame) -> Sheet:
    """Convert a data frame. Its rows count from 1, as in R."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(drop=bool(set(frame.index.names) & set(frame.columns)))
    elif frame.index.inferred_type == "string":
        frame = frame.reset_index(names="", allow_duplicates=True)
    cells = frame.set_axis(range(1, len(frame) + 1)).rename(columns=format_cell)
    for position, (_, column) in enumerate(cells.items()):
        if column.dtype == object:
            is_nested = column.map(pd.api.types.is_list_like).astype(bool)
            cells.isetitem(position, column.mask(is_nested, NESTED_CELL))
    return Sheet(label, cells)


def find_named_tables(path: Path, names: Sequence[str], requested_names: Sequence[str]) -> list[str]:
    """Return the sheets or R data frames that the `sheet` setting names. `a$b` is also named by `b`."""
    selected_names = []
    for requested_name in requested_names:
        key = normalize_name(requested_name)
        matches = (
            [name for name in names if name == requested_name]
            or [name for name in names if normalize_name(name) == key]
            or [name for name in names if normalize_name(name).endswith(f"${key}")]
        )
        if len(matches) != 1:
            raise InputError(
                f"{path}: `sheet` is '{requested_name}', but must be one of "
                f"{format_truncated_list(matches or names, 20)}.{format_suggestion(requested_name, names)}"
            )
        selected_names += matches
    return selected_names


def select_table(path: Path, headers: Mapping[str, Sequence[object]], request: ReadRequest) -> str:
    """Return the only sheet or R data frame with the required headers, or else the closest one."""
    candidates = [
        name for name, row in headers.items() if request.required_headers <= set(map(normalize_header, row))
    ]
    if len(candidates) > 1:
        raise InputError(
            f"{path}: each of {format_truncated_list(candidates, 20)} has the required columns. "
            "Name one with `sheet`, or list several there to stack them."
        )
    return max(candidates or headers, key=lambda name: request.count_known_headers(headers[name]))
