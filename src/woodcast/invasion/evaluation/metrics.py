"""The paper's rates and the AUC, with 95% confidence intervals."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, expit, logit

from woodcast.invasion.config import ErrorLimits
from woodcast.invasion.models.decisions import ACCEPT, REJECT
from woodcast.invasion.preprocessing.auc import compute_auc, compute_placements
from woodcast.reporting.findings import Answer


class Estimate(NamedTuple):
    value: float = np.nan
    lower: float = np.nan
    upper: float = np.nan

    def to_columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.lower, f"{name}_high": self.upper}


@cache
def estimate_proportion(count: int, total: int) -> Estimate:
    """Return a proportion with its Clopper-Pearson interval, or NaN if `total` is 0."""
    if not total:
        return Estimate()
    # scipy.stats.binomtest gives the same limits, but its import adds a third to the start-up of a job.
    lower = betaincinv(count, total - count + 1, 0.025) if count else 0.0
    upper = betaincinv(count + 1, total - count, 0.975) if count < total else 1.0
    return Estimate(count / total, lower, upper)


def count_rate_events(decision: ArrayLike, naturalized: ArrayLike) -> dict[str, tuple[int, int]]:
    """Return each rate's numerator and denominator."""
    decisions, is_naturalized = np.asarray(decision), np.asarray(naturalized) == 1
    is_accepted, is_rejected = decisions == ACCEPT, decisions == REJECT
    classified_count = int((is_accepted | is_rejected).sum())
    missed_count = int((is_accepted & is_naturalized).sum())
    return {
        "classification_rate": (classified_count, len(decisions)),
        "biological_error": (missed_count, classified_count),
        "horticultural_error": (int((is_rejected & ~is_naturalized).sum()), classified_count),
        "missed_naturalizers": (missed_count, int(is_naturalized.sum())),
        "accepted_naturalizers": (missed_count, int(is_accepted.sum())),
    }


def estimate_rates(decision: ArrayLike, naturalized: ArrayLike) -> dict[str, float]:
    """Return the rates and their intervals, as table columns."""
    columns: dict[str, float] = {}
    for name, (count, total) in count_rate_events(decision, naturalized).items():
        columns |= estimate_proportion(count, total).to_columns(name)
    return columns


def assess_limits(estimates: Mapping[str, float], limits: ErrorLimits) -> Answer:
    """Compare the intervals of `estimate_rates` with the limits, except those with no denominator."""
    if not estimates["classification_rate"]:
        return "not tested"
    if any(estimates[f"{name}_low"] > limit for name, limit in limits):
        return "no"
    return "not shown" if any(estimates[f"{name}_high"] > limit for name, limit in limits) else "yes"


def estimate_auc(score: ArrayLike, naturalized: ArrayLike) -> Estimate:
    """Return the AUC with DeLong's interval, computed on the logit scale."""
    scores, is_naturalized = np.asarray(score, dtype=float), np.asarray(naturalized) == 1
    positives, negatives = scores[is_naturalized], scores[~is_naturalized]
    auc = compute_auc(scores, is_naturalized)
    if not 0 < auc < 1 or min(len(positives), len(negatives)) < 2:
        return Estimate(auc)
    variance = sum(
        compute_placements(sample, reference).var(ddof=1) / len(sample)
        for sample, reference in ((positives, negatives), (negatives, positives))
    )
    half_width = 1.96 * np.sqrt(variance) / (auc * (1 - auc))
    return Estimate(auc, *expit(logit(auc) + np.array([-half_width, half_width])))
