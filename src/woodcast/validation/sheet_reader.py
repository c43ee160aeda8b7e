"""Selection of one sheet's rows and columns by a table's settings."""

import dataclasses
import logging
import re
from collections.abc import Iterator, Sequence

import pandas as pd

from woodcast.config.table import Table
from woodcast.exceptions import InputError
from woodcast.io.layout import drop_non_data_rows
from woodcast.io.sheets import NESTED_CELL, Sheet
from woodcast.io.text import normalize_header, normalize_name
from woodcast.io.values import format_cell, list_decimal_marks, parse_boolean
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.validation.cell_parser import CellParser, normalize_code
from woodcast.validation.columns import Column, OtherColumns
from woodcast.validation.errors import ErrorCollector
from woodcast.validation.summary_rows import find_summary_rows

logger = logging.getLogger(__name__)

ROW_NAMES_HEADER = "row.names"
# What R and pandas write above their row names.
_NO_HEADER = re.compile(r"|Unnamed: \d+|\.\.\.\d+|_file|_row")


def get_mapped_headers(table: Table, name: str) -> list[str]:
    """Return the file's headers that `columns` maps `name` to, or an empty list."""
    key = normalize_header(name)
    return next((headers for other, headers in table.columns.items() if normalize_header(other) == key), [])


def _matches_value(text: str, value: str) -> bool:
    if value in {"True", "False"}:  # YAML's parse of an unquoted yes or no
        return parse_boolean(text) is (value == "True")
    return normalize_name(normalize_code(text)) == normalize_name(normalize_code(value))


class SheetReader:
    """Reads one sheet. Errors in its structure go to `errors`, and errors in cells to `cell_errors`."""

    def __init__(
        self, sheet: Sheet, table: Table, errors: ErrorCollector, cell_errors: ErrorCollector
    ) -> None:
        if sheet.cells.columns.empty:
            raise InputError(f"{sheet.label} is empty. It needs a header row and the data below it.")
        self.label, self._table, self._errors = sheet.label, table, errors
        self.cells = drop_non_data_rows(sheet.cells)
        self.parser = CellParser(dataclasses.replace(sheet, cells=self.cells), table, cell_errors)
        self.headers: dict[str, str] = {}  # the file's header of each column that was read
        self.file_headers = [header for header in self.cells.columns if not _NO_HEADER.fullmatch(header)]
        self._has_row_names = bool(_NO_HEADER.fullmatch(self.cells.columns[0]))
        self._used_positions: set[int] = set()
        self._positions: dict[str, list[int]] = {}
        self._ignored_keys = set(map(normalize_header, table.ignore))
        for position, header in enumerate(self.cells.columns):
            if not _NO_HEADER.fullmatch(header) and normalize_header(header) not in self._ignored_keys:
                self._positions.setdefault(normalize_header(header), []).append(position)
        if self.cells.empty:
            errors.add(f"{self.label} has a header but no rows below it. Add the data.")

    def _find_header(self, header: str) -> int | None:
        """Return the position of `header`. Among `X` and `x`, only the exact spelling matches."""
        positions = self._positions.get(normalize_header(header), [])
        if not positions and header == ROW_NAMES_HEADER and self._has_row_names:
            return 0
        positions = [
            position for position in positions if self.cells.columns[position] == header
        ] or positions
        if len(positions) > 1:
            raise InputError(f"{self.label} has more than one column '{header}'. Rename or remove one.")
        return next(iter(positions), None)

    def _has_names_as_row_names(self) -> bool:
        if not self._has_row_names or self.cells.empty:
            return False
        texts = self.cells.iloc[:, 0].astype(object).map(format_cell)
        return texts.is_unique and not any(map(list_decimal_marks, texts))

    def find_positions(self, column: Column, is_key: bool = False) -> list[int]:
        """Return the positions that hold `column`: several if it is composite, and none if it is absent."""
        mapped_headers = get_mapped_headers(self._table, column.name)
        alias = next((alias for alias in column.aliases if normalize_header(alias) in self._positions), None)
        positions = []
        for header in mapped_headers or [alias or column.name]:
            if (position := self._find_header(header)) is not None:
                positions.append(position)
            elif not mapped_headers and not column.required:
                return []
            elif normalize_header(header) in self._ignored_keys:
                raise InputError(f"{self.label}: column '{header}' is needed. Remove it from `ignore`.")
            elif is_key and not mapped_headers and column.kind == "name" and self._has_names_as_row_names():
                return [0]
            else:
                raise InputError(
                    f"{self.label} has no column '{header}'; it has "
                    f"{format_truncated_list(self.file_headers, 25)}."
                    f"{format_suggestion(header, self.file_headers)} "
                    f"Map yours with `columns: {{{column.name}: ...}}`."
                )
        return positions

    def _get_header(self, position: int) -> str:
        return ROW_NAMES_HEADER if position == 0 and self._has_row_names else self.cells.columns[position]

    def _parse_position(self, position: int, column: Column) -> pd.Series:
        return self.parser.parse(self.cells.iloc[:, position], self._get_header(position), column)

    def _read_column(self, column: Column, is_key: bool = False) -> pd.Series | None:
        positions = self.find_positions(column, is_key)
        if not positions:
            return None
        self.headers[column.name] = " + ".join(map(self._get_header, positions))
        self._used_positions.update(positions)
        if len(positions) == 1:
            return self._parse_position(positions[0], column)
        if column.kind in {"number", "boolean", "date"}:
            raise InputError(f"{self.label}: '{column.name}' cannot be composite. Map it to one column.")
        parts = [self._parse_position(position, Column(column.name, "text")) for position in positions]
        # Genus and epithet are joined by a space. In a key, escaping distinguishes 1/2 + 3 from 1 + 2/3.
        texts = [part.fillna("").str.replace("/", r"\/") if column.kind == "text" else part for part in parts]
        key = texts[0].str.cat(texts[1:], sep="/" if column.kind == "text" else " ", na_rep="").str.strip()
        return key.where(pd.concat(parts, axis=1).notna().any(axis=1))

    def _iterate_unused_columns(self) -> Iterator[tuple[str, list[int]]]:
        for positions in self._positions.values():
            if not self._used_positions.issuperset(positions):
                yield self.cells.columns[positions[0]], positions

    def _read_other_columns(self, others: OtherColumns) -> Iterator[tuple[str, pd.Series]]:
        replaced_keys = set(map(normalize_header, self.headers))
        for header, positions in self._iterate_unused_columns():
            raw = self.cells.iloc[:, positions[0]]
            if normalize_header(header) in replaced_keys:
                continue
            if len(positions) > 1:
                self._errors.add(f"{self.label} has more than one column '{header}'. Rename or remove one.")
            elif raw.dtype == object and any(cell is NESTED_CELL for cell in raw):
                logger.warning("%s: column '%s' holds lists, and is not read", self.label, header)
            elif others == "infer":
                yield header, self.parser.parse(raw, header, Column(header, "infer"))
            else:
                yield header, self.parser.format_column(raw, Column(header, "text"))

    def read_columns(self, columns: Sequence[Column], others: OtherColumns) -> pd.DataFrame:
        """Return the typed `columns` that the sheet has, the others as requested, `_file` and `_row`."""
        typed: dict[str, pd.Series] = {}
        for column in columns:
            with self._errors.collect():
                if (series := self._read_column(column, is_key=column is columns[0])) is not None:
                    typed[column.name] = series
        if others != "drop":
            typed |= self._read_other_columns(others)
        return pd.DataFrame(typed, index=self.cells.index).assign(_file=self.label, _row=self.cells.index)

    def read_unused_columns(self, pattern: str) -> dict[str, pd.Series]:
        """Return the text of each unrequested column whose normalized header matches `pattern`."""
        return {
            header: self.parser.format_column(self.cells.iloc[:, positions[0]], Column(header, "name"))
            for header, positions in self._iterate_unused_columns()
            if re.fullmatch(pattern, normalize_header(header))
        }

    def reject_summary_rows(self, key_column: Column, include_first_column: bool) -> None:
        """Report summary labels in the key column and, optionally, the first column that has a header."""
        positions = set()
        with self._errors.collect():
            positions.update(self.find_positions(key_column, is_key=True))
        if include_first_column:
            positions.update(next(iter(self._positions.values()), []))
        trusted_values = set(map(normalize_code, self._table.trusted_values))
        for position in sorted(positions):
            header, labels = self._get_header(position), find_summary_rows(self.cells.iloc[:, position])
            rows = [
                f"{row} ('{cell}')"
                for row, cell in labels.items()
                if normalize_code(cell) not in trusted_values
            ]
            if rows:
                self._errors.add(
                    f"{self.label}, column '{header}', row {format_truncated_list(rows)}: looks like a "
                    "summary of other rows. Remove it or, if it is data, list its label under the table's "
                    "`trusted_values`."
                )

    def _find_filter_position(self, name: str) -> int:
        headers = get_mapped_headers(self._table, name) or [name]
        keys = [normalize_header(header) for header in self.cells.columns]
        if len(headers) > 1 or keys.count(normalize_header(headers[0])) != 1:
            raise InputError(
                f"{self.label}: `where` names '{name}', but must name exactly one of the columns "
                f"{format_truncated_list(self.file_headers, 25)}.{format_suggestion(name, self.file_headers)}"
            )
        return keys.index(normalize_header(headers[0]))

    def filter_rows(self, key_column: Column) -> tuple[pd.DataFrame, dict[str, set[str]]]:
        """Apply `where`. Return the excluded rows, and the distinct texts of each filter column."""
        reasons = pd.Series(None, index=self.cells.index, dtype="str")
        distinct_texts = {}
        for name, accepted_values in self._table.where.items():
            position = self._find_filter_position(name)
            texts = self._parse_position(position, Column(name, "text", keep_na=True)).fillna("")
            distinct_texts[name] = set(texts.unique())
            prefix = f"not selected by `where`: {self._get_header(position)} is "
            reason_by_text = {
                text: prefix + (f"'{text}'" if text else "empty")
                for text in distinct_texts[name]
                if not any(_matches_value(text, value) for value in accepted_values)
            }
            reasons = reasons.fillna(texts.map(reason_by_text).astype("str"))
            if len(accepted_values) == 1:  # the column is now constant, so it is no trait
                self._used_positions.add(position)
        excluded = self.cells[reasons.notna()]
        self.cells = self.cells[reasons.isna()]
        parts = [
            self.parser.format_column(excluded.iloc[:, position], key_column)
            for position in self.find_positions(key_column, is_key=True)
        ] or [pd.Series("", index=excluded.index, dtype="str")]
        identifiers = parts[0].str.cat(parts[1:] or [parts[0].str[:0]], sep=" ", na_rep="").str.strip()
        rows = {"_file": self.label, "_row": excluded.index, "id": identifiers, "reason": reasons.dropna()}
        return pd.DataFrame(rows), distinct_texts


def list_unmatched_values(accepted_values: Sequence[str], texts: set[str]) -> list[str]:
    """Return the values of a `where` entry that match none of a column's `texts`."""
    return [value for value in accepted_values if not any(_matches_value(text, value) for text in texts)]
