"""Single scikit-learn trees, and their conversion to keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from woodcast.invasion.models.encoding import Encoder, impute_missing
from woodcast.invasion.models.keys.key import Leaf, ScoredKey, Step
from woodcast.invasion.preprocessing.traits import G_VALUE

MIN_LEAF_SPECIES = 5


@dataclass(frozen=True)
class ImputedSample:
    """Training species as a matrix without missing values."""

    encoder: Encoder
    matrix: np.ndarray
    tree_seed: int

    @classmethod
    def from_plants(cls, plants: pd.DataFrame, predictors: Sequence[str], rng: np.random.Generator) -> Self:
        encoder = Encoder.fit(plants, predictors)
        matrix = encoder.encode(plants)
        impute_missing(matrix, encoder.column_slices, rng)
        return cls(encoder, matrix, int(rng.integers(2**32)))

    def fit_tree(
        self, target: np.ndarray, increasing_predictors: Sequence[str] = (G_VALUE,), **tree_options: Any
    ) -> DecisionTreeRegressor:
        """Fit a regression tree. On a binary target, its splits minimize Gini impurity.

        A split on one of `increasing_predictors` never gives its higher values the lower mean. A fold with
        many naturalizers gets low cross-fitted G-values, which a tree would learn as "low risk naturalizes".
        The constraint makes `predict` clip the leaves' means, so callers compute those from `apply`.
        """
        is_increasing = np.isin(self.encoder.names, increasing_predictors)[self.encoder.term_indices]
        regressor = DecisionTreeRegressor(
            min_samples_leaf=max(MIN_LEAF_SPECIES, len(target) // 100),
            monotonic_cst=is_increasing.astype(int),
            random_state=self.tree_seed,
            **tree_options,
        )
        return regressor.fit(self.matrix, target)

    def convert_to_key(self, regressor: DecisionTreeRegressor, title: str, scores: np.ndarray) -> ScoredKey:
        """Express a tree in the traits' own units. A leaf's probability is its species' mean score."""
        tree, species_leaves = regressor.tree_, regressor.apply(self.matrix)
        is_leaf = tree.children_left < 0
        numbers = np.where(is_leaf, np.cumsum(is_leaf), np.cumsum(~is_leaf))
        names = [f"leaf {number}" if is_leaf[node] else str(number) for node, number in enumerate(numbers)]
        steps, leaves = {}, {}
        for node, name in enumerate(names):
            if is_leaf[node]:
                leaf_scores = scores[species_leaves == node]
                leaves[name] = Leaf(
                    probability=round(float(leaf_scores.mean()), 6), species_count=len(leaf_scores)
                )
            else:
                steps[name] = Step(
                    **self.describe_split(tree.feature[node], tree.threshold[node]),
                    if_yes=names[tree.children_right[node]],
                    if_no=names[tree.children_left[node]],
                )
        return ScoredKey(title=title, start=names[0], steps=steps, leaves=leaves)

    def describe_split(self, column: int, threshold: float) -> dict[str, Any]:
        """Return the fields of the Question that is true above the threshold."""
        term_index = self.encoder.term_indices[column]
        term = self.encoder.terms[term_index]
        if term.kind == "number":
            return {"column": term.name, "above": term.values[int(threshold)]}
        if term.kind == "g_value":
            return {"column": term.name, "above": round(float(threshold), 3)}
        level_index = column - self.encoder.first_columns[term_index]
        return {"column": term.name, "is": term.kind == "boolean" or term.values[level_index]}
