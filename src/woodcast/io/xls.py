"""Reading of xls workbooks with xlrd, which exposes number formats and the date system."""

import io
from pathlib import Path
from typing import Any

import xlrd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from woodcast.io.xlsx import MergedRange, apply_zero_padding


class XlsWorkbook:
    """Has the interface of XlsxWorkbook."""

    def __init__(self, path: Path) -> None:
        self._workbook = xlrd.open_workbook(
            path, logfile=io.StringIO(), formatting_info=True, ragged_rows=True
        )
        self.date_epoch = MAC_EPOCH if self._workbook.datemode else WINDOWS_EPOCH
        self.visibility = {sheet.name: not sheet.visibility for sheet in self._workbook.sheets()}

    def close(self) -> None:
        self._workbook.release_resources()

    def _convert_cell(self, cell: Any) -> Any:
        match cell.ctype:
            case xlrd.XL_CELL_NUMBER:
                number_format = self._workbook.format_map.get(
                    self._workbook.xf_list[cell.xf_index].format_key
                )
                return apply_zero_padding(cell.value, number_format.format_str or "" if number_format else "")
            case xlrd.XL_CELL_DATE:
                return xlrd.xldate_as_datetime(cell.value, self._workbook.datemode)
            case xlrd.XL_CELL_BOOLEAN:
                return bool(cell.value)
            case xlrd.XL_CELL_ERROR:
                return xlrd.error_text_from_code[cell.value]
        return cell.value

    def read_rows(self, name: str, max_rows: int | None) -> list[list[Any]]:
        sheet = self._workbook.sheet_by_name(name)
        return [list(map(self._convert_cell, sheet.row(index))) for index in range(sheet.nrows)[:max_rows]]

    def list_merged_ranges(self, name: str, rows: list[list[Any]]) -> list[MergedRange]:
        ranges = self._workbook.sheet_by_name(name).merged_cells
        return [((top, left), (bottom - 1, right - 1)) for top, bottom, left, right in ranges]
