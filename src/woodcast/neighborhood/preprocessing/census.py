"""From a forest's tables to its interior trees and their possible neighbors, with every excluded row."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from woodcast.io.writers import write_table
from woodcast.messages import format_truncated_list
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.preprocessing import layouts
from woodcast.neighborhood.preprocessing.censuses import coverage
from woodcast.neighborhood.preprocessing.censuses.accounting import add_census_notes, record_excluded_rows
from woodcast.neighborhood.preprocessing.censuses.consistency import validate_remeasurements
from woodcast.neighborhood.preprocessing.columns import (
    AREA_COLUMNS,
    CANDIDATE_PREFIX,
    COVARIATE_PREFIX,
    DEFAULT_PLOT,
    list_covariate_columns,
)
from woodcast.neighborhood.preprocessing.focal_trees import classify_stems
from woodcast.neighborhood.preprocessing.growth_intervals import compute_growth_intervals
from woodcast.neighborhood.preprocessing.measurements import (
    build_stem_table,
    join_stem_map,
    select_live_measurements,
)
from woodcast.neighborhood.preprocessing.neighbor_search import validate_pair_count
from woodcast.neighborhood.preprocessing.outlines import (
    Outlines,
    create_default_outline,
    read_outlines,
    write_outlines,
)
from woodcast.neighborhood.preprocessing.reader import ForestReader
from woodcast.neighborhood.preprocessing.serialization import read_stem_table, write_stem_table
from woodcast.neighborhood.preprocessing.splits import select_focal_trees
from woodcast.neighborhood.preprocessing.stems import join_plot_data
from woodcast.validation.summary import ValidationSummary
from woodcast.validation.tables import TableSource

_STEM_COLUMNS = ["plot", "species", "x", "y", "stem_code", "tree_code", "plot_code"]
_GROWTH_COLUMNS = ["dbh_cm", "first_dbh_cm", "start", "years", "growth_mm"]


@dataclass(frozen=True)
class CensusSources:
    """A forest's input tables, named as the study's settings."""

    trees: TableSource
    stem_map: TableSource | None
    plots: TableSource | None
    outline: TableSource | None


@dataclass(frozen=True)
class Census:
    """A validated forest, in cm, m and years.

    trees: the interior stems with a growth interval. `focal` is false for gross errors and rare species.
    neighbors: every measurement that can represent a neighbor.
    records: every stem's rows, dead or alive, sorted by stem and time. Only usable live measurements have a
        `census`, a `dbh_cm` and a `census_edge_m`.
    """

    trees: pd.DataFrame
    neighbors: pd.DataFrame
    records: pd.DataFrame
    outlines: Outlines
    excluded: pd.DataFrame
    summary: ValidationSummary

    @property
    def focal_trees(self) -> pd.DataFrame:
        return select_focal_trees(self.trees)

    def save(self, paths: Mapping[str, str]) -> None:
        """Write each field to the path of its name."""
        write_stem_table(self.trees, paths["trees"])
        write_stem_table(self.neighbors, paths["neighbors"])
        write_stem_table(self.records, paths["records"])
        write_outlines(self.outlines, paths["outlines"])
        write_table(self.excluded, paths["excluded"])
        self.summary.save(paths["summary"])

    @classmethod
    def load(cls, paths: Mapping[str, str]) -> Self:
        return cls(
            read_stem_table(paths["trees"]),
            read_stem_table(paths["neighbors"]),
            read_stem_table(paths["records"]),
            read_outlines(paths["outlines"]),
            pd.read_parquet(paths["excluded"]),
            ValidationSummary.load(paths["summary"]),
        )


def _read_census_table(reader: ForestReader, sources: CensusSources, label: str) -> pd.DataFrame:
    source, optional = getattr(sources, label), ["plot", "stem", "split", "species"]
    match label:
        case "trees":
            censuses = reader.settings.censuses
            required = ["tree", *(["species", "x", "y"] if sources.stem_map is None else [])]
            required += [] if censuses else ["dbh"]
            required += ["increment"] if reader.settings.increment_years else []
            optional += ["x", "y", "status", "hom", *([] if censuses else ["date", "year"])]
            return reader.read_stems(source, label, required, optional, censuses)
        case "stem_map":
            required = ["tree", "x", "y", *(["dbh"] if reader.settings.census.sizes == "stem_map" else [])]
            return reader.read_stems(source, label, required, [*optional, "dbh", "competes"])
        case "plots":
            return reader.read_plots(source, label)
        case _:
            return reader.read_corners(source, label)


def _read_census_tables(reader: ForestReader, sources: CensusSources) -> dict[str, pd.DataFrame]:
    """Attempt every table before raising, so that one run reports the errors of all."""
    labels = [label for label, source in vars(sources).items() if source is not None]
    tables = {}
    for label in labels:
        with reader.errors.collect():
            tables[label] = _read_census_table(reader, sources, label)
    if "trees" in tables:
        tables["trees"]["time"] = reader.parse_times(tables["trees"])
    if len(tables) < len(labels):
        reader.errors.raise_if_any()
    return tables


def _build_neighbor_table(
    stems: pd.DataFrame, live: pd.DataFrame, size_map: pd.DataFrame | None, min_dbh_cm: float
) -> pd.DataFrame:
    """Take the sizes from `size_map` (the stem map) if it is given, else from the live measurements."""
    mapped = stems.dropna(subset=["x", "y", "species"])
    if size_map is None:
        neighbors = mapped[[*_STEM_COLUMNS, "died"]].merge(
            live[["stem_code", "time", "dbh_cm"]], on="stem_code"
        )
        return neighbors.assign(eligible=neighbors["dbh_cm"] >= min_dbh_cm, competes=True)
    mapped = mapped[mapped["dbh_cm"] > 0]
    flags = size_map.get("competes", pd.Series(True, size_map.index)).fillna(True)
    competes = mapped["map_row"].map(flags).astype(bool) & (mapped["dbh_cm"] >= min_dbh_cm)
    neighbors = mapped[[*_STEM_COLUMNS, "dbh_cm"]]
    return neighbors.assign(died=np.nan, time=np.nan, eligible=True, competes=competes).reset_index(drop=True)


def _build_record_table(rows: pd.DataFrame, live: pd.DataFrame, stems: pd.DataFrame) -> pd.DataFrame:
    """A row with neither a status nor a DBH, such as an empty cell of a wide table, records nothing."""
    records = rows.reindex(columns=["_file", "_row", "stem_code", "time", "alive", "status"])
    records = records.assign(
        status=records["status"].astype("str").fillna(""), is_ambiguous=rows.get("is_ambiguous", False)
    )
    records = records[(records["status"] != "") | (rows["dbh_cm"] > 0) | ~rows["alive"]]
    records = records.join(live[["census", "dbh_cm", "census_edge_m"]])
    stem_columns = ["tree", "stem", *_STEM_COLUMNS, "edge_m", *AREA_COLUMNS, *list_covariate_columns(stems)]
    records = records.merge(stems.filter([*stem_columns, "split"]), on="stem_code")
    return records.astype({"census": float}).sort_values(["stem_code", "time"], ignore_index=True)


def _prepare_rows(reader: ForestReader, tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Return a row per stem and census, with its plot, stem, species and position."""
    rows, settings = tables["trees"], reader.settings
    if "stem_map" in tables:
        rows = join_stem_map(reader, rows, tables["stem_map"])
    rows = rows.assign(plot=rows.get("plot", DEFAULT_PLOT), stem=rows.get("stem", ""))
    rows = rows.assign(**{name: np.nan for name in ("x", "y", "dbh_cm") if name not in rows})
    reader.match_plot_names(tables, rows)
    if settings.census.repeated_tags == "neighbors":
        rows = layouts.number_repeated_tags(rows)
    if settings.increment_years:
        rows = layouts.prepend_core_measurements(rows, settings, reader.errors)
    return rows


def read_measurements(
    reader: ForestReader, sources: CensusSources
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame, pd.DataFrame]:
    """Return the input tables by setting name, a table of the stems, and their live measurements."""
    tables = _read_census_tables(reader, sources)
    tables["trees"] = rows = _prepare_rows(reader, tables)
    stems = build_stem_table(reader, rows)
    return tables, stems, select_live_measurements(reader, rows)


def _restrict_to_surveyed_areas(
    reader: ForestReader, stems: pd.DataFrame, live: pd.DataFrame, dead: pd.DataFrame
) -> pd.DataFrame:
    """Add `census_edge_m`: the distance to the area that the interval's first census omits.

    Where that is below the radius, the interval starts in the first census that covers the neighborhood, if
    the stem has a usable interval from then on.
    """
    settings = reader.settings
    is_partial = np.isfinite(live["census_edge_m"])
    if not is_partial.any():
        return stems.assign(census_edge_m=np.inf)
    is_covered = (live["census_edge_m"] >= settings.radius).groupby(live["stem_code"]).cummax()
    is_postponed = live["stem_code"].isin(live["stem_code"][~is_covered])
    if len(remaining := live[is_postponed & is_covered]):
        intervals = compute_growth_intervals(remaining, dead, settings.census)
        intervals = intervals[intervals["no_interval"].isna()]
        stems = stems.copy()
        stems.loc[intervals.index, intervals.columns] = intervals
    partial = live[is_partial].groupby(["plot", "census"])["time"].median() // 1
    years = format_truncated_list(f"{year:.0f}" for year in np.unique(partial))
    reader.notes.append(
        f"In {partial.index.get_level_values('plot').nunique()} of {stems['plot'].nunique()} plots, a census "
        f"covers only part of the area ({years}). No growth interval starts there within {settings.radius:g} "
        "m of the rest. If the rest was surveyed and had no stems, set `census: {surveyed_area: plot}`."
    )
    starts = live[live["time"] == live["stem_code"].map(stems["start"])]
    return stems.assign(census_edge_m=starts.groupby("stem_code")["census_edge_m"].min())


def _add_skipped_stems(reader: ForestReader, stems: pd.DataFrame, live: pd.DataFrame) -> pd.DataFrame:
    """Return the sizes of `live`, and an interpolated size wherever a census skipped a living stem."""
    skipped = coverage.interpolate_skipped_stems(live, stems, reader.settings.census.max_loss)
    if skipped.empty:
        return live
    reader.notes.append(
        f"{skipped['stem_code'].nunique():,} stems lack a live measurement in one census and are alive in a "
        "later one. As neighbors they have an interpolated DBH in between."
    )
    return pd.concat([live[skipped.columns], skipped]).sort_values(["stem_code", "time"])


def build_census(sources: CensusSources, settings: NeighborhoodSettings) -> Census:
    """Validate and join a forest's tables. The InputError lists all errors that are detectable together."""
    reader = ForestReader(settings=settings)
    tables, stems, live = read_measurements(reader, sources)
    rows = tables["trees"]
    dead = rows.reindex(columns=["stem_code", "time", "status"])[~rows["alive"]].dropna()
    dead = dead.astype({"status": "str"})
    if not settings.increment_years:
        validate_remeasurements(
            live[~live["is_ambiguous"]] if "is_ambiguous" in live else live, settings, reader.errors
        )
    stems = stems.join(compute_growth_intervals(live, dead, settings.census))
    size_map = tables["stem_map"] if settings.census.sizes == "stem_map" else None
    if size_map is not None:
        stems["map_row"] = rows.groupby("stem_code")["map_row"].first()
        stems["dbh_cm"] = stems["map_row"].map(size_map["dbh_cm"])
    stems, outlines = join_plot_data(reader, stems, live, tables, create_default_outline(settings))
    is_complete = size_map is not None or settings.census.surveyed_area == "plot"
    live["census_edge_m"] = np.inf if is_complete else coverage.compute_census_edge_distances(live, stems)
    records = _build_record_table(rows, live, stems)
    stems = _restrict_to_surveyed_areas(reader, stems, live, dead)
    stems = classify_stems(stems, settings.radius, settings.census.min_focal_trees)
    if size_map is None:
        own_stems = stems.iloc[live["stem_code"]].set_axis(live.index)
        is_start = own_stems["reason"].isna() & (own_stems["start"] == live["time"])
        positioned = live.assign(x=own_stems["x"], y=own_stems["y"], is_start=is_start)
        coverage.validate_neighbor_window(positioned, settings.radius, settings.census, reader.errors)
        reader.errors.raise_if_any()
        live = _add_skipped_stems(reader, stems, live)

    neighbors = _build_neighbor_table(stems, live, size_map, settings.census.min_neighbor_dbh_cm)
    user_columns = [
        name for name in stems if name == "split" or name.startswith((COVARIATE_PREFIX, CANDIDATE_PREFIX))
    ]
    columns = ["tree", "stem", *_STEM_COLUMNS, "edge_m", *_GROWTH_COLUMNS, *user_columns, "focal"]
    trees = stems.assign(focal=stems["reason"].isna()).loc[stems["interior"], columns].reset_index(drop=True)
    validate_pair_count(select_focal_trees(trees), neighbors, settings.radius)
    add_census_notes(reader, stems, neighbors)
    record_excluded_rows(reader, tables, stems, neighbors)
    # A table with substitute columns is read twice, and `where` lists its rows each time.
    excluded = reader.exclusions.to_frame().drop_duplicates(ignore_index=True)
    return Census(trees, neighbors, records, outlines, excluded, reader.summarize())
