"""Reading of xlsx workbooks with openpyxl, which exposes number formats, formulas and the date system."""

import datetime as dt
import itertools
import re
from pathlib import Path
from typing import Any

import openpyxl
from python_calamine import CalamineWorkbook

from woodcast.io.sheets import validate_size
from woodcast.io.values import InvalidCell

MAX_DENSE_CELLS = 20_000_000
_ZERO_PADDED_FORMAT = re.compile("0{2,}")
_FORMULA_REMEDY = (
    "Recalculate the workbook in a spreadsheet program and save it, or replace the formula by its value."
)

type MergedRange = tuple[tuple[int, int], tuple[int, int]]  # first and last (row, column), from 0


def apply_zero_padding(number: float, number_format: str) -> float | str:
    """Return "007" for 7 in the format "000", and `number` itself in any other kind of format."""
    is_padded = _ZERO_PADDED_FORMAT.fullmatch(number_format) and number % 1 == 0
    return f"{int(number):0{len(number_format)}d}" if is_padded else number


def _convert_cell(cell: Any) -> Any:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "f":
        formula = str(getattr(value, "text", value))
        return InvalidCell(formula, "the file has no value for this formula", _FORMULA_REMEDY)
    return apply_zero_padding(value, cell.number_format) if cell.data_type == "n" else value


class XlsxWorkbook:
    """Streams the requested sheets, so that memory does not depend on their extent or on other sheets."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._workbook = openpyxl.load_workbook(path, read_only=True)
        self.date_epoch: dt.datetime = self._workbook.epoch
        self.visibility = {sheet.title: sheet.sheet_state == "visible" for sheet in self._workbook.worksheets}

    def close(self) -> None:
        self._workbook.close()

    def read_rows(self, name: str, max_rows: int | None) -> list[list[Any]]:
        sheet = self._workbook[name]
        sheet.reset_dimensions()  # the declared dimensions can be wrong, and would pad every row
        rows = [list(map(_convert_cell, row)) for row in itertools.islice(sheet.rows, max_rows)]
        validate_size(f"{self._path} [{name}]", len(rows))
        if any(isinstance(cell, InvalidCell) for row in rows for cell in row):
            self._insert_formula_values(name, rows)
        for row in rows:
            while row and row[-1] == "":
                row.pop()
        return rows

    def _insert_formula_values(self, name: str, rows: list[list[Any]]) -> None:
        workbook = openpyxl.load_workbook(self._path, read_only=True, data_only=True)
        workbook[name].reset_dimensions()
        cached_values = [
            (row, index, _convert_cell(cell))
            for row, cells in zip(rows, workbook[name].rows, strict=False)
            for index, cell in enumerate(cells)
            # The type "str" without a value is a formula whose result is empty text.
            if isinstance(row[index], InvalidCell) and (cell.value is not None or cell.data_type == "str")
        ]
        workbook.close()
        # XlsxWriter, which computes no formula, stores 0 for each.
        if any(value is False or value != 0 for _, _, value in cached_values):
            for row, index, value in cached_values:
                row[index] = value

    def list_merged_ranges(self, name: str, rows: list[list[Any]]) -> list[MergedRange]:
        """openpyxl's streaming mode omits merged ranges. calamine is fast, but allocates the whole extent."""
        if len(rows) * max(map(len, rows), default=0) <= MAX_DENSE_CELLS:
            with CalamineWorkbook.from_path(self._path) as workbook:
                return workbook.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges
        ranges = openpyxl.load_workbook(self._path)[name].merged_cells.ranges
        return [((r.min_row - 1, r.min_col - 1), (r.max_row - 1, r.max_col - 1)) for r in ranges]
