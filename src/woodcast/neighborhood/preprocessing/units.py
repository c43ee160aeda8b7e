"""Units of length, and the detection of data that are in another unit than the declared one."""

import numpy as np
import pandas as pd

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.preprocessing.columns import STEM_KEYS
from woodcast.validation.errors import ErrorCollector

CM_PER_UNIT = {"mm": 0.1, "cm": 1.0, "m": 100.0, "in": 2.54}
M_PER_UNIT = {"m": 1.0, "dm": 0.1, "cm": 0.01, "ft": 0.3048}
MAX_DBH_CM = 1_500
_TYPICAL_STEMS_PER_HA, _TYPICAL_BASAL_AREA_M2_PER_HA = 800, 30
_MAX_BASAL_AREA_M2_PER_HA = 250
_MIN_PART_STEMS, _MIN_PART_SCALE_RATIO = 15, 5
UNIT_OVERRIDE_HINT = "If it is right, set `trust_units: true`."


def _describe_unit_error(dbh_cm: pd.Series, area_ha: float, settings: NeighborhoodSettings) -> str | None:
    """Return a message if the stem density or the basal area is implausible for a forest."""
    density, basal_area = len(dbh_cm) / area_ha, np.pi * np.sum((dbh_cm / 200) ** 2) / area_ha
    if not 3 < density < 300_000:
        scale = M_PER_UNIT[settings.coordinate_unit]
        likely_unit = min(
            M_PER_UNIT,
            key=lambda unit: abs(np.log(density * (scale / M_PER_UNIT[unit]) ** 2 / _TYPICAL_STEMS_PER_HA)),
        )
        remedy = (
            "They may be degrees or km: project them to metres."
            if density > 1e7
            else f"The unit is likely {likely_unit}: set `coordinate_unit: {likely_unit}`."
        )
        return (
            f"with coordinates in {settings.coordinate_unit} there are {density:,.2f} stems a hectare. "
            f"{remedy}"
        )
    large_dbh = dbh_cm.quantile(0.99)
    if large_dbh > 800 or (basal_area > 400 and large_dbh > 100) or (basal_area < 2 and large_dbh < 25):
        ratio, scale = basal_area / _TYPICAL_BASAL_AREA_M2_PER_HA, CM_PER_UNIT[settings.dbh_unit]
        likely_unit = min(
            ["mm", "cm", "m"], key=lambda unit: abs(np.log(ratio * (CM_PER_UNIT[unit] / scale) ** 2))
        )
        return (
            f"with `dbh_unit: {settings.dbh_unit}` the basal area is {basal_area:,.2f} m2/ha and large stems "
            f"are {large_dbh:,.1f} cm across. The unit is likely {likely_unit}: set "
            f"`dbh_unit: {likely_unit}`."
        )
    if basal_area > _MAX_BASAL_AREA_M2_PER_HA and len(dbh_cm) >= 100:
        return (
            f"the basal area is {basal_area:,.0f} m2/ha. If the sizes are girths, map them as `girth`; else "
            "check `dbh_unit`. If x and y restart in each quadrat, add its origin; if in each plot, map "
            "`plot`."
        )
    return None


def _report_mixed_units(rows: pd.DataFrame, settings: NeighborhoodSettings, errors: ErrorCollector) -> bool:
    """Add an error if some, but not all, files or plots are implausible. Return whether there was one."""
    rows = rows.dropna(subset=["x", "y"])
    grouped = rows.groupby(["_file", "plot"])
    lower, upper = grouped[["x", "y"]].min(), grouped[["x", "y"]].max()
    parts = pd.DataFrame({"area": (upper - lower).prod(axis=1), "size": grouped["dbh_cm"].median()})
    parts = parts.assign(spacing=np.sqrt(parts["area"] / grouped.size()))
    parts = parts[(grouped.size() >= _MIN_PART_STEMS) & (parts["area"] > 0)]
    if not (parts.max() > _MIN_PART_SCALE_RATIO * parts.min())[["size", "spacing"]].any():
        return False
    stems_by_plot = dict(list(rows.drop_duplicates(STEM_KEYS).groupby("plot")[["x", "y", "dbh_cm"]]))
    messages = {}
    for part, area_m2 in parts["area"].items():
        # Every file's stems count, so that a separate file of saplings is plausible.
        stems = stems_by_plot[part[1]]
        is_inside = ((stems[["x", "y"]] >= lower.loc[part]) & (stems[["x", "y"]] <= upper.loc[part])).all(
            axis=1
        )
        if is_inside.any() and (
            message := _describe_unit_error(stems["dbh_cm"][is_inside], area_m2 / 1e4, settings)
        ):
            messages[part] = message.partition(". ")[0]
    if not 0 < len(messages) < len(parts):
        return False
    (file, plot), message = next(iter(messages.items()))
    errors.add_rows(
        rows,
        (rows["_file"] == file) & (rows["plot"] == plot),
        "dbh" if "basal" in message else "x",
        f"in plot '{plot}', {message}. {len(messages):,} of {len(parts):,} files or plots are implausible, "
        "so they are likely in another unit than the rest",
        f"Convert all to one `dbh_unit` and `coordinate_unit`. {UNIT_OVERRIDE_HINT}",
    )
    return True


def validate_units(
    rows: pd.DataFrame,
    stems: pd.DataFrame,
    area_m2: float,
    settings: NeighborhoodSettings,
    errors: ErrorCollector,
) -> None:
    """Add an error for an implausible stem density or basal area, else for each implausible diameter."""
    dbh_cm = stems.dropna(subset=["x", "y", "dbh_cm"])["dbh_cm"]
    is_testable = area_m2 > 0 and len(dbh_cm) and not settings.trust_units
    if is_testable and _report_mixed_units(rows, settings, errors):
        return
    if is_testable and (message := _describe_unit_error(dbh_cm, area_m2 / 1e4, settings)):
        errors.add(f"{rows['_file'].iloc[0]}: {message} {UNIT_OVERRIDE_HINT}")
    else:
        cause = f"no tree is over {MAX_DBH_CM / 100:g} m across"
        remedy = "Correct it, or list it under `missing`."
        errors.add_rows(rows, rows["dbh_cm"] > MAX_DBH_CM, "dbh", cause, remedy)
