"""Concatenation of the sheets of one table."""

from collections.abc import Iterator, Sequence

import pandas as pd

from woodcast.exceptions import InputError
from woodcast.io.text import normalize_header, normalize_name
from woodcast.validation.columns import PROVENANCE_COLUMNS, Column
from woodcast.validation.names import unify_spellings
from woodcast.validation.sheet_reader import SheetReader

_MIN_SUBSET_ROWS = 10


def _hash_rows(cells: pd.DataFrame) -> set[int]:
    # The hash of NaN depends on the object's identity, so typed columns use None for it.
    columns = (
        c.tolist() if c.dtype == object else c.to_numpy(object, na_value=None) for _, c in cells.items()
    )
    return set(map(hash, zip(*columns, strict=True)))


def find_repeated_sheets(readers: Sequence[SheetReader]) -> Iterator[str]:
    """Yield an error for each sheet whose rows are all in another: a copy, or an earlier export."""
    if len(readers) < 2:
        return
    row_hashes = [_hash_rows(reader.cells) for reader in readers]
    for index, rows in enumerate(row_hashes):
        for other_index, other_rows in enumerate(row_hashes):
            is_copy = other_index < index and rows == other_rows
            if rows and (is_copy or (len(rows) >= _MIN_SUBSET_ROWS and rows < other_rows)):
                yield (
                    f"{readers[index].label} repeats the same rows as {readers[other_index].label}, so they "
                    "would count twice. Remove it from `path` or `sheet`."
                )
                break


def concatenate_parts(parts: Sequence[pd.DataFrame], columns: Sequence[Column], label: str) -> pd.DataFrame:
    """Stack typed sheets. `columns` come first, then the others in alphabetical order, then provenance."""
    spellings: dict[str, str] = {}

    def unify_header(header: str) -> str:
        return (
            header if header in PROVENANCE_COLUMNS else spellings.setdefault(normalize_header(header), header)
        )

    parts = [part.rename(columns=unify_header) for part in parts]
    frame = pd.concat(parts, ignore_index=True)
    kinds = {column.name: column.kind for column in columns}
    other_names = sorted(frame.columns.difference([*kinds, *PROVENANCE_COLUMNS]), key=normalize_name)
    for name in frame.columns.difference(PROVENANCE_COLUMNS):
        dtypes = {str(part[name].dtype) for part in parts if name in part and part[name].notna().any()}
        if len(dtypes) > 1 and dtypes != {"boolean", "float64"}:
            raise InputError(
                f"{label}: column '{name}' is text in one file but not in another. Make them agree."
            )
        if frame[name].dtype == object:
            frame[name] = frame[name].astype(max(dtypes, default="float64"))
        if frame[name].dtype == "str" and kinds.get(name) != "text":
            frame[name] = unify_spellings(frame[name])
    return frame[[name for name in kinds if name in frame] + other_names + PROVENANCE_COLUMNS]
