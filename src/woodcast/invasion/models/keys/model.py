"""The fitted models that consist of questions: keys, and single trees."""

from abc import abstractmethod
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from woodcast.invasion.models.decisions import DECISION_SCORES, FURTHER_ANALYSIS, Thresholds, apply_thresholds
from woodcast.invasion.models.g_values import assign_g_values
from woodcast.invasion.models.interface import Prediction
from woodcast.invasion.models.keys.key import Key, ScoredKey
from woodcast.invasion.models.keys.matrix import Matrix
from woodcast.invasion.preprocessing.traits import get_trait_kind
from woodcast.io.serialization import JsonRecord
from woodcast.validation.names import match_names

MAX_PRINTED_REGIONS = 60  # the number of region shares that fit on a printed key's page


class QuestionModel(JsonRecord):
    """A model that can be exported in the format of `key_files`."""

    region_shares: dict[str, float]
    levels: dict[str, list[str]]  # the known levels of each category

    def _prepare_traits(self, plants: pd.DataFrame) -> pd.DataFrame:
        """Add G-values, and replace unknown levels by missing values."""
        categories = {name: match_names(plants[name], levels) for name, levels in self.levels.items()}
        plants = assign_g_values(plants, self.region_shares)
        for name, values in categories.items():
            plants[name] = values
        return plants

    def select_rule(self, rule: str) -> QuestionModel:
        """Return the model whose probabilities this decision rule uses."""
        return self

    @abstractmethod
    def export_key(self, thresholds: Thresholds) -> Key | Matrix: ...


class KeyModel(QuestionModel):
    """A key, optionally followed by a matrix. Its probabilities are DECISION_SCORES."""

    key: Key
    matrix: Matrix | None = None

    def predict(self, plants: pd.DataFrame) -> Prediction:
        plants = self._prepare_traits(plants)
        decisions = self.key.classify(plants)
        if self.matrix:
            decisions = self.matrix.reassess(plants, decisions)
        return Prediction(np.array([DECISION_SCORES[decision] for decision in decisions]))

    def export_key(self, thresholds: Thresholds) -> Key | Matrix:
        return self.matrix or self.key


class TreeModel(QuestionModel):
    tree: ScoredKey

    @classmethod
    def from_tree(cls, tree: ScoredKey, training: pd.DataFrame, region_shares: dict[str, float]) -> Self:
        levels = {
            name: sorted(training[name].dropna().unique())
            for name in sorted({question.column for question in tree.questions})
            if get_trait_kind(training[name]) == "category"
        }
        return cls(region_shares=region_shares, levels=levels, tree=tree)

    def predict(self, plants: pd.DataFrame) -> Prediction:
        plants = self._prepare_traits(plants)
        return Prediction(self.tree.predict_probability(plants), self.tree.compute_score_bounds(plants))

    def classify_leaves(self, thresholds: Thresholds) -> dict[str, str]:
        scores = self.tree.terminal_scores
        return {name: str(apply_thresholds(score, score, *thresholds)) for name, score in scores.items()}

    def export_key(self, thresholds: Thresholds) -> Key:
        return self.tree.replace_leaves(self.classify_leaves(thresholds))


class SurrogateModel(TreeModel):
    """A tree that approximates a forest. `smoothed_tree` has the same steps, with smoothed probabilities.

    Without steps it decides nothing, since its one leaf says nothing about an individual species.
    """

    smoothed_tree: ScoredKey | None = None

    def select_rule(self, rule: str) -> Self:
        tree = self.smoothed_tree if rule == "tuned" and self.smoothed_tree else self.tree
        return self.model_copy(update={"tree": tree, "smoothed_tree": None})

    def predict(self, plants: pd.DataFrame) -> Prediction:
        prediction = super().predict(plants)
        if not self.tree.steps:
            prediction = replace(prediction, bounds=(np.zeros(len(plants)), np.ones(len(plants))))
        smoothed = self.select_rule("tuned").predict(plants) if self.smoothed_tree else None
        return replace(prediction, smoothed=smoothed)

    def classify_leaves(self, thresholds: Thresholds) -> dict[str, str]:
        return super().classify_leaves(thresholds) if self.tree.steps else {self.tree.root: FURTHER_ANALYSIS}
