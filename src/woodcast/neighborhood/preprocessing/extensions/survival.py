"""Each stem's census intervals, with whether it died in them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from woodcast.exceptions import InputError
from woodcast.io.text import normalize_name
from woodcast.io.writers import write_table
from woodcast.messages import format_truncated_list
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.input_config import normalize_codes
from woodcast.neighborhood.preprocessing.censuses.coverage import validate_neighbor_window
from woodcast.neighborhood.preprocessing.columns import (
    COVARIATE_PREFIX,
    format_stem_ids,
    list_covariates,
    select_first_reason,
)
from woodcast.neighborhood.preprocessing.neighborhoods import POOLED_CLASS
from woodcast.neighborhood.preprocessing.serialization import write_stem_table
from woodcast.neighborhood.preprocessing.splits import assign_splits
from woodcast.validation.context import ValidationContext
from woodcast.validation.summary import ValidationSummary

_LABEL = "survival intervals"
# An absent stem counts as dead only if the next census measured a stem within this distance.
MAX_REVISIT_DISTANCE_M = 15


@dataclass(frozen=True)
class SurvivalData:
    """intervals: a row per stem and census interval, with `start`, `years`, `died`, `test_set` and `group`,
    which is the species or POOLED_CLASS.
    """

    intervals: pd.DataFrame
    excluded: pd.DataFrame
    summary: ValidationSummary

    def save(self, paths: Mapping[str, str]) -> None:
        """Write each field to the path of its name."""
        write_stem_table(self.intervals, paths["intervals"])
        write_table(self.excluded, paths["excluded"])
        self.summary.save(paths["summary"])


def _match_status(records: pd.DataFrame, codes: list[str]) -> pd.Series:
    names = normalize_codes(codes)
    statuses = [status for status in records["status"].unique() if normalize_name(status) in names]
    return records["status"].isin(statuses) & ~records["alive"]


def _find_next_records(starts: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    """Return `time` and `dbh_cm` of the stem's first record after each start's census, or NaN."""
    matches = pd.merge_asof(
        starts[["stem_code", "census_end"]].reset_index().sort_values("census_end"),
        records[["stem_code", "time", "dbh_cm"]].dropna(subset="time").sort_values("time"),
        left_on="census_end",
        right_on="time",
        by="stem_code",
        direction="forward",
        allow_exact_matches=False,
    )
    return matches.set_index("index").reindex(starts.index)


def _locate_next_census(starts: pd.DataFrame, live: pd.DataFrame) -> pd.DataFrame:
    """Return the `distance` to the nearest stem that the next census measured, and that stem's `time`."""
    visits = pd.DataFrame(np.nan, starts.index, ["distance", "time"])
    censuses = dict(iter(live.dropna(subset="x").groupby(["plot_code", "census"])))
    for (plot, census), rows in starts.dropna(subset="x").groupby(["plot_code", "census"]):
        if (later := censuses.get((plot, census + 1))) is not None:
            distances, nearest = cKDTree(later[["x", "y"]]).query(rows[["x", "y"]])
            visits.loc[rows.index] = np.column_stack([distances, later["time"].to_numpy()[nearest]])
    return visits


def _determine_outcomes(records: pd.DataFrame, settings: NeighborhoodSettings) -> pd.DataFrame:
    """Return each live measurement before its plot's last census, with its outcome.

    `years` is NaN for a censored interval.
    """
    live = records.dropna(subset="census")
    live = live.assign(census_end=live.groupby(["stem_code", "census"])["time"].transform("max"))
    starts = live[live["census"] < live.groupby("plot_code")["census"].transform("max")]
    starts = starts.drop_duplicates(["stem_code", "census"])
    visits, next_live = (
        _locate_next_census(starts, live),
        _find_next_records(starts, records[records["alive"]]),
    )
    is_last = next_live["time"].isna()

    def find_event_times(codes: list[str]) -> pd.Series:
        """An undated record belongs to the census after the stem's last live one."""
        events = records[_match_status(records, codes)]
        is_undated = is_last & starts["stem_code"].isin(events["stem_code"][events["time"].isna()])
        return np.fmin(_find_next_records(starts, events)["time"], visits["time"].where(is_undated))

    death, harvest = find_event_times(settings.dead), find_event_times(settings.harvested)
    is_harvested = harvest.notna() & ~(np.fmin(death, next_live["time"]) < harvest)
    has_resprouted = (death < next_live["time"]) & (next_live["dbh_cm"] < starts["dbh_cm"])
    died = death.notna() & (is_last | has_resprouted) & ~is_harvested
    if settings.survival.absent == "dead":
        is_absent = _find_next_records(starts, records)["time"].isna() & ~is_harvested
        is_absent &= ~starts["stem_code"].isin(
            records["stem_code"][records["alive"] & records["time"].isna()]
        )
        died |= is_absent & (visits["distance"] <= MAX_REVISIT_DISTANCE_M)
    # A death that is dated before the next census had as long to occur as its neighbors' survival.
    end = np.fmax(death, visits["time"]).where(died, next_live["time"]).mask(is_harvested)
    years = end - starts["time"]
    return starts.assign(died=died, is_harvested=is_harvested, years=years.where(years > 0))


def _select_usable_intervals(
    starts: pd.DataFrame, settings: NeighborhoodSettings, context: ValidationContext
) -> pd.DataFrame:
    radius, min_deaths = settings.radius, settings.survival.min_deaths
    conditions = {
        "no species": starts["species"].isna(),
        "no coordinates": starts["edge_m"].isna(),
        "several stems share the tag": starts["is_ambiguous"],
        **{f"no {name}": starts[COVARIATE_PREFIX + name].isna() for name in list_covariates(starts)},
        f"within {radius:g} m of the edge": np.fmin(starts["edge_m"], starts["census_edge_m"]) < radius,
        "censored: harvested": starts["is_harvested"],
        "censored: not recorded as alive or dead afterwards": starts["years"].isna(),
    }
    reasons = select_first_reason(starts.index, conditions)
    outcomes = pd.DataFrame({"died": starts["died"], "survived": ~starts["died"]})[reasons.isna()]
    is_common = outcomes.groupby(starts["species"], observed=True).transform("sum").min(axis=1) >= min_deaths
    groups = starts["species"].astype("str").where(is_common, POOLED_CLASS)
    if outcomes[~is_common].sum().min() < min_deaths:
        reasons[is_common.index[~is_common]] = f"the rare species have under {min_deaths} deaths or survivals"
    if reasons.notna().all():
        raise InputError(
            f"Survival needs {min_deaths} deaths and {min_deaths} survivals at least {radius:g} m inside the "
            f"plot, and has {outcomes['died'].sum():,} and {outcomes['survived'].sum():,}. Check `dead`, "
            "lower `survival: {min_deaths: ...}`, or remove `dead`."
        )
    years = (starts["time"] // 1).astype(int).astype("str")
    starts = starts.assign(group=groups, id=format_stem_ids(starts) + " from " + years)
    context.row_counts[_LABEL] = len(starts)
    return context.exclusions.drop_rows(_LABEL, starts, reasons.notna(), reasons, "id")


def _generate_notes(
    records: pd.DataFrame, intervals: pd.DataFrame, settings: NeighborhoodSettings
) -> Iterator[str]:
    yield (
        f"Survival uses {len(intervals):,} census intervals of {intervals['stem_code'].nunique():,} stems, "
        f"with {intervals['died'].sum():,} deaths."
    )
    is_unknown = ~records["alive"] & ~_match_status(records, [*settings.dead, *settings.harvested])
    if len(codes := records["status"][is_unknown].unique()):
        listed_codes = format_truncated_list(f"'{code}'" for code in sorted(codes))
        yield f"For survival, these status codes are neither alive, dead nor harvested: {listed_codes}."
    if len(pooled := intervals["species"][intervals["group"] == POOLED_CLASS].unique()):
        yield (
            f"These species have under {settings.survival.min_deaths} deaths or survivals, and their "
            f"survival is modelled together as {POOLED_CLASS}: {format_truncated_list(pooled, 100)}."
        )


def build_survival_data(records: pd.DataFrame, settings: NeighborhoodSettings, seed: int) -> SurvivalData:
    """Find the intervals in a census' `records`. All intervals of a tree are in one test set."""
    if settings.dead and not _match_status(records, settings.dead).any():
        codes = format_truncated_list(f"'{code}'" for code in records["status"][~records["alive"]].unique())
        raise InputError(
            f"dead: no row of trees has the status {' or '.join(map(repr, settings.dead))}. The codes that "
            f"are not alive are: {codes or 'none'}. List those of dead stems, or, if the files hold living "
            "stems only, set `survival: {absent: dead}` instead."
        )
    context = ValidationContext()
    intervals = _select_usable_intervals(_determine_outcomes(records, settings), settings, context)
    live = records.dropna(subset="census")
    live = live.assign(is_start=live.index.isin(intervals.index))
    validate_neighbor_window(live, settings.radius, settings.census, context.errors)
    context.errors.raise_if_any()
    context.notes += _generate_notes(records, intervals, settings)
    unused_columns = ["_file", "_row", "id", "status", "alive", "is_ambiguous", "is_harvested", "census_end"]
    intervals = intervals.drop(columns=unused_columns).rename(columns={"time": "start"}).assign(focal=True)
    intervals = assign_splits(intervals.reset_index(drop=True), settings, seed)
    return SurvivalData(intervals, context.exclusions.to_frame(), context.summarize())
