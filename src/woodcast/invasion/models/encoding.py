"""Encoding of traits as the numeric matrix that trees split. NaN marks a missing value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from woodcast.invasion.preprocessing.traits import TraitKind, get_trait_kind, to_float_array

# Rarer levels are all zeros, so that a trait with many levels cannot dominate the columns sampled at a split.
MAX_LEVEL_COLUMNS = 20


@dataclass(frozen=True)
class Term:
    """The encoding of one predictor."""

    name: str
    kind: TraitKind
    values: list[Any]  # the distinct training numbers in ascending order, or levels by descending frequency

    @classmethod
    def fit(cls, trait: pd.Series) -> Self:
        kind, observed = get_trait_kind(trait), trait.dropna()
        values: list[Any] = []
        if kind == "number":
            values = np.unique(observed).tolist()
        elif kind == "category":
            counts = observed.value_counts().to_dict()
            values = sorted(counts, key=lambda level: (-counts[level], str(level).casefold()))
        return cls(str(trait.name), kind, values)

    @property
    def column_count(self) -> int:
        """One column per level, except that two levels need only one."""
        if self.kind == "category" and len(self.values) > 2:
            return min(len(self.values), MAX_LEVEL_COLUMNS)
        return 1

    def encode(self, trait: pd.Series) -> np.ndarray:
        """Return this predictor's columns. A level absent from the training species is a missing value."""
        if self.kind == "category":
            level = pd.Index(self.values, dtype=object).get_indexer(pd.Index(trait, dtype=object))
            return np.where(level[:, None] < 0, np.nan, level[:, None] == np.arange(self.column_count))
        numbers = to_float_array(trait)
        if self.kind == "number":
            # Ranks are invariant to units, and exact in scikit-learn's float32.
            # A number between two training values takes the mean of their ranks.
            rank_sum = np.searchsorted(self.values, numbers) + np.searchsorted(self.values, numbers, "right")
            numbers = np.where(np.isnan(numbers) | (not self.values), np.nan, (rank_sum - 1) / 2)
        return numbers[:, None]


@dataclass(frozen=True)
class Encoder:
    """The encoding of all predictors, in the order of the matrix columns."""

    terms: list[Term]

    @classmethod
    def fit(cls, training: pd.DataFrame, predictors: Sequence[str]) -> Self:
        return cls([Term.fit(training[name]) for name in predictors])

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def term_indices(self) -> np.ndarray:
        """The index of each column's term."""
        return np.repeat(np.arange(len(self.terms)), [term.column_count for term in self.terms])

    @property
    def column_slices(self) -> list[slice]:
        """Each term's columns."""
        stops = np.cumsum([term.column_count for term in self.terms]).tolist()
        return [slice(stop - term.column_count, stop) for term, stop in zip(self.terms, stops, strict=True)]

    @property
    def first_columns(self) -> list[int]:
        return [columns.start for columns in self.column_slices]

    def encode(self, plants: pd.DataFrame) -> np.ndarray:
        """Return a float32 matrix with a row per species."""
        blocks = [term.encode(plants[term.name]) for term in self.terms]
        return np.ascontiguousarray(np.hstack(blocks), dtype=np.float32)

    def get_observed_mask(self, matrix: np.ndarray) -> np.ndarray:
        """Return a (species, term) mask of the values that are not missing."""
        return ~np.isnan(matrix[:, self.first_columns])


def impute_missing(matrix: np.ndarray, column_slices: Sequence[slice], rng: np.random.Generator) -> None:
    """Replace each missing value, in place, by the value of a random row that has one (hot-deck imputation).

    With a constant, trees could learn that poorly studied species seldom naturalize, and a blank on a
    screening form would then lower the predicted risk.
    """
    for columns in column_slices:
        is_missing = np.isnan(matrix[:, columns.start])
        if is_missing.any():
            donors = matrix[~is_missing, columns]
            matrix[is_missing, columns] = (
                donors[rng.integers(len(donors), size=is_missing.sum())] if len(donors) else 0
            )
