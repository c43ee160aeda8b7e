"""Detection of columns that contradict the config: unmapped plots and statuses, and quadrat coordinates."""

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from woodcast.validation.columns import HeaderHint
from woodcast.validation.errors import ErrorCollector

QUADRAT_ALIASES = tuple(
    stem + suffix for stem in ("quadrat", "quad", "subplot") for suffix in ("", "id", "name", "no")
)
_MIN_POINTS = 20
_DEAD_CODE_PATTERN = r".*(dead|died|snag|stump|mort|muert).*|d|ds|dc|tot"
_BINARY_CODES = {"0", "1", "2", "true", "false", "t", "f", "yes", "no", "y", "n"}


def _are_groups_superimposed(points: pd.DataFrame, groups: pd.Series) -> bool:
    """Return whether a point's nearest neighbor is in another group almost as often as by chance."""
    points = points.assign(group=groups).dropna().drop_duplicates()
    codes = pd.factorize(points.pop("group"))[0]
    if len(points) < _MIN_POINTS:
        return False
    nearest = cKDTree(points).query(points, 2)[1]
    mixed_fraction = np.mean(codes[nearest[:, 0]] != codes[nearest[:, 1]])
    return bool(mixed_fraction > 0.7 * (1 - np.sum((np.bincount(codes) / len(codes)) ** 2)))


def _distinguishes_plots(table: pd.DataFrame, values: pd.Series) -> bool:
    """Stands or blocks that divide one map need no mapping, unless tags restart in each."""
    if values.nunique() < 2:
        return False
    if (values.groupby(table["tree"]).nunique() > 1).mean() > 0.25:
        return True
    for axes in (["x", "y"], ["distance", "azimuth"]):
        if set(axes) <= set(table):
            return _are_groups_superimposed(table[axes], values)
    return False


def _marks_measured_stems_dead(table: pd.DataFrame, values: pd.Series) -> bool:
    """Dead stems without a size are ignored anyway."""
    sizes = table.filter(["dbh", "girth"])
    codes = (values if sizes.empty else values[(sizes > 0).any(axis=1)]).drop_duplicates().str.casefold()
    is_binary = len(codes) == 2 and set(codes.dropna()) <= _BINARY_CODES
    return len(codes) > 1 and bool(is_binary or codes.str.fullmatch(_DEAD_CODE_PATTERN).any())


PLOT_HINT = HeaderHint(
    "(plot|plt|site|stand|block|transect|location|locality|forest|parcel|parcela|parcelle|placette)"
    "(id|name|no|nr|num|number|code|cn)?",
    _distinguishes_plots,
)
STATUS_HINT = HeaderHint(
    r"(tree|stem|df|is|live|life|vital)?(status|condition|cond|state|vitality|fate|alive|live|dead|mortality"
    r"|survival)(cd|code)?\d*",
    _marks_measured_stems_dead,
)


def _compute_extent_area(grouped: pd.api.typing.DataFrameGroupBy) -> pd.Series:
    return (grouped[["x", "y"]].max() - grouped[["x", "y"]].min()).prod(axis=1)


def validate_quadrat_coordinates(table: pd.DataFrame, errors: ErrorCollector) -> None:
    """Add an error for the first plot whose quadrats all span the same coordinates."""
    stems = table[["x", "y", "quadrat"]].assign(plot=table.get("plot", ""))
    quadrat_areas = _compute_extent_area(stems.groupby(["plot", "quadrat"])).groupby("plot").sum()
    overlaps = quadrat_areas / _compute_extent_area(stems.groupby("plot"))
    for plot, rows in stems[stems["plot"].isin(overlaps.index[overlaps > 1.5])].groupby("plot"):
        if _are_groups_superimposed(rows[["x", "y"]], rows["quadrat"]):
            header = next(
                headers["quadrat"] for headers in table.attrs["headers"].values() if "quadrat" in headers
            )
            errors.add_rows(
                table,
                (stems["plot"] == plot) & ~stems.duplicated(["plot", "quadrat"]),
                "quadrat",
                f"x and y restart in each of {rows['quadrat'].nunique():,} quadrats, so distant stems would "
                "be neighbors",
                "Add each quadrat's origin to its x and y. If the quadrats are not adjacent, add "
                f"'{header}' to the table's `columns: {{plot: [...]}}`; if x and y are right, set "
                f"`ignore: [{header}]`.",
            )
            return
