"""Reading of CSV, TSV and other delimited text."""

import csv
import gzip
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from woodcast.exceptions import InputError
from woodcast.io.layout import HEADER_SEARCH_ROWS, Rows, build_cells, find_header_index, get_header
from woodcast.io.sheets import MAX_BYTES, ReadRequest, Sheet, validate_size
from woodcast.messages import format_truncated_list

SEPARATORS = ",;\t| "


def _read_lines(path: Path, encoding: str | None) -> list[str]:
    open_file: Callable[..., Any] = gzip.open if path.suffix.lower() == ".gz" else open
    with open_file(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    validate_size(str(path), data.count(b"\n") - 1, len(data))
    try:
        text = (
            data.decode(encoding)
            if encoding
            else UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        )
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}, line {data.count(b'\n', 0, error.start) + 1}: the text is not {encoding}. "
            "Set the table's `encoding` to the file's, or save the file as UTF-8 and remove that setting."
        ) from None
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="").readlines()
    return ["\n" if line.startswith("```") else line for line in lines]  # a pasted Markdown fence


def _select_separator(lines: Sequence[str], request: ReadRequest) -> str:
    top_lines = lines[: HEADER_SEARCH_ROWS + (request.table.header_row or 0)]

    def count_known_headers(separator: str) -> int:
        rows = list(csv.reader(top_lines, delimiter=separator, skipinitialspace=True))
        return request.count_known_headers(get_header(rows, request))

    separator = max(SEPARATORS, key=count_known_headers)
    if count_known_headers(separator):
        return separator
    unquoted_text = re.sub('"[^"]*"', "", "".join(top_lines))
    separator = max(SEPARATORS.strip(" "), key=unquoted_text.count)
    # R's write.table puts spaces between quoted cells.
    return " " if separator not in unquoted_text and '" "' in "".join(top_lines) else separator


def _split_lines(path: Path, lines: Sequence[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the rows, and the index of each row's first line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, line_indices = [], [0]
    for row in reader:
        rows.append(row)
        line_indices.append(reader.line_num)
    # An unterminated quoted field contains entire rows, unlike a valid multi-line field.
    separator_count = max(map(len, rows[:HEADER_SEARCH_ROWS]), default=0) - 1
    for number, row in enumerate(rows, 1):
        if line_indices[number] - line_indices[number - 1] > 1 and any(
            len(cell.strip().splitlines()) > 1 and cell.count(separator) >= separator_count > 0
            for cell in row
        ):
            raise InputError(
                f"{path}, row {number}: unterminated quoted field. Close or remove the quotation mark."
            )
    return rows, line_indices


def _has_row_names(header: Sequence[str], data: Rows, separator: str, is_quoted: bool) -> bool:
    """Whether R's write.table wrote the rows: each starts with a unique name, which has no header.

    An unquoted comma or space inside a value also adds a cell, so those separators need more evidence.
    """
    if not data or any(len(row) != len(header) + 1 for row in data) or not any(row[-1] for row in data):
        return False
    names = {row[0] for row in data}
    are_row_numbers = separator != "," and all(map(str.isdecimal, names))
    return len(names) == len(data) and (is_quoted or separator == "\t" or are_row_numbers)


def read_delimited(path: Path, request: ReadRequest) -> Sheet:
    lines = _read_lines(path, request.table.encoding)
    separator = _select_separator(lines, request)
    rows, line_indices = _split_lines(path, lines, separator)
    header_index = find_header_index(rows, request)
    header = rows[header_index] if header_index < len(rows) else []
    data = [row for row in rows[header_index + 1 :] if row]
    is_quoted = all(lines[index].startswith('"') for index in line_indices[:-1][header_index:][:2])
    if _has_row_names(header, data, separator, is_quoted):
        header.insert(0, "")
    cells = build_cells(str(path), rows, header_index, request)
    width = len(header)
    long_rows = [
        number
        for number, row in enumerate(rows[header_index:], header_index + 1)
        if len(row) > width and "".join(row[width:]).strip()
    ]
    if long_rows:
        raise InputError(
            f"{path}, row {format_truncated_list(long_rows)}: more cells than the header's {width}. "
            "Put quotes around values that hold the separator, or name the extra column."
        )
    return Sheet(str(path), cells, separator)
