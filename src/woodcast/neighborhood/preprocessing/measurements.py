"""From census rows to a table of stems and a table of their live measurements."""

import numpy as np
import pandas as pd

from woodcast.messages import format_truncated_list
from woodcast.neighborhood.preprocessing.censuses.numbering import number_censuses
from woodcast.neighborhood.preprocessing.columns import (
    STEM_KEYS,
    list_covariate_columns,
    select_first_reason,
)
from woodcast.neighborhood.preprocessing.reader import ForestReader
from woodcast.neighborhood.preprocessing.stems import assign_stem_codes
from woodcast.validation.names import format_name_hints, match_names, unify_spellings


def join_stem_map(reader: ForestReader, rows: pd.DataFrame, stem_map: pd.DataFrame) -> pd.DataFrame:
    """Add the stem map's columns and `map_row` to the census rows. Species come from the table of sizes."""
    keys = [key for key in STEM_KEYS if key in rows and key in stem_map]
    if "plot" in keys:
        census_plots = rows["plot"].dropna().unique()
        stem_map["plot"] = match_names(stem_map["plot"], census_plots).fillna(stem_map["plot"])
    is_duplicate = stem_map.duplicated(keys, keep=False) & stem_map["tree"].notna()
    remedy = "Give each stem one row. If identifiers repeat, give both tables `plot` or `stem`."
    reader.errors.add_rows(stem_map, is_duplicate, "tree", "this stem is mapped more than once", remedy)
    if "species" not in rows and "species" not in stem_map:
        reader.errors.add(
            "Neither trees nor stem_map has a column 'species'. Name it with `columns: {species: ...}`."
        )
        reader.errors.raise_if_any()

    unique_stems = stem_map.dropna(subset="tree").drop_duplicates(keys).rename_axis("map_row").reset_index()
    matches = rows[keys].merge(unique_stems, on=keys, how="left").set_axis(rows.index)
    is_unmapped = matches["map_row"].isna()
    if is_unmapped.mean() > 0.5:
        hints = format_name_hints(
            rows["tree"][is_unmapped].dropna().head(3), stem_map["tree"].dropna()[:5000]
        )
        reader.errors.add(
            f"{stem_map['_file'].iloc[0]} lacks most stems of {rows['_file'].iloc[0]}, such as "
            f"{format_truncated_list(name + hint for name, hint in hints.items())}. Spell "
            f"{', '.join(keys)} the same in both."
        )
    if "species" in rows and "species" in stem_map and reader.settings.census.sizes == "start":
        matches["species"] = rows["species"].fillna(matches["species"])
    joined_columns = {"plot", "species", "x", "y", "split", *list_covariate_columns(stem_map)}
    for name in stem_map:
        if name in joined_columns:
            rows[name] = matches[name].fillna(rows[name]) if name in rows else matches[name]
    return rows.assign(map_row=matches["map_row"], species=unify_spellings(rows["species"]))


def build_stem_table(reader: ForestReader, rows: pd.DataFrame) -> pd.DataFrame:
    """Return a row per stem, with its latest species and position. Adds `stem_code` to `rows` in place."""
    sorted_rows = rows.sort_values(["time", "alive", "dbh_cm"], na_position="first")
    sorted_rows.loc[sorted_rows[["x", "y"]].isna().any(axis=1), ["x", "y"]] = np.nan
    by_stem = sorted_rows.groupby(STEM_KEYS)
    initial_columns = [*list_covariate_columns(rows), *{"split"} & set(rows)]
    stems = by_stem[["species", "x", "y"]].last().join(by_stem[initial_columns].first())
    changes = {
        "species": by_stem["species"].nunique() > 1,
        "position by over 1 m": np.hypot(*(by_stem[axis].max() - by_stem[axis].min() for axis in "xy")) > 1,
    }
    reader.notes += [
        f"{has_changed.sum():,} stems changed {attribute} between censuses; the latest is used."
        for attribute, has_changed in changes.items()
        if has_changed.any()
    ]
    stems = assign_stem_codes(stems.reset_index())
    stem_codes = rows[STEM_KEYS].merge(stems, on=STEM_KEYS, how="left")["stem_code"]
    rows["stem_code"] = stem_codes.fillna(-1).to_numpy(np.int64)
    return stems


def select_live_measurements(reader: ForestReader, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the usable measurements, sorted by stem and time, with their `census`.

    Adds `exclusion_reason` to `rows` in place.
    """
    conditions = {
        "no tree identifier": rows["tree"].isna(),
        "no plot on record": rows["stem_code"] < 0,
        "not recorded as alive": ~rows["alive"],
        "no diameter": ~(rows["dbh_cm"] > 0),
        "no date": rows["time"].isna(),
    }
    rows["exclusion_reason"] = select_first_reason(rows.index, conditions)
    live = rows[rows["exclusion_reason"].isna()]
    is_duplicate = live.filter(["stem_code", "time", "dbh_cm", "x", "y", "species", "hom"]).duplicated()
    rows.loc[live.index[is_duplicate], "exclusion_reason"] = "repeats an earlier row"
    live = live[~is_duplicate]
    reader.errors.add_rows(
        live,
        live.duplicated(["stem_code", "time"], keep=False),
        "tree",
        "this stem has different measurements for one date",
        "If the rows are stems of one tree, or trees of different plots, name the column that tells them "
        "apart, as in `columns: {stem: ...}` or `columns: {plot: ...}`. If no column tells a tree's stems "
        "apart, set `census: {repeated_tags: neighbors}`. Otherwise keep one row.",
    )
    if live.empty:
        reason_counts = rows["exclusion_reason"].value_counts()
        reasons = format_truncated_list(
            f"{count:,} rows: {reason}" for reason, count in reason_counts.items()
        )
        reader.errors.add(
            f"{rows['_file'].iloc[0]} has no usable measurement ({reasons}). Check `columns` and `alive`."
        )
        reader.errors.raise_if_any()
    live = live.sort_values(["stem_code", "time"])
    return live.assign(census=number_censuses(live))
