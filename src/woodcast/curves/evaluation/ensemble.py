"""The fitted models of a study, and their combined curves. `stacking` defines the two combinations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from woodcast.curves.evaluation.queries import Tables, get_convergence_flags
from woodcast.curves.models.design import fit_terms
from woodcast.curves.models.posterior import (
    DRAW_COUNT,
    Curve,
    Posterior,
    draw_plant_z_scores,
    draw_stratified_uniform,
)
from woodcast.curves.models.specification import MODEL_COLUMNS, ModelKey, Scaling

FLAG_COLUMNS = ["traits_outside_range", "traits_missing"]

# From ages in years to (age, draw) log heights in cm.
type HeightFunction = Callable[[np.ndarray], np.ndarray]


def assign_draws(weights: Mapping[ModelKey, float], seed: int, name: str) -> dict[ModelKey, np.ndarray]:
    """Return a mask of each model's share of the `DRAW_COUNT` draws. Models without a draw are omitted."""
    cumulative_weights = np.cumsum(list(weights.values()))
    uniform = draw_stratified_uniform(seed, name, "model")
    model_indices = np.searchsorted(cumulative_weights / cumulative_weights[-1], uniform)
    return {model: mask for index, model in enumerate(weights) if (mask := model_indices == index).any()}


def mix_curves(curves: Sequence[Curve]) -> HeightFunction:
    return lambda age: np.hstack([curve.predict_log_height(age) for curve in curves])


@dataclass(frozen=True)
class Ensemble:
    """All that a prediction needs. `stacked_models` and `fit_weights` are empty if no fit converged."""

    training_traits: pd.DataFrame
    posteriors: Mapping[ModelKey, Posterior]
    stacked_models: Sequence[ModelKey]
    fit_weights: Mapping[ModelKey, float]
    converged: Mapping[ModelKey, bool]

    @classmethod
    def from_scores(
        cls, training_traits: pd.DataFrame, posteriors: Mapping[ModelKey, Posterior], tables: Tables
    ) -> Self:
        stacked_models = list(tables["stacking"].query("weight > 0").set_index(MODEL_COLUMNS).index)
        fit_weights = tables["information_criteria"].query("converged").set_index(MODEL_COLUMNS)["fit_weight"]
        converged = dict(get_convergence_flags(tables))
        return cls(training_traits, posteriors, stacked_models, dict(fit_weights), converged)

    @property
    def scaling(self) -> Scaling:
        """Any model's scaling. All have the same range of ages."""
        return self.posteriors[self.stacked_models[0]].scaling

    def get_weighted_curve(self, species: str, seed: int) -> HeightFunction:
        """Return the weighted fit of a measured species."""
        masks = assign_draws(self.fit_weights, seed, species)
        return mix_curves(
            [self.posteriors[model].get_species_curve(species).select_draws(masks[model]) for model in masks]
        )

    def stack_new_species(
        self, species: str, traits: pd.DataFrame, age: np.ndarray, plant_ages: slice, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return (age, quantile) log heights: of the median plant, and of one plant at `age[plant_ages]`."""
        z_scores = draw_plant_z_scores(seed, species)
        curve_sum, plant_sum = np.zeros((len(age), DRAW_COUNT)), np.zeros((len(age[plant_ages]), DRAW_COUNT))
        for model in self.stacked_models:
            posterior = self.posteriors[model]
            log_height = posterior.draw_new_species_curve(species, traits, seed).predict_log_height(age)
            curve_sum += np.sort(log_height)
            plant_sum += np.sort(
                log_height[plant_ages] + posterior.predict_plant_sd(age[plant_ages]) * z_scores
            )
        return curve_sum / len(self.stacked_models), plant_sum / len(self.stacked_models)

    def flag_traits(self, traits: pd.DataFrame) -> pd.DataFrame:
        """Return for each species the names of its traits outside the training range, and of missing ones."""
        out_of_range = {term.trait: term.is_out_of_range(traits) for term in fit_terms(self.training_traits)}
        masks = pd.DataFrame(out_of_range, index=traits.index, dtype=bool), traits.isna()
        columns = {
            name: ["; ".join(mask.columns[row]) for row in mask.to_numpy(dtype=bool)]
            for name, mask in zip(FLAG_COLUMNS, masks, strict=True)
        }
        return pd.DataFrame(columns, index=traits.index)
