"""Trait sets, and the encoding of traits as a design matrix. Only training species determine an encoding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from woodcast.curves.models.forms import PARAMETER_NAMES
from woodcast.validation.names import match_headers

type TraitSet = Mapping[str, Sequence[str]]  # parameter -> the traits that predict it


def resolve_trait_sets(
    trait_names: Sequence[str], specific: TraitSet, requested_sets: Sequence[str] | None
) -> dict[str, TraitSet]:
    """Return the trait sets to fit, by name. Without `trait_names`, the only one is "none"."""
    trait_sets: dict[str, TraitSet] = {"none": {}}
    if not trait_names:
        return trait_sets
    trait_sets["all"] = dict.fromkeys(PARAMETER_NAMES, trait_names)
    if specific:
        matches = {
            parameter: match_headers(specific.get(parameter, specific["omega"]), trait_names).values()
            for parameter in PARAMETER_NAMES
        }
        trait_sets["specific"] = {
            parameter: list(filter(None, names)) for parameter, names in matches.items()
        }
    return {
        name: traits for name, traits in trait_sets.items() if not requested_sets or name in requested_sets
    }


@dataclass(frozen=True)
class Term:
    """One column of the design matrix: a z-scaled number, or the centered indicator of a category's `level`.

    The field names are part of the posterior format.
    """

    trait: str
    mean: float
    sd: float
    logged: bool = False
    minimum: float = 0.0
    maximum: float = 0.0
    level: str | None = None
    levels: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.trait if self.level is None else f"{self.trait}={self.level}"

    @property
    def nominal_sd(self) -> float:
        """The SD of a z-score, or of a balanced 0/1 indicator."""
        return 1.0 if self.level is None else 0.5

    def encode_traits(self, traits: pd.DataFrame) -> np.ndarray:
        """Return the term's value for each row; NaN for a missing value or an unknown level."""
        column = traits[self.trait]
        if self.level is not None:
            is_known = column.isin(self.levels).to_numpy()
            return np.where(is_known, column.isin([self.level]).to_numpy() - self.mean, np.nan)
        values = column.to_numpy(dtype=float, na_value=np.nan)
        if self.logged:
            values = np.log(np.where(values <= 0, self.minimum, values))
        # Rounding makes the design matrix, and so every draw, independent of the trait's unit.
        return np.round((values - self.mean) / self.sd, 9)

    def clip_to_training_range(self, z_scores: np.ndarray, margin: np.ndarray) -> np.ndarray:
        """Clip `z_scores` to the training range, widened on each side by `margin` SDs."""
        if self.level is not None:
            return z_scores
        lower, upper = self.encode_traits(pd.DataFrame({self.trait: [self.minimum, self.maximum]}))
        return np.clip(z_scores, lower - margin, upper + margin)

    def is_out_of_range(self, traits: pd.DataFrame) -> np.ndarray:
        """Return whether each row has a value outside the training range, or an unknown level."""
        column = traits[self.trait]
        if self.level is not None:
            return (column.notna() & ~column.isin(self.levels)).to_numpy()
        values = column.to_numpy(dtype=float, na_value=np.nan)
        return (values < self.minimum) | (values > self.maximum)


def fit_terms(traits: pd.DataFrame) -> list[Term]:
    """Return the terms of every trait that varies among the rows of `traits`.

    Positive numbers are logged, and numbers are z-scaled with the sample SD. A category gets an indicator for
    each level but the most frequent, which is the reference level.
    """
    terms = []
    for trait in traits.columns:
        column = traits[trait].dropna()
        if column.nunique() < 2:
            continue
        if pd.api.types.is_numeric_dtype(column):
            raw_values = column.to_numpy(dtype=float)
            is_logged = bool(raw_values.min() > 0)
            values = np.log(raw_values) if is_logged else raw_values
            mean, sd = float(values.mean()), float(values.std(ddof=1))
            terms.append(Term(trait, mean, sd, is_logged, float(raw_values.min()), float(raw_values.max())))
            continue
        frequencies = column.value_counts(normalize=True).sort_index(key=lambda names: names.str.casefold())
        for level in frequencies.index.drop(frequencies.idxmax()):
            frequency = float(frequencies[level])
            sd = (frequency * (1 - frequency)) ** 0.5
            terms.append(Term(trait, frequency, sd, level=level, levels=tuple(frequencies.index)))
    return terms


def build_design_matrix(
    terms: Sequence[Term], traits: pd.DataFrame, rng: np.random.Generator | None = None, draw_count: int = 1
) -> np.ndarray:
    """Return a (draw, species, 1 + term) array whose first column is the intercept.

    A missing value is imputed by the training mean or, with `rng`, by a normal draw with the training SD.
    """
    matrix = np.ones((draw_count, len(traits), 1 + len(terms)))
    for column, term in enumerate(terms, start=1):
        values = term.encode_traits(traits)
        is_missing = np.isnan(values)
        matrix[:, :, column] = np.where(is_missing, 0.0, values)
        if rng is not None and is_missing.any():
            sd = 1.0 if term.level is None else term.sd
            matrix[:, is_missing, column] = sd * rng.standard_normal((draw_count, is_missing.sum()))
    return matrix
