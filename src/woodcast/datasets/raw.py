"""Reading the pinned raw files, whose format is known."""

from pathlib import Path

import pandas as pd


def read_raw_csv(path: Path) -> pd.DataFrame:
    """Read a CSV file, strip its text, and add `_file` and `_row` for the list of excluded rows."""
    frame = pd.read_csv(path, encoding="latin-1", low_memory=False)
    for column in frame.select_dtypes("str"):
        frame[column] = frame[column].str.strip()
    return frame.assign(_file=path.name, _row=frame.index + 2)


def compute_species_means(frame: pd.DataFrame, column: str, by: str = "species") -> pd.Series:
    """Return the mean of a column's numeric values for each species."""
    return pd.to_numeric(frame[column], errors="coerce").groupby(frame[by]).mean()
