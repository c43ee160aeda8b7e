"""Conversion of one column's cells to a typed series."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from woodcast.config.table import Table
from woodcast.io import values
from woodcast.io.dates import parse_dates
from woodcast.io.missing_codes import find_numeric_codes, find_placeholder_dates, is_negative_code
from woodcast.io.sheets import Sheet
from woodcast.io.text import normalize_header
from woodcast.io.values import CellError, InvalidCell, format_cell
from woodcast.validation.columns import Column
from woodcast.validation.errors import ErrorCollector

DTYPES = {"text": "str", "name": "str", "number": "float64", "boolean": "boolean", "date": "datetime64[s]"}
_DATE_TYPES = (dt.date, dt.time)
_DECIMAL_SAMPLE_ROWS = 5000
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#+)|Err:\d{3}")
# What a spreadsheet saves in a CSV for the tags 3-1 and 123456789012.
_CONVERTED_IDENTIFIER = re.compile(
    r"\d{1,2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|\d[.,]\d+E\+\d\d"
)


def normalize_code(cell: object) -> str:
    """Return a key that is equal for a cell and a setting's value, such as "-99,0" and -99."""
    text = format_cell(cell).casefold().replace(",", ".").replace("−", "-")
    return re.sub(r"(?<=\d)\.0+$|(?<=\.\d)0+$", "", text) if text.endswith("0") else text


class CellParser:
    """Parses columns of one sheet. An invalid cell is added to `errors`, and its column is all missing."""

    def __init__(self, sheet: Sheet, table: Table, errors: ErrorCollector) -> None:
        self._sheet, self._table, self._errors = sheet, table, errors
        self._style = values.NumberStyle(table.decimal, sheet.separator, cache(self._find_decimal_marks))
        self._trusted_values = set(map(normalize_code, table.trusted_values))

    def _find_decimal_marks(self) -> set[str]:
        file_marks = set()
        for _, column in self._sheet.cells.head(_DECIMAL_SAMPLE_ROWS).items():
            marks = [values.list_decimal_marks(format_cell(c)) for c in column.unique() if isinstance(c, str)]
            if 2 * marks.count("") <= len(marks):
                file_marks |= {".", ","} & set(marks)
        return file_marks

    def _get_missing_codes(self, column_keys: set[str]) -> set[str]:
        codes = []
        for entry in self._table.missing:
            if isinstance(entry, str):
                codes.append(entry)
            else:
                codes += [c for name in entry if normalize_header(name) in column_keys for c in entry[name]]
        return set(map(normalize_code, codes))

    @staticmethod
    def _factorize(raw: pd.Series, column: Column, missing_codes: set[str]) -> tuple[np.ndarray, list[Any]]:
        """Return each row's index among the distinct cells, or -1 where it is missing; and those cells."""
        codes, uniques = pd.factorize(raw.astype(object))
        is_identifier = column.kind in {"text", "name"}
        indices: dict[Any, int] = {}
        new_codes = [-1] * (len(uniques) + 1)
        for index, cell in enumerate(uniques.tolist()):
            text = format_cell(cell)
            is_default = (
                text in values.MISSING_TEXT if is_identifier else text.casefold() in values.MISSING_VALUE
            )
            is_declared = missing_codes and normalize_code(text) in missing_codes
            if text and not is_declared and (column.keep_na or not is_default):
                new_codes[index] = indices.setdefault(text if isinstance(cell, str) else cell, len(indices))
        return np.array(new_codes)[codes], list(indices)

    def _list_untrusted(self, cells: Iterable[object]) -> list[object]:
        return [cell for cell in cells if normalize_code(cell) not in self._trusted_values]

    def _reject_codes(self, cells: Iterable[object], header: str, cause: str) -> None:
        if codes := self._list_untrusted(cells):
            texts = ", ".join(f'"{text}"' if "," in text else text for text in map(format_cell, codes[:5]))
            remedy = (
                f"If it is, set the table's `missing: {{{header}: [{texts}]}}`. "
                f"If it is real, set `trusted_values: [{texts}]`."
            )
            raise CellError(codes, cause, remedy)

    def _parse_identifiers(self, cells: list[Any], header: str, column: Column) -> list[str]:
        texts = values.parse_identifiers(cells)
        if column.kind == "infer":
            codes = (cell for cell, text in zip(cells, texts, strict=True) if is_negative_code(text))
            self._reject_codes(codes, header, "looks like a code for a missing value")
        # A trait can consist of dates. An identifier cannot.
        is_date = [isinstance(cell, _DATE_TYPES) for cell in cells]
        if column.kind == "infer" and all(is_date):
            return texts
        converted = self._list_untrusted(
            cell
            for cell, text, flag in zip(cells, texts, is_date, strict=True)
            if flag or _CONVERTED_IDENTIFIER.fullmatch(text)
        )
        if converted:
            raise CellError(
                converted,
                "looks like an identifier that a spreadsheet converted to a date or a rounded number",
                "Format the column as text and enter it again or, if it is correct, list it under the "
                "table's `trusted_values`.",
            )
        return texts

    def _parse_dates(self, cells: list[Any], header: str, missing_codes: set[str]) -> list[dt.date | None]:
        dates = parse_dates(cells, self._table.date_format, self._sheet.date_epoch)
        # The cell 1970 is a year, although it is read as 1970-01-01.
        full_dates = {
            cell: date
            for cell, date in zip(cells, dates, strict=True)
            if not re.fullmatch(r"\d{4}", normalize_code(cell)) and date.isoformat() not in missing_codes
        }
        placeholders = find_placeholder_dates(list(full_dates.values()))
        codes = (cell for cell, date in full_dates.items() if date in placeholders)
        self._reject_codes(codes, header, "looks like a placeholder for a missing date")
        return [None if date.isoformat() in missing_codes else date for date in dates]

    def _parse_numbers(self, cells: list[Any], counts: list[int], header: str, column: Column) -> list[float]:
        numbers = values.parse_numbers(cells, self._style)
        code_values = find_numeric_codes(numbers, counts, column.is_continuous)
        codes = (cell for cell, number in zip(cells, numbers, strict=True) if number in code_values)
        self._reject_codes(codes, header, "looks like a code for a missing value")
        return numbers

    @staticmethod
    def _reject_invalid_cells(cells: Sequence[object]) -> None:
        if invalid := [cell for cell in cells if isinstance(cell, InvalidCell)]:
            raise CellError(invalid, invalid[0].cause, invalid[0].remedy)
        if errors := [cell for cell in cells if isinstance(cell, str) and _SPREADSHEET_ERROR.fullmatch(cell)]:
            raise CellError(errors, "a spreadsheet's error value", values.MISSING_REMEDY)

    def _report(self, error: CellError, raw: pd.Series, mask: np.ndarray, header: str, suffix: str) -> None:
        texts = (
            raw[mask].astype(object).map(lambda cell: cell if values.is_number(cell) else format_cell(cell))
        )
        rows = pd.DataFrame({"_file": self._sheet.label, "_row": texts.index, header: texts})
        self._errors.add_rows(
            rows, np.ones(len(rows), dtype=bool), header, error.cause, error.remedy + suffix
        )

    def parse(self, raw: pd.Series, header: str, column: Column) -> pd.Series:
        """Parse `raw`, whose index has the row numbers. Each distinct cell is parsed once."""
        column_keys = {normalize_header(header), normalize_header(column.name)}
        missing_codes = self._get_missing_codes(column_keys)
        codes, cells = self._factorize(raw, column, missing_codes)
        counts = np.bincount(codes[codes >= 0]).tolist()
        kind: str = column.kind
        if kind == "infer":
            is_categorical = column_keys.intersection(map(normalize_header, self._table.categorical))
            kind = "name" if is_categorical else values.infer_kind(cells, counts)
        parsed: Sequence[Any]
        try:
            self._reject_invalid_cells(cells)
            match kind:
                case "number":
                    parsed = self._parse_numbers(cells, counts, header, column)
                case "boolean":
                    parsed = values.parse_booleans(cells)
                case "date":
                    parsed = self._parse_dates(cells, header, missing_codes)
                case _:
                    parsed = self._parse_identifiers(cells, header, column)
        except CellError as error:
            invalid = set(error.cells)
            mask = np.array([cell in invalid for cell in cells] + [False])[codes]
            alternatives = "`categorical` or `ignore`" if error.cause == "not a number" else "`ignore`"
            suffix = f" Or list the column under {alternatives}." if column.kind == "infer" else ""
            self._report(error, raw, mask, header, suffix)
            parsed = [None] * len(cells)
        return pd.Series([*parsed, None], dtype=DTYPES[kind]).take(codes).set_axis(raw.index)

    def format_column(self, raw: pd.Series, column: Column) -> pd.Series:
        """Return the text of a column that is only compared or carried along, without validation."""
        codes, cells = self._factorize(raw, column, self._get_missing_codes({normalize_header(column.name)}))
        texts = pd.Series([*values.parse_identifiers(cells), None], dtype="str")
        return texts.take(codes).set_axis(raw.index)
