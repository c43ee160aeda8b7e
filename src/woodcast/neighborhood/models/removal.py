"""Predictions for the same trees without and with a removal of neighbors, and intervals for their sums."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from woodcast.neighborhood.models.response import OPENNESS_SUM, CrowdingResponse
from woodcast.neighborhood.models.survival.mortality_model import compute_death_probability
from woodcast.neighborhood.preprocessing.columns import FloatArray

SUM_COLUMNS = ["n", "n_more_open", "without", "with", "variance"]


@dataclass(frozen=True)
class RemovalEffect:
    """One response model's predictions.

    trees: the columns `without`, `with` and `more_open`.
    gradients: the derivatives of `with` by the response's coefficients, whose covariance is `covariance`.
    """

    trees: pd.DataFrame
    gradients: pd.DataFrame
    covariance: FloatArray


def predict_removal_effect(
    response: CrowdingResponse,
    rates: pd.Series,
    sums: pd.DataFrame,
    thinned_sums: pd.DataFrame,
    is_hazard: bool,
) -> RemovalEffect:
    """`rates` are the trees' growth or hazard without the removal. A hazard gives annual mortality."""
    sums, thinned_sums = sums.loc[rates.index], thinned_sums.loc[rates.index]
    changes = (thinned_sums - sums)[list(response.coefficients)]
    without = rates.to_numpy()
    thinned = slopes = without * np.exp(changes.to_numpy() @ list(response.coefficients.values()))
    if is_hazard:
        slopes = thinned * np.exp(-thinned)
        without, thinned = compute_death_probability(without), compute_death_probability(thinned)
    is_more_open = thinned_sums[OPENNESS_SUM] < response.min_crowding
    trees = pd.DataFrame({"without": without, "with": thinned, "more_open": is_more_open})
    return RemovalEffect(trees, changes.mul(slopes, axis=0), np.array(response.covariance))


def sum_effects(
    effects: list[RemovalEffect], groups: pd.Series, weights: pd.Series | None = None
) -> pd.DataFrame:
    """Sum the trees that `groups` indexes. Return SUM_COLUMNS, and `with`'s 95% limits `lower` and `upper`.

    The limits come from the delta method on the log of the sum. Different models' errors are independent.
    """
    parts = [pd.DataFrame(columns=SUM_COLUMNS, dtype=float)]
    for effect in effects:
        rows = effect.trees.index.intersection(groups.index)
        trees, keys, factors = effect.trees.loc[rows], groups[rows], 1.0 if weights is None else weights[rows]
        values = trees[["without", "with"]].mul(factors, axis=0).assign(n=1, n_more_open=trees["more_open"])
        gradients = effect.gradients.loc[rows].mul(factors, axis=0).groupby(keys).sum().to_numpy()
        variances = np.vecdot(gradients @ effect.covariance, gradients).clip(min=0)
        parts.append(values.groupby(keys).sum().assign(variance=variances))
    totals = pd.concat(parts).groupby(level=0).sum()
    relative_errors = (np.sqrt(totals["variance"]) / totals["with"]).fillna(0)
    factors = np.exp((ndtri(0.975) * relative_errors).clip(upper=20))
    return totals.assign(lower=totals["with"] / factors, upper=totals["with"] * factors)
