"""Separation of a text file's or a worksheet's rows into title rows, the header and the data."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from woodcast.exceptions import InputError
from woodcast.io.sheets import ReadRequest
from woodcast.io.text import normalize_header
from woodcast.io.values import format_cell, list_decimal_marks
from woodcast.messages import format_truncated_list

HEADER_SEARCH_ROWS = 100
_UNIT = r"(?:[cdkmµ]?[gm]|in|ft|ha|lb|y|yrs?|years?|months?|days?|min|°?[CF])(?:\^?[-⁻]?[123¹²³])?"
_UNIT_CELL = re.compile(rf"[(\[]?(?:{_UNIT}(?:[ /·]{_UNIT})*|[-%])?[)\]]?")

type Rows = Sequence[Sequence[Any]]


def _list_keys(row: Iterable[object]) -> list[str]:
    """Return the normalized text of each cell that is not empty."""
    return [normalize_header(text) for cell in row if (text := format_cell(cell))]


def _resembles_header(row: Sequence[object], header_keys: set[str]) -> bool:
    keys = _list_keys(row)
    match_count = len(header_keys.intersection(keys))
    return match_count >= 2 and 2 * match_count >= min(len(keys), len(header_keys))


def find_header_index(rows: Rows, request: ReadRequest) -> int:
    """Return the index of the row with the most known headers, then the most cells.

    If an earlier row with data below it has much the same names, that row is the header.
    """
    if request.table.header_row:
        return request.table.header_row - 1
    ranks = [(request.count_known_headers(row), len(_list_keys(row))) for row in rows[:HEADER_SEARCH_ROWS]]
    if not ranks:
        return 0
    best_index = ranks.index(max(ranks))
    known_count, cell_count = ranks[best_index]
    if not known_count and best_index and ranks[best_index - 1][1] == cell_count - 1 > 0:
        return best_index - 1  # the row names have no header
    header_keys = set(_list_keys(rows[best_index]))
    for index in range(best_index - 1):
        if ranks[index][0] and ranks[index + 1][1] > 1 and _resembles_header(rows[index], header_keys):
            return index
    return best_index


def get_header(rows: Rows, request: ReadRequest) -> Sequence[object]:
    index = find_header_index(rows, request)
    return rows[index] if index < len(rows) else []


def _encode_cell_types(row: Sequence[object]) -> str:
    """Return a character for each cell: "n" for a number, "t" for text, and a space for an empty cell."""
    texts = map(format_cell, row)
    return "".join("n" if list_decimal_marks(text) else "t" if text else " " for text in texts).rstrip()


def _reject_data_above_header(label: str, rows: Rows, header_index: int) -> None:
    """Reject title rows whose cell types are those of data rows. Some "key, value" rows are allowed."""
    data_types = set(map(_encode_cell_types, rows[header_index + 1 : header_index + HEADER_SEARCH_ROWS]))
    cell_counts = {
        number: count
        for number, types in enumerate(map(_encode_cell_types, rows[:header_index]), 1)
        if types in data_types
        and (count := len(types.replace(" ", ""))) > 1
        and ("n" in types or number > 20)
    }
    if len(cell_counts) > 5 or max(cell_counts.values(), default=0) > 2:
        raise InputError(
            f"{label}, row {format_truncated_list(cell_counts)}: data above the header in row "
            f"{header_index + 1}. Move the header to the top or, if these rows are no data, set the table's "
            f"`header_row: {header_index + 1}`."
        )


def _find_repeated_headers(label: str, rows: Rows, header_index: int, header: Sequence[str]) -> list[int]:
    """Return the numbers of the rows that repeat the header. A second header that differs is an error."""
    spellings = {
        spelling for name in header if name for spelling in (name, name.lower(), name.upper(), name.title())
    }
    header_keys = set(_list_keys(header))
    expected_keys = [normalize_header(name) for name in header]
    repeated_rows = []
    for number, row in enumerate(rows[header_index + 1 :], header_index + 2):
        if spellings.isdisjoint(row):
            continue
        keys = [normalize_header(format_cell(cell)) for cell in row]
        if all(key == expected for key, expected in itertools.zip_longest(keys, expected_keys, fillvalue="")):
            repeated_rows.append(number)
        elif _resembles_header(row, header_keys):
            raise InputError(
                f"{label}, row {number}: a second header, which differs from that in row {header_index + 1}. "
                "Save each table as a file of its own, and list the files under `path`."
            )
    return repeated_rows


def build_cells(
    label: str, rows: Rows, header_index: int, request: ReadRequest, header: Sequence[object] | None = None
) -> pd.DataFrame:
    """Return the rows below the header, without repeats of it, cut or padded to its width.

    `header` replaces the row at `header_index`.
    """
    if not rows:
        return pd.DataFrame()
    if header_index >= len(rows):
        raise InputError(f"{label} has {len(rows)} rows, but `header_row` is {header_index + 1}. Correct it.")
    names = [format_cell(cell) for cell in header or rows[header_index]]
    repeated_rows = []
    if request.count_known_headers(names):  # otherwise the error about missing columns is the useful one
        if not request.table.header_row and header is None:
            _reject_data_above_header(label, rows, header_index)
        repeated_rows = _find_repeated_headers(label, rows, header_index, names)
    data = {number: row for number, row in enumerate(rows[header_index + 1 :], header_index + 2) if row}
    columns = itertools.islice(itertools.zip_longest(*data.values(), fillvalue=""), len(names))
    cells = pd.DataFrame(dict(enumerate(columns)), index=list(data), dtype=object)
    cells = cells.reindex(columns=range(len(names)), fill_value="").set_axis(names, axis=1)
    return cells.drop(index=repeated_rows) if repeated_rows else cells


def drop_non_data_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """Return `cells` without empty rows, and without a row of units below the header."""
    empty_rows = cells.index
    for _, column in cells.items():
        remaining = column.loc[empty_rows]
        is_blank = remaining.astype(object).map(lambda cell: isinstance(cell, str) and not cell.strip())
        empty_rows = empty_rows[remaining.isna().to_numpy() | is_blank.to_numpy(dtype=bool)]
    cells = cells.drop(index=empty_rows)
    if len(cells) and all(_UNIT_CELL.fullmatch(format_cell(cell)) for cell in cells.iloc[0].dropna()):
        return cells.iloc[1:]
    return cells
