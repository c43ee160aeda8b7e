"""Array types, column names and row labels that the analysis' modules share."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.int64]
type BoolArray = NDArray[np.bool_]

STEM_KEYS = ["plot", "tree", "stem"]
BOUND_COLUMNS = ["x_min", "y_min", "x_max", "y_max"]
# The area of a stem's plot, and of the part of it that lies a radius or more from the edge.
AREA_COLUMNS = ["plot_area_m2", "interior_area_m2"]
# The plot name in a study without a `plot` column.
DEFAULT_PLOT = "plot"
# These prefixes keep users' column names from colliding with ours.
COVARIATE_PREFIX, CANDIDATE_PREFIX = "covariate:", "candidate:"


def list_covariates(trees: pd.DataFrame) -> list[str]:
    """Return the names of the table's covariates, without the prefix."""
    return [name.removeprefix(COVARIATE_PREFIX) for name in trees if name.startswith(COVARIATE_PREFIX)]


def list_covariate_columns(trees: pd.DataFrame) -> list[str]:
    return [COVARIATE_PREFIX + name for name in list_covariates(trees)]


def strip_prefix(column: str) -> str:
    """Return the user's name of a covariate or candidate column."""
    return column.partition(":")[2]


def format_years(years: float) -> str:
    return f"{years:g} year{'' if years == 1 else 's'}"


def format_stem_ids(table: pd.DataFrame) -> pd.Series:
    """Return "tree" or "tree/stem" for each row, for messages and excluded.csv."""
    if "stem" not in table:
        return table["tree"]
    return table["tree"].where(table["stem"] == "", table["tree"] + "/" + table["stem"])


def select_first_reason(index: pd.Index, conditions: dict[str, pd.Series]) -> pd.Series:
    """Return, for each row, the first key of `conditions` whose mask is true, or NaN if none is."""
    masks = [mask.to_numpy(bool) for mask in conditions.values()]
    positions = np.select(masks, range(len(masks)), len(masks))
    return pd.Series([*conditions, None], dtype="str").take(positions).set_axis(index)
