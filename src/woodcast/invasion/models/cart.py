"""CART: one tree, pruned by inner cross-validation."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from woodcast.invasion.models.cross_validation import TrainingFold
from woodcast.invasion.models.encoding import impute_missing
from woodcast.invasion.models.g_values import assign_g_values, assign_inner_folds, cross_fit_g_values
from woodcast.invasion.models.interface import FitResult
from woodcast.invasion.models.keys.key import ScoredKey
from woodcast.invasion.models.keys.model import TreeModel
from woodcast.invasion.models.trees import ImputedSample

MAX_DEPTH = 5
# Cost-complexity penalties relative to root impurity, descending so that ties select smaller trees.
RELATIVE_PENALTIES = np.geomspace(0.08, 0.001, 9)


def fit_pruned_tree(
    plants: pd.DataFrame, predictors: Sequence[str], neighbors: Mapping[str, str], rng: np.random.Generator
) -> ScoredKey:
    """Select the penalty with the lowest cross-validated Brier score. `plants` has cross-fitted G-values."""
    outcomes = plants["naturalized"].to_numpy(dtype=float)
    penalties = RELATIVE_PENALTIES * outcomes.var()
    inner_folds = assign_inner_folds(plants, rng)
    losses = np.zeros(len(penalties))
    for is_held_out in (inner_folds == fold for fold in np.unique(inner_folds)):
        training, region_shares = cross_fit_g_values(plants[~is_held_out], neighbors, rng)
        sample = ImputedSample.from_plants(training, predictors, rng)
        test_matrix = sample.encoder.encode(assign_g_values(plants[is_held_out], region_shares))
        impute_missing(test_matrix, sample.encoder.column_slices, rng)
        for index, penalty in enumerate(penalties):
            regressor = sample.fit_tree(outcomes[~is_held_out], max_depth=MAX_DEPTH, ccp_alpha=penalty)
            leaves = regressor.apply(sample.matrix)
            shares = np.bincount(leaves, outcomes[~is_held_out]) / np.maximum(np.bincount(leaves), 1)
            losses[index] += ((shares[regressor.apply(test_matrix)] - outcomes[is_held_out]) ** 2).sum()

    sample = ImputedSample.from_plants(plants, predictors, rng)
    regressor = sample.fit_tree(
        outcomes, max_depth=MAX_DEPTH, ccp_alpha=penalties[np.argmin(losses.round(9))]
    )
    return sample.convert_to_key(regressor, "CART", outcomes)


def fit_cart(fold: TrainingFold) -> FitResult:
    plants, region_shares = fold.cross_fitted
    tree = fit_pruned_tree(plants, fold.design.predictors, fold.design.neighbors, fold.get_rng("cart"))
    return FitResult(TreeModel.from_tree(tree, plants, region_shares), out_of_bag=None)
