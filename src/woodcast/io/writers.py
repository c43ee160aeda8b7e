"""Table writers: CSV for users, Parquet for the next pipeline stage."""

import re
from pathlib import Path

import pandas as pd

from woodcast.io.files import write_atomically

# Text that a spreadsheet would evaluate as a formula. A lone sign or a plain number does not match.
_FORMULA_PATTERN = re.compile(r"(?![+-]?[\d.]*$)\s*[=+\-@]|[\t\r]")


def _escape_formula(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA_PATTERN.match(value) else value


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write Parquet or CSV atomically, by suffix. In a CSV, formula-like text gets a leading apostrophe."""
    with write_atomically(path) as temporary_path:
        if Path(path).suffix == ".parquet":
            frame.to_parquet(temporary_path, index=False)
            return
        escaped = frame.copy()
        for column in frame.select_dtypes(exclude=["number", "bool", "datetime"]):
            escaped[column] = frame[column].map(_escape_formula)
        escaped.rename(columns=_escape_formula).to_csv(temporary_path, index=False, float_format="%.12g")
