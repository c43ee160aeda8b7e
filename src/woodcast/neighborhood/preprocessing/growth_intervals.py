"""Each stem's growth interval, and the reasons for which it gives no usable growth rate."""

import pandas as pd

from woodcast.neighborhood.input_config import CensusSettings
from woodcast.neighborhood.preprocessing.columns import format_years, select_first_reason

# Heights of measurement within this fraction are one point: 1.30 and 1.35 m, in any unit.
_HOM_TOLERANCE = 0.04
_NOT_FOUND_PATTERN = r"m|miss(ing|ed)|not.?(found|measured)|nf"


def _find_preceding_deaths(live: pd.DataFrame, dead: pd.DataFrame) -> pd.Series:
    """Return, for each live measurement, the time of the stem's latest earlier record as not alive."""
    matches = pd.merge_asof(
        live[["stem_code", "time"]].reset_index().sort_values("time"),
        dead[["stem_code", "time"]].assign(death=dead["time"]).sort_values("time"),
        on="time",
        by="stem_code",
        allow_exact_matches=False,
    )
    return matches.set_index("index")["death"].reindex(live.index)


def compute_growth_intervals(
    live: pd.DataFrame, dead: pd.DataFrame, settings: CensusSettings
) -> pd.DataFrame:
    """Return a row for each stem with a live measurement, indexed by `stem_code`.

    `live` holds the live measurements, sorted by stem and time, and `dead` the dated records that are not
    alive. A segment is a stem's consecutive measurements at one height; the interval is the longest segment.
    The columns `no_interval` and `gross_error` hold a reason for exclusion, or NaN.
    """
    stem_codes = live["stem_code"]
    starts_segment = stem_codes != stem_codes.shift()
    if "hom" in live:
        heights = live["hom"].groupby(stem_codes).ffill()
        starts_segment |= (heights - heights.shift()).abs() > _HOM_TOLERANCE * heights.shift().abs()

    # A stem that is smaller after a record of its death has resprouted. A missing one did not die.
    is_missing = dead["status"].str.fullmatch(_NOT_FOUND_PATTERN, case=False)
    follows_death = _find_preceding_deaths(live, dead[~is_missing]) > live["time"].shift()
    dbh_ratios = live["dbh_cm"] / live["dbh_cm"].shift()
    measurements = live.assign(
        exceeds_max_loss=~starts_segment & (dbh_ratios < 1 - settings.max_loss - 1e-9),
        resprouted=~starts_segment & follows_death & (dbh_ratios < 1),
    )
    segments = measurements.groupby(starts_segment.cumsum().to_numpy()).agg(
        stem_code=("stem_code", "first"),
        start=("time", "first"),
        end=("time", "last"),
        dbh_cm=("dbh_cm", "first"),
        last_dbh_cm=("dbh_cm", "last"),
        exceeds_max_loss=("exceeds_max_loss", "any"),
        resprouted=("resprouted", "any"),
    )
    segments["years"] = segments["end"] - segments["start"]
    intervals = segments.loc[segments.groupby("stem_code")["years"].idxmax()].set_index("stem_code")
    years = intervals["years"]
    increment_mm = (10 * (intervals["last_dbh_cm"] - intervals["dbh_cm"])).round(8)
    intervals["growth_mm"] = growth = increment_mm / years.where(years > 0)
    intervals["first_dbh_cm"] = intervals["dbh_cm"]
    last_live_times = live.groupby("stem_code")["time"].max()
    final_deaths = dead[dead["time"] > dead["stem_code"].map(last_live_times)]
    intervals["died"] = final_deaths.groupby("stem_code")["time"].min()

    flags = live.reindex(columns=["is_ambiguous", "is_uncored"], fill_value=False).groupby(stem_codes).any()
    unusable_intervals = {
        "several stems share the tag": flags["is_ambiguous"],
        "no increment": flags["is_uncored"],
        "measured alive in one census only": stem_codes.value_counts().reindex(intervals.index) == 1,
        "the height of measurement changed": years == 0,
        f"the interval is under {format_years(settings.min_interval_years)}": years
        < settings.min_interval_years,
        "its DBH fell (`census.shrinking` is drop)": (growth < 0) & (settings.shrinking == "drop"),
    }
    gross_errors = {
        "resprouted after it was recorded as not alive": intervals["resprouted"],
        f"lost over {settings.max_loss:.0%} of its DBH (a resprout or an error)": intervals[
            "exceeds_max_loss"
        ],
        f"grew over {settings.max_growth_mm:g} mm a year": growth > settings.max_growth_mm,
        f"shrank over {settings.max_shrinkage_mm:g} mm a year": growth < -settings.max_shrinkage_mm,
    }
    intervals["no_interval"] = select_first_reason(intervals.index, unusable_intervals)
    intervals["gross_error"] = select_first_reason(intervals.index, gross_errors)
    return intervals.drop(columns=["exceeds_max_loss", "last_dbh_cm", "end"])
