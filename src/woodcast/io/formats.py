"""Reading of a file in any supported format into untyped sheets. Each format's library loads on demand."""

import warnings
from pathlib import Path

import pandas as pd

from woodcast.exceptions import InputError
from woodcast.io.sheets import ReadRequest, Sheet, create_sheet, validate_size
from woodcast.messages import format_suggestion

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
R_SUFFIXES = {".rda", ".rdata", ".rds"}
PARQUET_SUFFIXES = {".parquet", ".pq"}


def read_r_table(path: Path) -> pd.DataFrame:
    """Return the only data frame in an R file, with R's own types."""
    from woodcast.io.r_data import RFile

    file = RFile(path)
    (name,) = file.frames
    return file.convert_frame(name).drop(columns="", errors="ignore")


def _read_by_suffix(path: Path, request: ReadRequest) -> list[Sheet]:
    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        from woodcast.io.workbooks import read_workbook

        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of each feature that it cannot save
            return read_workbook(path, request)
    if suffix in R_SUFFIXES:
        from woodcast.io.r_data import read_r_sheets

        return read_r_sheets(path, request)
    if suffix in PARQUET_SUFFIXES:
        import pyarrow.parquet

        validate_size(str(path), pyarrow.parquet.read_metadata(path).num_rows)
        # Nullable types keep long integer tags exact beside a missing value.
        return [create_sheet(str(path), pd.read_parquet(path, dtype_backend="numpy_nullable"))]
    from woodcast.io.delimited import read_delimited

    return [read_delimited(path, request)]


def read_sheets(path: Path, request: ReadRequest) -> list[Sheet]:
    """Read a file in the format of its suffix. Every failure is an InputError."""
    if not path.is_file():
        hint = format_suggestion(path.name, [file.name for file in path.parent.glob("*")])
        raise InputError(
            f"{path}: no such file. Paths are relative to the working directory, {Path.cwd()}.{hint}"
        )
    validate_size(str(path), byte_count=path.stat().st_size)
    try:
        sheets = _read_by_suffix(path, request)
    except InputError:
        raise
    except Exception as error:  # each format's library has errors of its own for a corrupt file
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(
            f"{path} cannot be read as a {path.suffix or 'text'} file ({cause}). "
            "Check that the suffix matches the format, or save the table again."
        ) from error
    for sheet in sheets:
        validate_size(sheet.label, len(sheet.cells))
    return sheets
