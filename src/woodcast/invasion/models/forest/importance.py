"""The importance of a forest's predictors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from woodcast.invasion.models.forest.model import ForestTrainingResult
from woodcast.invasion.models.g_values import get_group_indices
from woodcast.invasion.preprocessing.auc import compute_auc

FALSE_DISCOVERY_RATE = 0.05


def compute_predictor_p_values(result: ForestTrainingResult) -> pd.Series:
    """Test whether each predictor improves the out-of-bag predictions. Return Benjamini-Hochberg p-values.

    A predictor's contribution to a species' vote is uncorrelated with what the other predictors leave
    unexplained, unless it has information of its own. The one-sided t-test has one term per group of species.
    """
    forest = result.model
    contributions = forest.compute_contributions(result.matrix, result.out_of_bag_mask, smoothed=True)
    residuals = result.plants["naturalized"].to_numpy() - contributions.sum(axis=1)
    partial_residuals = residuals[:, None] + contributions
    products = (contributions - contributions.mean(axis=0)) * (
        partial_residuals - partial_residuals.mean(axis=0)
    )
    group_sums = pd.DataFrame(products).groupby(get_group_indices(result.plants)).sum().to_numpy()
    p_values, is_used = np.ones(len(forest.encoder.terms)), group_sums.std(axis=0) > 1e-12
    p_values[is_used] = scipy.stats.ttest_1samp(group_sums[:, is_used], 0, alternative="greater").pvalue
    return pd.Series(scipy.stats.false_discovery_control(p_values), forest.encoder.names)


def compute_importance(
    result: ForestTrainingResult, history_predictors: Sequence[str], rng: np.random.Generator
) -> pd.DataFrame:
    """Return Gini importance, the decrease in out-of-bag AUC when a predictor is permuted, and its test."""
    forest, outcomes = result.model, result.plants["naturalized"]
    permutation_count = int(np.clip(3000 // len(outcomes), 2, 10))  # the variance falls with the sample size
    baseline_auc, rows = compute_auc(result.out_of_bag.probability, outcomes), []
    encoder = forest.encoder
    for name, columns, gini in zip(encoder.names, encoder.column_slices, forest.gini_importance, strict=True):
        matrix, decreases = result.matrix.copy(), []
        for _ in range(permutation_count):
            matrix[:, columns] = rng.permutation(matrix[:, columns])
            probability = forest.predict_matrix(matrix, result.out_of_bag_mask).probability
            decreases.append(baseline_auc - compute_auc(probability, outcomes))
        rows.append((name, gini, np.mean(decreases), np.std(decreases, ddof=1), name in history_predictors))
    table = pd.DataFrame(rows, columns=["predictor", "gini", "permutation", "permutation_sd", "history"])
    table["p_value"] = table["predictor"].map(compute_predictor_p_values(result))
    table["important"] = table["p_value"] <= FALSE_DISCOVERY_RATE
    return table.sort_values("gini", ascending=False, kind="stable", ignore_index=True)
