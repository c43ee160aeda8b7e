"""Conversion of other layouts of stem tables to a row per measurement, with x, y and dbh."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from woodcast.io.text import normalize_header
from woodcast.neighborhood.input_config import CensusColumns, InputSettings
from woodcast.neighborhood.preprocessing.columns import STEM_KEYS
from woodcast.neighborhood.preprocessing.units import CM_PER_UNIT, UNIT_OVERRIDE_HINT
from woodcast.validation.errors import ErrorCollector

# The columns that can replace a required one.
SUBSTITUTES = {"dbh": ["girth"], "x": ["distance", "azimuth"], "y": ["distance", "azimuth"]}
_FULL_CIRCLE = {"degrees": 360.0, "gon": 400.0, "radians": 2 * np.pi}
_GIRTH_HEADER = re.compile(r"circ|girth|gbh|cbh|perim|umfang|^[cp]ap(\d|cm|mm|$)")
_RADIAL_HEADER = re.compile(r"radi(al|us)|ring")


def _list_matching_headers(
    table: pd.DataFrame, column: str, pattern: re.Pattern[str]
) -> list[tuple[str, str]]:
    """Return the file and the header wherever `column` was read from a header that matches `pattern`."""
    headers = ((file, headers.get(column, "")) for file, headers in table.attrs["headers"].items())
    return [(file, header) for file, header in headers if pattern.search(normalize_header(header))]


def validate_diameter_header(table: pd.DataFrame, column: str, errors: ErrorCollector) -> None:
    """Add an error if `column`, which is read as a diameter, has the header of a girth."""
    for file, header in _list_matching_headers(table, column, _GIRTH_HEADER):
        errors.add(
            f"{file}, column '{header}': the header says girth, but it is read as a diameter. Replace "
            f"`dbh: {header}` with `girth: {header}`. {UNIT_OVERRIDE_HINT}"
        )


def stack_census_columns(
    table: pd.DataFrame, censuses: Sequence[CensusColumns], errors: ErrorCollector
) -> pd.DataFrame:
    """Return a row per stem and census of a wide table, with `year` and `has_status`."""
    shared = table.drop(columns=[header for census in censuses for header in census.headers.values()])
    if "status" in shared:
        errors.add(
            f"{table['_file'].iloc[0]}, column 'status': a status belongs to one census. Name the column in "
            "that entry of `censuses`, as in `{year: ..., dbh: ..., status: status}`, or `ignore` it."
        )
    parts = [
        shared.assign(
            year=census.year,
            has_status=census.status is not None,
            **{name: table[header] for name, header in census.headers.items()},
        )
        for census in censuses
    ]
    stacked = pd.concat(parts, ignore_index=True)
    size_headers = " or ".join(census.dbh or str(census.girth) for census in censuses)
    for headers in stacked.attrs["headers"].values():
        headers["dbh"] = size_headers
    return stacked


def convert_girths(table: pd.DataFrame) -> pd.DataFrame:
    """Replace `girth` with `dbh`, in the same unit."""
    diameters = table["girth"] / np.pi
    table = table.assign(dbh=diameters.fillna(table.get("dbh", np.nan))).drop(columns="girth")
    for headers in table.attrs["headers"].values():
        headers["dbh"] = headers.get("girth", headers.get("dbh", "dbh"))
    return table


def convert_polar_coordinates(table: pd.DataFrame, unit: str, errors: ErrorCollector) -> pd.DataFrame:
    """Add x (east) and y (north) from `distance` and `azimuth`, which runs clockwise from north."""
    azimuths, full_circle = table["azimuth"], _FULL_CIRCLE[unit]
    remedy = "Correct it, list it under `missing`, or set `azimuth_unit` to degrees, gon or radians."
    is_invalid = (azimuths > 1.001 * full_circle) | (azimuths < -0.501 * full_circle)
    errors.add_rows(table, is_invalid, "azimuth", f"not an azimuth in {unit}", remedy)
    if unit != "radians" and azimuths.count() >= 20 and azimuths.abs().max() < 6.3:
        cause = f"no azimuth exceeds 6.3, so they are not in {unit}"
        errors.add_rows(table, azimuths.notna(), "azimuth", cause, "Set `azimuth_unit: radians`.")
    remedy = "Correct it, or list it under `missing`."
    errors.add_rows(table, table["distance"] < 0, "distance", "a distance cannot be negative", remedy)
    angles = (2 * np.pi / full_circle * azimuths).mask(table["distance"] == 0, 0)
    offsets = {"x": table["distance"] * np.sin(angles), "y": table["distance"] * np.cos(angles)}
    return table.assign(
        **{axis: values.fillna(table.get(axis, np.nan)).round(9) for axis, values in offsets.items()}
    )


def _validate_increments(rows: pd.DataFrame, settings: InputSettings, errors: ErrorCollector) -> None:
    increments = rows["increment"]
    remedy = "Correct it, or list it under `missing`."
    errors.add_rows(rows, increments < -0.1 * rows["dbh"], "increment", "far below 0", remedy)
    is_remeasured = rows.groupby(STEM_KEYS)["time"].transform("nunique") > 1
    cause = "`increment_years` takes one census, but this stem has several"
    errors.add_rows(rows, is_remeasured, "tree", cause, "Select one with `where`, or remove the setting.")
    if settings.trust_units:
        return
    if (is_excessive := increments >= rows["dbh"]).sum() > 0.05 * increments.count():
        remedy = f"Give increments in `dbh_unit` ({settings.dbh_unit}). {UNIT_OVERRIDE_HINT}"
        errors.add_rows(rows, is_excessive, "increment", "the increment exceeds the diameter", remedy)
    for file, header in _list_matching_headers(rows, "increment", _RADIAL_HEADER):
        errors.add(
            f"{file}, column '{header}': the header says radial growth, but `increment` is diameter growth. "
            f"Map a column with twice its values. {UNIT_OVERRIDE_HINT}"
        )


def prepend_core_measurements(
    rows: pd.DataFrame, settings: InputSettings, errors: ErrorCollector
) -> pd.DataFrame:
    """Add each living stem's size `increment_years` earlier, and `is_uncored`.

    A stem without an increment was a neighbor too, and takes the median of its species, else of all stems.
    """
    _validate_increments(rows, settings, errors)
    increments = rows["increment"]
    rows = rows.assign(is_uncored=increments.isna())
    increments = increments.fillna(increments.groupby(rows["species"]).transform("median"))
    sizes = rows["dbh"] - increments.fillna(rows["increment"].median())
    earlier = rows.assign(
        dbh=sizes,
        dbh_cm=(sizes * CM_PER_UNIT[settings.dbh_unit]).round(9),
        time=rows["time"] - settings.increment_years,
    )
    return pd.concat([earlier[rows["alive"] & (sizes > 0)], rows], ignore_index=True)


def number_repeated_tags(rows: pd.DataFrame) -> pd.DataFrame:
    """Give the stems of a tag that repeats within a census their size rank as `stem`, and `is_ambiguous`."""
    sorted_rows = rows.sort_values(["alive", "dbh_cm"], ascending=False)
    ranks = sorted_rows.groupby([*STEM_KEYS, "time"]).cumcount().reindex(rows.index).fillna(0).astype(int)
    is_ambiguous = ranks.groupby([rows[key] for key in STEM_KEYS]).transform("max") > 0
    stems = rows["stem"].mask(is_ambiguous, rows["stem"] + "#" + (ranks + 1).astype("str"))
    return rows.assign(stem=stems, is_ambiguous=is_ambiguous)
