"""The role of each input row, and the notes that describe a validated forest."""

import pandas as pd

from woodcast.messages import format_truncated_list
from woodcast.neighborhood.preprocessing.columns import format_stem_ids
from woodcast.neighborhood.preprocessing.reader import ForestReader
from woodcast.validation.summary import LEFT_OUT

NEIGHBOR_ONLY = "neighbor only"
_MAX_NAMED_SPECIES = 100


def _record_tree_rows(
    reader: ForestReader, rows: pd.DataFrame, stems: pd.DataFrame, neighbors: pd.DataFrame
) -> None:
    """A row of a wide table holds several measurements, and has the role of the one that is used most."""
    is_measurement = rows["exclusion_reason"].isna()
    is_neighbor = is_measurement & rows["stem_code"].isin(neighbors["stem_code"][neighbors["eligible"]])
    is_too_small = is_measurement & ~is_neighbor & rows["stem_code"].isin(neighbors["stem_code"])
    reasons = rows["exclusion_reason"].fillna(rows["stem_code"].map(stems["reason"])).astype("str")
    rows = rows[["_file", "_row"]].assign(
        id=format_stem_ids(rows),
        reason=reasons.mask(is_too_small, "under the neighbors' minimum DBH, and " + reasons),
        is_measurement=is_measurement,
        is_neighbor=is_neighbor,
    )
    rows = rows.sort_values("is_measurement", ascending=False, kind="stable")
    rows = rows.drop_duplicates(["_file", "_row"]).dropna(subset="reason")
    for role, mask in {NEIGHBOR_ONLY: rows["is_neighbor"], LEFT_OUT: ~rows["is_neighbor"]}.items():
        reader.exclusions.drop_rows("trees", rows, mask, rows["reason"], "id", role)


def record_excluded_rows(
    reader: ForestReader, tables: dict[str, pd.DataFrame], stems: pd.DataFrame, neighbors: pd.DataFrame
) -> None:
    """Record each row that is not a measurement of a focal tree, and each unused row of the other tables."""
    drop_rows, rows = reader.exclusions.drop_rows, tables["trees"]
    _record_tree_rows(reader, rows, stems, neighbors)
    if (stem_map := tables.get("stem_map")) is not None:
        is_unused = ~stem_map.index.isin(rows["map_row"])
        drop_rows("stem_map", stem_map.assign(id=format_stem_ids(stem_map)), is_unused, "in no census", "id")
    for label in {"plots", "outline"} & set(tables):
        table = tables[label].assign(plot=tables[label].get("plot", stems["plot"].iloc[0]))
        if label == "outline":
            table = drop_rows(label, table, table["x"].isna(), "no corner", "plot")
        drop_rows(label, table, ~table["plot"].isin(stems["plot"]), "no plot with stems", "plot")


def add_census_notes(reader: ForestReader, stems: pd.DataFrame, neighbors: pd.DataFrame) -> None:
    focal = stems[stems["reason"].isna()]
    reader.notes.insert(
        0,
        f"{len(focal):,} of {len(stems):,} stems are focal trees, of {focal['species'].nunique()} species; "
        f"{(focal['growth_mm'] < 0).sum():,} of them shrank.",
    )
    if unmodelled := [name for name, count in focal["species"].value_counts(sort=False).items() if not count]:
        reader.notes.append(
            f"These species have under {reader.settings.census.min_focal_trees} focal trees, so their growth "
            f"is not modelled: {format_truncated_list(unmodelled, _MAX_NAMED_SPECIES)}."
        )
    positions = neighbors.drop_duplicates("tree_code")
    if coincident_count := positions.duplicated(["plot_code", "x", "y"], keep=False).sum():
        min_distance = reader.settings.census.min_distance_m
        rule = (
            f"count as neighbors at {min_distance:g} m" if min_distance else "are not each other's neighbors"
        )
        reader.notes.append(
            f"{coincident_count:,} stems share their coordinates with another, and {rule}. If they are stems "
            "of one tree, map `tree` and `stem` to separate columns, and they will not count."
        )
