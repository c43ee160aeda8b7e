"""Checks that a table's settings match its files, and that no evident column is left unmapped."""

import difflib
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from woodcast.config.table import Table
from woodcast.io.formats import R_SUFFIXES, WORKBOOK_SUFFIXES
from woodcast.io.text import normalize_header
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.validation.columns import Column, OtherColumns
from woodcast.validation.names import unify_spellings
from woodcast.validation.sheet_reader import SheetReader, get_mapped_headers


def find_path_errors(table: Table, label: str) -> Iterator[str]:
    first_indices: dict[Path, int] = {}
    for index, path in enumerate(table.path):
        if first_indices.setdefault(Path(path).resolve(), index) != index:
            yield f"{label}: `path` lists the file {path} twice. Remove one."
    if table.sheet and not any(Path(p).suffix.lower() in WORKBOOK_SUFFIXES | R_SUFFIXES for p in table.path):
        yield f"{label}: `sheet` is set, but {format_truncated_list(table.path)} has no sheets. Remove it."


def find_mapping_errors(
    table: Table, columns: Sequence[Column], others: OtherColumns, label: str
) -> Iterator[str]:
    """Yield an error for each unknown key of `columns`, and for two measurements mapped to one header."""
    names = [column.name for column in columns]
    keys = list(map(normalize_header, names))
    for name in table.columns:
        key = normalize_header(name)
        # Where other columns are read, an unknown key renames one, unless it misspells a requested name.
        if key not in keys and (others == "drop" or difflib.get_close_matches(key, keys, cutoff=0.88)):
            yield (
                f"{label}: `columns` maps '{name}', but this table takes {format_truncated_list(names, 25)}."
                f"{format_suggestion(name, names)} Write woodcast's name first, then the file's."
            )
    name_by_header: dict[str, str] = {}
    for column in columns:
        header = (get_mapped_headers(table, column.name) or [column.name])[0]
        if column.required and column.kind == "number":
            other_name = name_by_header.setdefault(header, column.name)
            if other_name != column.name:
                yield (
                    f"{label}: '{other_name}' and '{column.name}' are both read from '{header}'. "
                    "Correct `columns`."
                )


def find_unknown_columns(table: Table, file_headers: Sequence[str], files: str) -> Iterator[str]:
    """Yield an error for each column that `ignore`, `categorical` or `missing` names, and no file has."""
    missing_names = [name for entry in table.missing if isinstance(entry, dict) for name in entry]
    for setting, names, known_names in [
        ("ignore", table.ignore, file_headers),
        ("categorical", table.categorical, [*file_headers, *table.columns]),
        ("missing", missing_names, [*file_headers, *table.columns]),
    ]:
        known_keys = set(map(normalize_header, known_names))
        for name in names:
            if normalize_header(name) not in known_keys:
                yield (
                    f"{files} has no column '{name}', which `{setting}` lists."
                    f"{format_suggestion(name, known_names)} Correct or remove it."
                )


def find_unmapped_columns(
    frame: pd.DataFrame, readers: Sequence[SheetReader], column: Column
) -> Iterator[str]:
    """Yield an error for each unused header that `column.hint` matches. `frame` stacks the readers' rows."""
    if (hint := column.hint) is None:
        return
    candidates = {
        reader: reader.read_unused_columns(hint.pattern)
        for reader in readers
        if (column.name in reader.headers) == hint.is_key_part
    }
    for header in dict.fromkeys(header for texts in candidates.values() for header in texts):
        parts = {reader: texts[header] for reader, texts in candidates.items() if header in texts}
        rows = frame[frame["_file"].isin([reader.label for reader in parts])]
        values = unify_spellings(pd.concat(parts.values()).set_axis(rows.index))
        if values.notna().any() and hint.is_relevant(rows, values):
            own_headers = next(iter(parts)).headers.get(column.name, "").replace(" + ", ", ")
            mapping = f"[{header}, {own_headers}]" if hint.is_key_part else header
            yield (
                f"{format_truncated_list(reader.label for reader in parts)}, column '{header}' "
                f"({format_truncated_list(values.value_counts().index)}): appears to hold "
                f"{'part of ' * hint.is_key_part}the {column.name}, but is not mapped. Set the table's "
                f"`columns: {{{column.name}: {mapping}}}` or, if it does not, `ignore: [{header}]`."
            )
