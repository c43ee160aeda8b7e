"""Detection of censuses that contradict each other: swapped, copied, misaligned or in different units."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from woodcast.neighborhood.input_config import InputSettings
from woodcast.validation.errors import ErrorCollector

MIN_PAIRS = 20
_MAX_MOVE_M = 3.0
_SHIFT_WINDOW_ROWS, _MAX_SHIFT_ROWS = 30, 3
_MAX_UNRELATED_CORRELATION = 0.4
_TAG_REMEDY = "Check whether a column was sorted or shifted without the others, or tags were reassigned."


@dataclass(frozen=True)
class _Rule:
    """A contradiction between two censuses.

    is_violated: takes the result of `_summarize_pairs`, and returns a mask of its groups.
    flag: the boolean column of the pairs that marks the rows to list.
    cause: a format string, whose fields are the summary's columns.
    override: the setting that disables the rule.
    """

    is_violated: Callable[[pd.DataFrame], pd.Series]
    flag: str
    column: str
    cause: str
    remedy: str
    override: str


def _is_rescaled(summary: pd.DataFrame) -> pd.Series:
    """Fast growth also multiplies sizes, but by factors that differ among stems."""
    spread = summary["upper_ratio"] / summary["lower_ratio"]
    is_uniform = (spread < 1.2) | summary["is_growth_excessive"] | ((summary["ratio"] > 8) & (spread < 1.5))
    return (summary["ratio"] < 0.6) | ((summary["lower_ratio"] > 2.3) & is_uniform)


def _is_reversed(summary: pd.DataFrame) -> pd.Series:
    """Tape error shrinks at most half of the stems, so this is a sign test."""
    shrunk, grown = ((summary[name] * summary["count"]).round().astype(int) for name in ("shrank", "grew"))
    return (shrunk > 1.5 * grown) & (bdtrc(shrunk - 1, shrunk + grown, 0.5) < 1e-5)


# A group is reported under the first rule that it violates.
_RULES = [
    _Rule(
        _is_rescaled,
        "changed",
        "dbh",
        "the typical stem's DBH changes by a factor of {ratio:.3g}, so one census is likely in another unit, "
        "or is girth (a factor of 3.14)",
        "Convert it to a diameter in `dbh_unit`, or head its column `girth`.",
        "trust_units",
    ),
    _Rule(
        lambda summary: summary["moved"] > 0.25,
        "moved",
        "tree",
        f"{{moved:.0%}} of the tags move by over {_MAX_MOVE_M:g} m",
        f"{_TAG_REMEDY} Give x and y one unit and origin in all censuses.",
        "trust_censuses",
    ),
    _Rule(
        lambda summary: (summary["correlation"] < _MAX_UNRELATED_CORRELATION) & (summary["lost"] > 0.15),
        "lost",
        "tree",
        "the two sizes of a tag do not match (their correlation is {correlation:.2f})",
        _TAG_REMEDY,
        "trust_censuses",
    ),
    _Rule(
        _is_reversed,
        "shrank",
        "dbh",
        "{shrank:.0%} of the stems shrink and {grew:.0%} grow, so the censuses are likely swapped",
        "Correct their dates, or the order of `census_years` or `censuses`.",
        "trust_censuses",
    ),
    _Rule(
        lambda summary: summary["changed"] < 0.02,
        "unchanged",
        "dbh",
        "{unchanged:.0%} of the diameters are unchanged, so the same census is likely given twice",
        "Replace or remove the copy.",
        "trust_censuses",
    ),
]


def _pair_measurements(live: pd.DataFrame) -> pd.DataFrame:
    """Return each remeasurement, compared with the stem's measurement in an earlier census."""
    previous = live[["stem_code", "census", "time", "dbh_cm", "x", "y"]].shift()
    ratios = live["dbh_cm"] / previous["dbh_cm"]
    pairs = live[["_file", "_row", "plot", "census", "tree", "dbh", "time"]].assign(
        start=previous["time"],
        log_size=np.log(live["dbh_cm"]),
        previous_log_size=np.log(previous["dbh_cm"]),
        ratio=ratios,
        growth_mm=10 * (live["dbh_cm"] - previous["dbh_cm"]) / (live["time"] - previous["time"]),
        grew=ratios > 1,
        shrank=ratios < 1,
        lost=ratios < 0.9,
        changed=ratios != 1,
        unchanged=ratios == 1,
        moved=np.hypot(live["x"] - previous["x"], live["y"] - previous["y"]) > _MAX_MOVE_M,
    )
    return pairs[(live["stem_code"] == previous["stem_code"]) & (live["census"] > previous["census"])]


def _summarize_pairs(pairs: pd.DataFrame, groups: pd.Series, max_growth_mm: float) -> pd.DataFrame:
    """Return statistics for each group that has MIN_PAIRS pairs."""
    grouped = pairs.groupby(groups)
    sizes = pairs[["log_size", "previous_log_size"]]
    scores = (sizes - sizes.groupby(groups).transform("mean")) / sizes.groupby(groups).transform("std")
    # The larger stems grow least in proportion, so their ratio is closest to a conversion factor.
    large = pairs[~(scores["previous_log_size"] < 0)].groupby(groups)
    summary = (
        grouped[["grew", "shrank", "lost", "changed", "unchanged", "moved"]]
        .mean()
        .join(grouped[["start", "time", "ratio"]].median())
        .assign(
            count=grouped.size(),
            correlation=scores.prod(axis=1, skipna=False).groupby(groups).mean(),
            lower_ratio=large["ratio"].quantile(0.25),
            upper_ratio=large["ratio"].quantile(0.75),
            is_growth_excessive=large["growth_mm"].median() > max_growth_mm,
        )
    )
    return summary[summary["count"] >= MIN_PAIRS]


def _report_violations(
    pairs: pd.DataFrame, keys: list[str], settings: InputSettings, errors: ErrorCollector
) -> bool:
    """Add an error for the first group that violates each rule, and return whether there was one."""
    groups = pairs.groupby(keys).ngroup()
    summary, has_violation = _summarize_pairs(pairs, groups, settings.census.max_growth_mm), False
    for rule in _RULES:
        is_violated = rule.is_violated(summary)
        violations, summary = summary[is_violated], summary[~is_violated]
        if violations.empty or getattr(settings, rule.override):
            continue
        statistics, is_member = violations.iloc[0], groups == violations.index[0]
        location = f"in plot '{pairs['plot'][is_member].iloc[0]}', " if "plot" in keys else ""
        period = f"between {statistics['start'] // 1:.0f} and {statistics['time'] // 1:.0f}"
        others = f" (as in {len(violations) - 1:,} more pairs of censuses)" if len(violations) > 1 else ""
        cause = f"{location}{period} {rule.cause.format(**statistics)}{others}"
        remedy = f"{rule.remedy} If the data are right, set `{rule.override}: true`."
        errors.add_rows(pairs, is_member & pairs[rule.flag], rule.column, cause, remedy)
        has_violation = True
    return has_violation


def _report_shifted_rows(pairs: pd.DataFrame, errors: ErrorCollector) -> None:
    """Add an error for runs of rows whose sizes match those of nearby rows' tags, and not their own."""
    pairs = pairs.sort_values(["census", "_file", "_row"])
    # Ranks, because two mistyped sizes in nearby rows would dominate a correlation of sizes.
    ranks = pairs.groupby(["plot", "census"])[["log_size", "previous_log_size"]].rank(pct=True)
    window, previous_sizes = ranks["log_size"].rolling(_SHIFT_WINDOW_ROWS), ranks["previous_log_size"]
    is_unrelated = (window.corr(previous_sizes) < _MAX_UNRELATED_CORRELATION) & (window.std() > 0.01)
    if not is_unrelated.any():
        return
    is_shifted = pd.Series(False, pairs.index)
    for shift in {*range(-_MAX_SHIFT_ROWS, _MAX_SHIFT_ROWS + 1)} - {0}:
        is_shifted |= is_unrelated & window.corr(previous_sizes.shift(shift)).between(0.8, 1 + 1e-6)
    errors.add_rows(
        pairs,
        is_shifted.shift(-_SHIFT_WINDOW_ROWS // 2, fill_value=False),
        "tree",
        "around these rows, sizes match the previous census of a nearby row's tag, and not of their own",
        f"{_TAG_REMEDY} If the data are right, set `trust_censuses: true`.",
    )


def validate_remeasurements(live: pd.DataFrame, settings: InputSettings, errors: ErrorCollector) -> None:
    """Compare successive censuses in each file, which pools small plots, and then in each plot.

    `live` holds the live measurements of identifiable stems, sorted by stem and time.
    """
    pairs = _pair_measurements(live)
    if pairs.empty or _report_violations(pairs, ["_file", "census"], settings, errors):
        return
    if pairs["plot"].nunique() > 1 and _report_violations(pairs, ["plot", "census"], settings, errors):
        return
    if not settings.trust_censuses:
        _report_shifted_rows(pairs, errors)
