"""The one reader of users' tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from woodcast.config.parsing import parse_settings
from woodcast.config.table import Table
from woodcast.io.formats import read_sheets
from woodcast.io.sheets import ReadRequest, Sheet, create_sheet
from woodcast.io.text import normalize_header
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.validation.columns import PROVENANCE_COLUMNS as PROVENANCE_COLUMNS
from woodcast.validation.columns import Column as Column
from woodcast.validation.columns import ColumnKind as ColumnKind
from woodcast.validation.columns import OtherColumns as OtherColumns
from woodcast.validation.errors import ErrorCollector
from woodcast.validation.exclusions import ExclusionCollector
from woodcast.validation.long_tables import RECORD_COLUMNS, LongTable, is_long_table
from woodcast.validation.sheet_reader import SheetReader, get_mapped_headers, list_unmatched_values
from woodcast.validation.stacking import concatenate_parts, find_repeated_sheets
from woodcast.validation.table_settings import (
    find_mapping_errors,
    find_path_errors,
    find_unknown_columns,
    find_unmapped_columns,
)

type TableSource = Table | pd.DataFrame | dict[str, Any] | str


def _add_errors(errors: ErrorCollector, messages: Iterable[str]) -> None:
    for message in messages:
        errors.add(message)


def parse_table_settings(source: TableSource, label: str) -> Table:
    """Return the settings of `source`. A data frame has them in its `attrs`."""
    if isinstance(source, pd.DataFrame):
        source = {key: value for key, value in source.attrs.items() if key in Table.model_fields}
        source["path"] = label
    return parse_settings(Table, source, f"{label}: ")


def _read_files(table: Table, columns: Sequence[Column], label: str, errors: ErrorCollector) -> list[Sheet]:
    mapped_headers = [header for headers in table.columns.values() for header in headers]
    unmapped = [column for column in columns if not get_mapped_headers(table, column.name)]
    known_headers = [*mapped_headers, *(name for c in unmapped for name in (c.name, *c.aliases))]
    required_headers = [*mapped_headers, *(c.name for c in unmapped if c.required and not c.aliases)]
    request = ReadRequest(
        table,
        frozenset(map(normalize_header, known_headers)),
        frozenset(map(normalize_header, required_headers)),
    )
    _add_errors(errors, find_path_errors(table, label))
    sheets = []
    for path in {Path(path).resolve(): Path(path) for path in table.path}.values():
        with errors.collect():
            sheets += read_sheets(path, request)
    return sheets


def _filter_rows(
    readers: Sequence[SheetReader], table: Table, key_column: Column, errors: ErrorCollector
) -> pd.DataFrame:
    """Apply `where` to each reader, and return the excluded rows."""
    results = [reader.filter_rows(key_column) for reader in readers]
    files = format_truncated_list(reader.label for reader in readers)
    for name, accepted_values in table.where.items():
        texts = {text for _, distinct_texts in results for text in distinct_texts[name]}
        for value in list_unmatched_values(accepted_values, texts):
            errors.add(
                f"{files}, column '{name}': no row has '{value}', which `where` lists; the values are "
                f"{format_truncated_list(sorted(texts), 12)}.{format_suggestion(value, texts)} Correct it."
            )
    if not errors and all(reader.cells.empty for reader in readers):
        errors.add(f"{files}: no row meets all the conditions of `where`. Remove one.")
    return pd.concat([excluded for excluded, _ in results], ignore_index=True)


def _list_renamed_columns(table: Table, columns: Sequence[Column], others: OtherColumns) -> list[Column]:
    """Return the unrequested columns that `table.columns` renames."""
    keys = {normalize_header(column.name) for column in columns}
    if others == "drop":
        return []
    return [Column(name, others) for name in table.columns if normalize_header(name) not in keys]


def read_table(
    source: TableSource,
    columns: Sequence[Column],
    *,
    label: str,
    others: OtherColumns = "drop",
    errors: ErrorCollector | None = None,
    exclusions: ExclusionCollector | None = None,
) -> pd.DataFrame:
    """Read and type a table from its settings, or from a data frame that messages call `label`.

    The first of `columns` identifies a row. The result has the requested columns that exist; with `others`,
    the rest under the file's own names in alphabetical order; and `_file` and `_row`. Missing cells are NaN,
    NaT or NA. `attrs["row_count"]` is the number of data rows in the files. Only `where` and long tables
    omit rows, which are added to `exclusions`.

    InputError lists every error. Given `errors`, errors in cells and unmapped columns are added there
    instead, so that the caller's own checks can add to the list; the caller must then raise it. A column
    with an invalid cell is then all missing.
    """
    table = parse_table_settings(source, label)
    table_errors = ErrorCollector()
    cell_errors = table_errors if errors is None else errors
    exclusions = exclusions or ExclusionCollector()
    is_frame = isinstance(source, pd.DataFrame)
    sheets = [create_sheet(label, source)] if is_frame else _read_files(table, columns, label, table_errors)
    readers = []
    for sheet in sheets:
        with table_errors.collect():
            readers.append(SheetReader(sheet, table, table_errors, cell_errors))
    if not readers:
        table_errors.raise_if_any()
    is_complete = not table_errors
    row_count = sum(len(reader.cells) for reader in readers)
    file_headers = [header for reader in readers for header in reader.file_headers]

    is_long = is_long_table(table, columns, others, file_headers)
    known_columns = [*columns, *RECORD_COLUMNS] if is_long else columns
    _add_errors(table_errors, find_mapping_errors(table, known_columns, others, label))
    renamed_columns = _list_renamed_columns(table, known_columns, others)
    _add_errors(table_errors, find_repeated_sheets(readers))
    if table.where:
        with table_errors.collect():
            excluded = _filter_rows(readers, table, columns[0], table_errors)
            exclusions.drop_rows(label, excluded, True, excluded["reason"], key="id")
        table_errors.raise_if_any()
    for reader in readers:
        reader.reject_summary_rows(columns[0], include_first_column=not is_long)

    files = format_truncated_list(reader.label for reader in readers)
    if is_long:
        long_table = LongTable(readers, [*columns, *renamed_columns], label)
        table_errors.raise_if_any()
        records = long_table.records
        file_headers += records["trait"].dropna().unique().tolist()
        frame = long_table.pivot(table, others, cell_errors, exclusions)
    else:
        parts = [reader.read_columns([*columns, *renamed_columns], others) for reader in readers]
        records = frame = concatenate_parts(parts, columns, label)
    if is_complete:
        _add_errors(table_errors, find_unknown_columns(table, file_headers, files))
    if not table_errors:
        for column in columns:
            _add_errors(cell_errors, find_unmapped_columns(records, readers, column))
    table_errors.raise_if_any()
    frame.attrs = {"headers": {reader.label: reader.headers for reader in readers}, "row_count": row_count}
    return frame
