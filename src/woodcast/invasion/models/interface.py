"""The interface of every model. A model predicts probabilities; evaluation applies the thresholds."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from woodcast.invasion.preprocessing.dataset import GROUP_COLUMN

PROBABILITY_COLUMNS = ("probability", "min_probability", "max_probability")
SMOOTHED_PREFIX = "smoothed_"
FINAL_FOLD = 0  # the fold number of the fit to all training species


@dataclass(frozen=True)
class Prediction:
    """Arrays with one value per species.

    bounds: the minimum and maximum probability over all values of the missing traits, for a model that
        decides only if both give the same decision.
    answered_share: the weighted share of predictors with a value.
    smoothed: the prediction that the tuned rule uses, if it differs from this one.
    """

    probability: np.ndarray
    bounds: tuple[np.ndarray, np.ndarray] | None = None
    answered_share: np.ndarray | float = 1.0
    smoothed: Prediction | None = None

    def _get_columns(self, prefix: str) -> dict[str, np.ndarray]:
        values = self.probability, *(self.bounds or (self.probability, self.probability))
        return {prefix + name: value for name, value in zip(PROBABILITY_COLUMNS, values, strict=True)}

    def to_frame(self, model_name: str, plants: pd.DataFrame, is_out_of_bag: bool = False) -> pd.DataFrame:
        return plants[["species", "naturalized"]].assign(
            model=model_name,
            is_out_of_bag=is_out_of_bag,
            group=plants[GROUP_COLUMN],
            answered_share=self.answered_share,
            **self._get_columns(""),
            **(self.smoothed or self)._get_columns(SMOOTHED_PREFIX),
        )


class Model(Protocol):
    def predict(self, plants: pd.DataFrame) -> Prediction:
        """Predict the rows of a validated species table as new species, without reading their outcomes."""


@dataclass(frozen=True)
class FitResult:
    """A fitted model and, if it has them, out-of-bag predictions of its training species."""

    model: Model
    out_of_bag: Prediction | None
