"""Training of the random forest. No out-of-bag prediction depends on its own species' outcome."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import sklearn
from sklearn.tree import DecisionTreeRegressor

from woodcast.invasion.config import ForestSettings
from woodcast.invasion.models.cross_validation import TrainingFold
from woodcast.invasion.models.encoding import Encoder, impute_missing
from woodcast.invasion.models.forest.model import Forest, ForestTrainingResult
from woodcast.invasion.models.g_values import INNER_FOLD_COUNT, RangeIndex, get_group_indices
from woodcast.invasion.preprocessing.dataset import REGIONS_COLUMN
from woodcast.invasion.preprocessing.traits import G_VALUE


def fit_forest(fold: TrainingFold) -> ForestTrainingResult:
    return _fit_with_predictors(fold, fold.design.predictors)


def fit_forest_without_history(fold: TrainingFold) -> ForestTrainingResult:
    design = fold.design
    return _fit_with_predictors(
        fold, [name for name in design.predictors if name not in design.history_predictors]
    )


def _fit_with_predictors(fold: TrainingFold, predictors: Sequence[str]) -> ForestTrainingResult:
    return train_forest(
        fold.plants, predictors, fold.design.neighbors, fold.study.forest, fold.get_rng("forest")
    )


def train_forest(
    plants: pd.DataFrame,
    predictors: Sequence[str],
    neighbors: Mapping[str, str],
    settings: ForestSettings,
    rng: np.random.Generator,
) -> ForestTrainingResult:
    """Fit unpruned scikit-learn trees to bootstrap samples of groups, with sqrt(columns) tried per split.

    Each tree imputes missing values and cross-fits G-values within its own bootstrap sample, which
    RandomForestClassifier cannot do. So a tree is independent of its out-of-bag species' outcomes.
    """
    outcomes, groups = plants["naturalized"].to_numpy(dtype=float), get_group_indices(plants)
    group_count = int(groups.max()) + 1
    ranges = RangeIndex.from_lists(plants[REGIONS_COLUMN], neighbors)
    plants = plants.assign(**{G_VALUE: ranges.cross_fit(outcomes, groups)})
    encoder = Encoder.fit(plants, predictors)
    matrix = encoder.encode(plants)
    g_value_slice = dict(zip(encoder.names, encoder.column_slices, strict=True)).get(G_VALUE)
    incomplete_slices = [
        columns
        for columns in encoder.column_slices
        if columns == g_value_slice or np.isnan(matrix[:, columns]).any()
    ]

    # On a binary outcome, squared error is half the Gini impurity. The regressor therefore grows the
    # classifier's trees, without the label validation that dominates the classifier's time on small samples.
    regressor = DecisionTreeRegressor(
        max_features="sqrt", random_state=np.random.RandomState(rng.integers(2**32))
    )
    out_of_bag_mask, trees = np.empty((settings.trees, len(plants)), dtype=bool), []
    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        for tree_index in range(settings.trees):
            draw_counts = np.bincount(rng.integers(group_count, size=group_count), minlength=group_count)[
                groups
            ]
            in_bag = draw_counts > 0
            out_of_bag_mask[tree_index] = ~in_bag
            sample = matrix[in_bag]
            if g_value_slice:
                inner_folds = rng.integers(INNER_FOLD_COUNT, size=group_count)[groups]
                sample[:, g_value_slice.start] = ranges.cross_fit(outcomes, inner_folds, in_bag)[in_bag]
            impute_missing(sample, incomplete_slices, rng)
            regressor.fit(sample, outcomes[in_bag], sample_weight=draw_counts[in_bag].astype(float))
            trees.append(_extract_nodes(regressor))

    nodes = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
    node_counts = np.array([len(tree["columns"]) for tree in trees])
    prior, base_rate = settings.prior, outcomes.mean()
    forest = Forest(
        encoder=encoder,
        region_shares=ranges.compute_shares(outcomes) if g_value_slice else {},
        gini_importance=(_sum_gini_decrease(nodes, encoder) / settings.trees).tolist(),
        completeness=encoder.get_observed_mask(matrix).mean(axis=0).tolist(),
        odds_factor=1.0 if prior is None else float((1 - prior) / prior * (1 - base_rate) / base_rate),
        roots=(np.cumsum(node_counts) - node_counts).astype(np.int32),
        **nodes,
    )
    out_of_bag = forest.predict_matrix(matrix, out_of_bag_mask)
    return ForestTrainingResult(forest, out_of_bag, plants, matrix, out_of_bag_mask)


def _extract_nodes(regressor: DecisionTreeRegressor) -> dict[str, np.ndarray]:
    """Copy a tree into the Forest's node arrays, which take a quarter of scikit-learn's memory."""
    tree = regressor.tree_
    right_offsets = np.where(tree.feature < 0, 0, tree.children_right - np.arange(tree.node_count))
    return {
        "columns": tree.feature.astype(np.int16),
        "thresholds": tree.threshold.astype(np.float32),
        "right_offsets": right_offsets.astype(np.int32),
        "sample_counts": tree.weighted_n_node_samples.astype(np.int32),
        "naturalized_counts": np.rint(tree.value[:, 0, 0] * tree.weighted_n_node_samples).astype(np.int32),
    }


def _sum_gini_decrease(nodes: Mapping[str, np.ndarray], encoder: Encoder) -> np.ndarray:
    """Return each predictor's total decrease in Gini impurity, weighted by draws as in R's randomForest."""
    shares = nodes["naturalized_counts"] / nodes["sample_counts"]
    impurity = 2 * shares * (1 - shares) * nodes["sample_counts"]
    splits = np.flatnonzero(nodes["columns"] >= 0)
    decrease = impurity[splits] - impurity[splits + 1] - impurity[splits + nodes["right_offsets"][splits]]
    return np.bincount(encoder.term_indices[nodes["columns"][splits]], decrease, len(encoder.terms))
