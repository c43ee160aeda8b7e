"""Reading of spreadsheet workbooks: the choice of sheet, and merged cells."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from woodcast.io.dates import EXCEL_EPOCH
from woodcast.io.layout import HEADER_SEARCH_ROWS, build_cells, find_header_index, get_header
from woodcast.io.sheets import ReadRequest, Sheet, find_named_tables, select_table
from woodcast.io.text import normalize_header
from woodcast.io.values import format_cell
from woodcast.io.xls import XlsWorkbook
from woodcast.io.xlsx import MergedRange, XlsxWorkbook


class _OdsWorkbook:
    """Has the interface of XlsxWorkbook. calamine exposes no merged ranges of this format."""

    date_epoch = EXCEL_EPOCH

    def __init__(self, path: Path) -> None:
        self._workbook = CalamineWorkbook.from_path(path)
        self.visibility = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self._workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }

    def close(self) -> None:
        self._workbook.close()

    def read_rows(self, name: str, max_rows: int | None) -> list[list[Any]]:
        sheet = self._workbook.get_sheet_by_name(name, load_merged_cells=False)
        rows = sheet.to_python(skip_empty_area=False, nrows=max_rows, preserve_errors=True)
        return [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]

    def list_merged_ranges(self, name: str, rows: list[list[Any]]) -> list[MergedRange]:
        return []


type Workbook = XlsxWorkbook | XlsWorkbook | _OdsWorkbook


def _open_workbook(path: Path) -> Workbook:
    suffix = path.suffix.lower()
    return (
        _OdsWorkbook(path)
        if suffix == ".ods"
        else XlsWorkbook(path)
        if suffix == ".xls"
        else XlsxWorkbook(path)
    )


def _fill_range(rows: list[list[Any]], merged_range: MergedRange) -> None:
    """Copy the range's first cell to its other cells."""
    (top, left), (bottom, right) = merged_range
    if top < len(rows) and left < len(rows[top]):
        for row in rows[top : bottom + 1]:
            row += [""] * (right + 1 - len(row))
            row[left : right + 1] = [rows[top][left]] * (right + 1 - left)


def _join_header_rows(header_rows: list[list[Any]], request: ReadRequest) -> list[str]:
    """Name each column by its distinct header cells, as in "dbh 2013", or by the one that is requested."""
    columns = [
        list(
            dict.fromkeys(filter(None, (format_cell(row[index]) for row in header_rows if index < len(row))))
        )
        for index in range(max(map(len, header_rows)))
    ]
    part_counts = Counter(part for parts in columns for part in parts)
    names = []
    for parts in columns:
        options = [" ".join(parts), *(part for part in parts if part_counts[part] == 1)]
        names.append(next((o for o in options if normalize_header(o) in request.known_headers), options[0]))
    return names


def _read_sheet(workbook: Workbook, name: str, label: str, request: ReadRequest) -> Sheet:
    # As text, TRUE cannot equal the number 1.
    rows = [
        [str(c).upper() if isinstance(c, bool) else c for c in row] for row in workbook.read_rows(name, None)
    ]
    merged_ranges = workbook.list_merged_ranges(name, rows)
    # A cell merged down a column, as a species' name often is, applies to each of its rows.
    for (top, left), (bottom, _) in merged_ranges:
        _fill_range(rows, ((top, left), (bottom, left)))
    index = find_header_index(rows, request)
    spans = [(top, bottom) for (top, _), (bottom, _) in merged_ranges if top <= index <= bottom]
    first = min((top for top, _ in spans), default=index)
    last = max((bottom for _, bottom in spans), default=index)
    header = None
    if first < last:
        for merged_range in merged_ranges:
            if first <= merged_range[0][0] < last:
                _fill_range(rows, merged_range)
        header = _join_header_rows(rows[first : last + 1], request)
    return Sheet(label, build_cells(label, rows, last, request, header), date_epoch=workbook.date_epoch)


def read_workbook(path: Path, request: ReadRequest) -> list[Sheet]:
    """Read the sheets that `sheet` names, or else the only visible one with the required columns."""
    with closing(_open_workbook(path)) as workbook:
        all_names = list(workbook.visibility)
        names = find_named_tables(path, all_names, request.table.sheet)
        if not names:
            max_rows = request.table.header_row or HEADER_SEARCH_ROWS
            headers = {
                name: get_header(workbook.read_rows(name, max_rows), request)
                for name in all_names
                if workbook.visibility[name]
            }
            names = [select_table(path, headers, request)]
        return [
            _read_sheet(workbook, name, f"{path} [{name}]" if len(all_names) > 1 else str(path), request)
            for name in names
        ]
