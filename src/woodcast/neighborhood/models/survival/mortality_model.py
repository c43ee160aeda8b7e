"""A fitted model of mortality: its terms and predictions. fit.json has these fields."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from woodcast.neighborhood.preprocessing.columns import FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import POOLED_CLASS

# The deaths, and the survivals, that a plot or a pooled species needs for a term of its own.
MIN_LEVEL_OUTCOMES = 5
MAX_LEVEL_TERMS = 100


def compute_death_probability(hazard: FloatArray, years: FloatArray | float = 1.0) -> FloatArray:
    return -np.expm1(-hazard * years)


@dataclass(frozen=True)
class MortalityTerms:
    """The columns of a design.

    ranges: the training range of each numeric term, to which it is clipped.
    level_terms: for `plot` and `species`, the indicator of each training level, or "" for the reference.
    level_means: each indicator's training mean, which an unknown level takes.
    """

    log_dbh_centre: float
    ranges: dict[str, list[float]]
    level_terms: dict[str, dict[str, str]]
    level_means: dict[str, float]

    def build_design(self, trees: pd.DataFrame, sums: pd.DataFrame) -> pd.DataFrame:
        """`sums` are the `trees`' crowding sums."""
        values = _compute_numeric_terms(trees, sums, self.log_dbh_centre)
        columns = {"intercept": 1.0} | {
            name: values[name].clip(*limits) for name, limits in self.ranges.items()
        }
        for factor, level_terms in self.level_terms.items():
            codes, levels = pd.factorize(trees[factor])
            terms = [level_terms.get(level) for level in levels]
            for term in filter(None, dict.fromkeys(level_terms.values())):
                indicators = [self.level_means[term] if own is None else own == term for own in terms]
                columns[term] = np.array(indicators, float)[codes]
        return pd.DataFrame(columns, trees.index)


@dataclass(frozen=True)
class MortalityModel:
    """The log of the yearly hazard of death is linear in the terms."""

    terms: MortalityTerms
    coefficients: dict[str, float]

    def predict_hazard(self, trees: pd.DataFrame, sums: pd.DataFrame) -> FloatArray:
        design = self.terms.build_design(trees, sums)[list(self.coefficients)]
        return np.exp(design.to_numpy() @ list(self.coefficients.values()))


def _compute_numeric_terms(trees: pd.DataFrame, sums: pd.DataFrame, log_dbh_centre: float) -> pd.DataFrame:
    log_dbh = np.log(trees["dbh_cm"]) - log_dbh_centre
    return pd.DataFrame({"log_dbh": log_dbh, "log_dbh^2": log_dbh**2}).join(sums)


def _assign_level_terms(intervals: pd.DataFrame, factor: str) -> dict[str, str]:
    """Levels with few deaths or survivals share one term, or else the reference, so that no term is infinite.

    The reference is the level with the most deaths.
    """
    outcomes = intervals.groupby(factor, observed=True)["died"].agg(died="sum", survived="size")
    outcomes = outcomes.assign(survived=outcomes["survived"] - outcomes["died"])
    outcomes = outcomes.sort_values("died", ascending=False, kind="stable")
    common_levels = outcomes.index[outcomes.min(axis=1) >= MIN_LEVEL_OUTCOMES][:MAX_LEVEL_TERMS]
    has_pooled_term = len(common_levels) and outcomes.drop(common_levels).sum().min() >= MIN_LEVEL_OUTCOMES
    terms = dict.fromkeys(outcomes.index, f"{factor}:{POOLED_CLASS}" if has_pooled_term else "")
    return terms | {level: f"{factor}:{level}" if rank else "" for rank, level in enumerate(common_levels)}


def define_terms(intervals: pd.DataFrame, sums: pd.DataFrame) -> MortalityTerms:
    """Define the terms from training `intervals`. A numeric term that is constant there is omitted."""
    centre = float(np.log(intervals["dbh_cm"]).mean())
    values = _compute_numeric_terms(intervals, sums, centre)
    ranges = {
        name: [float(column.min()), float(column.max())] for name, column in values.items() if np.ptp(column)
    }
    level_terms = {factor: _assign_level_terms(intervals, factor) for factor in ("plot", "species")}
    level_means: dict[str, float] = {}
    for factor, terms in level_terms.items():
        for level, share in intervals[factor].value_counts(normalize=True).items():
            if term := terms.get(level):
                level_means[term] = level_means.get(term, 0.0) + share
    return MortalityTerms(centre, ranges, level_terms, level_means)
