"""A weighted mean of several models, with prediction intervals.

Weights and intervals are estimated from out-of-fold predictions within the training set.
"""

import pkgutil
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import scipy
from pydantic import TypeAdapter

from woodcast.neighborhood.models.batch import OUT_OF_FOLD_PREFIX
from woodcast.neighborhood.models.interface import Predictor
from woodcast.neighborhood.models.prediction_intervals import PredictionIntervals, fit_prediction_intervals
from woodcast.neighborhood.models.registry import ENSEMBLE_PRIORS, PREDICTOR_CLASSES
from woodcast.neighborhood.preprocessing.columns import FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods

# The weights are shrunk towards the registry's priors, whose SD is about 0.3.
PRIOR_PRECISION = 10.0


@dataclass(frozen=True)
class Ensemble:
    """One species' members and their weights, by output name."""

    weights: dict[str, float]
    members: dict[str, Predictor]
    intervals: PredictionIntervals

    def combine_predictions(self, member_predictions: pd.DataFrame) -> FloatArray:
        return member_predictions[list(self.weights)].to_numpy() @ list(self.weights.values())

    def predict(self, neighborhoods: Neighborhoods) -> FloatArray:
        predictions = {name: member.predict(neighborhoods) for name, member in self.members.items()}
        return self.combine_predictions(pd.DataFrame(predictions))


@cache
def _create_type_adapter(class_path: str) -> TypeAdapter[Predictor]:
    return TypeAdapter(pkgutil.resolve_name(class_path))


def parse_predictor(output_name: str, fields: dict[str, Any]) -> Predictor:
    """Validate `fields` as the predictor class that the registry gives for `output_name`."""
    return _create_type_adapter(PREDICTOR_CLASSES[output_name]).validate_python(fields)


def _fit_weights(predictions: FloatArray, growth: FloatArray, priors: FloatArray) -> FloatArray:
    """Return penalized least-squares weights that are non-negative and sum to one."""
    errors = predictions - growth[:, None]
    errors /= max(np.sqrt(np.mean((errors @ priors) ** 2)), 1e-12)
    prior_weight, constraint_weight = np.sqrt(PRIOR_PRECISION), 1e3 * np.sqrt(len(growth))
    system = np.vstack([errors, prior_weight * np.eye(len(priors)), np.full(len(priors), constraint_weight)])
    targets = np.concatenate([np.zeros(len(growth)), prior_weight * priors, [constraint_weight]])
    weights = scipy.optimize.nnls(system, targets)[0]
    return weights / weights.sum()


def fit_ensemble(parameters: dict[str, Any], training_rows: pd.DataFrame) -> Ensemble:
    """Weight the members among one training set's `parameters`.

    `training_rows` has `growth_mm`, `dbh_cm`, `years` and each member's out-of-fold predictions.
    """
    members = {
        name: parse_predictor(name, parameters[name]) for name in ENSEMBLE_PRIORS if name in parameters
    }
    predictions = training_rows[[OUT_OF_FOLD_PREFIX + name for name in members]].to_numpy()
    growth, priors = (
        training_rows["growth_mm"].to_numpy(),
        np.array([ENSEMBLE_PRIORS[name] for name in members]),
    )
    weights = _fit_weights(predictions, growth, priors / priors.sum())
    dbh_cm, years = training_rows[["dbh_cm", "years"]].to_numpy(float).T
    intervals = fit_prediction_intervals(dbh_cm, predictions @ weights, years, growth)
    return Ensemble(dict(zip(members, weights.tolist(), strict=True)), members, intervals)
