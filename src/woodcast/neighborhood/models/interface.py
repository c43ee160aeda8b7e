"""The interface of every growth model."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

import pandas as pd

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.models.training_sets import TrainingSet
from woodcast.neighborhood.preprocessing.columns import FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods


class Predictor(Protocol):
    """A fitted model: a dataclass of JSON values."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def predict(self, neighborhoods: Neighborhoods) -> FloatArray:
        """Return each focal tree's growth in mm a year."""


@dataclass(frozen=True)
class ModelOutput:
    """The predictions of one method or ensemble member, in mm a year, for all focal trees of a species.

    out_of_fold: NaN outside the training set. A member of the ensemble needs this and `predictor`.
    """

    predictions: FloatArray
    out_of_fold: FloatArray | None = None
    predictor: Predictor | None = None


@dataclass(frozen=True)
class ModelResult:
    """A model's fit to one training set.

    outputs: by the names in its specification. One that did not converge is omitted.
    tables: its rows of the result tables, by table name, without the columns `species` and `split`.
    """

    outputs: dict[str, ModelOutput]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


class FitFunction(Protocol):
    def __call__(
        self, neighborhoods: Neighborhoods, training_set: TrainingSet, settings: NeighborhoodSettings
    ) -> ModelResult:
        """Fit one species. The growth of trees outside `training_set.is_training` must have no effect."""
