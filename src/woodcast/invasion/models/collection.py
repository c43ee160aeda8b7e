"""A study's final models, by name: joint prediction and serialization."""

import json
import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from woodcast.invasion.models.forest.model import Forest
from woodcast.invasion.models.interface import FitResult, Model
from woodcast.invasion.models.registry import FOREST, MODELS, ModelSpec
from woodcast.io.files import write_text
from woodcast.io.serialization import JsonRecord


class ModelCollection(dict[str, Model]):
    def get_model[T](self, spec: ModelSpec, model_class: type[T]) -> T:
        """Return a model whose concrete class the caller needs."""
        model = self[spec.name]
        assert isinstance(model, model_class)
        return model

    @property
    def forest(self) -> Forest:
        return self.get_model(FOREST, Forest)

    def predict(self, plants: pd.DataFrame) -> pd.DataFrame:
        """Return a row per model and species."""
        frames = [model.predict(plants).to_frame(name, plants) for name, model in self.items()]
        return pd.concat(frames, ignore_index=True)

    def save(self, json_path: str | Path, forest_paths: Mapping[str, str | Path]) -> None:
        """Write each forest to its own file, and all other models to one JSON file."""
        records = {}
        for name, model in self.items():
            if isinstance(model, JsonRecord):
                records[name] = model.model_dump(mode="json")
            else:
                self.get_model(MODELS[name], Forest).save(forest_paths[name])
        write_text(json_path, json.dumps(records, indent=1) + "\n")

    @classmethod
    def load(cls, paths: Iterable[str | Path]) -> Self:
        """Read files that `save` wrote. A forest takes the name of its directory."""
        models = cls()
        for path in map(Path, paths):
            if path.suffix == ".npz":
                models[path.parent.name] = Forest.load(path)
            else:
                for name, record in json.loads(path.read_bytes()).items():
                    models[name] = pkgutil.resolve_name(MODELS[name].model_class).model_validate(record)
        return models


@dataclass(frozen=True)
class CrossValidatedModels:
    """Final models, and their predictions in every fold."""

    models: ModelCollection
    predictions: pd.DataFrame

    @classmethod
    def from_results(cls, results: Mapping[str, FitResult], predictions: pd.DataFrame) -> Self:
        return cls(ModelCollection({name: result.model for name, result in results.items()}), predictions)

    @classmethod
    def merge(cls, fits: Sequence[CrossValidatedModels]) -> Self:
        models = ModelCollection(item for fit in fits for item in fit.models.items())
        return cls(models, pd.concat([fit.predictions for fit in fits], ignore_index=True))

    @classmethod
    def load(cls, model_paths: Iterable[str | Path], prediction_paths: Iterable[str | Path]) -> Self:
        predictions = pd.concat(map(pd.read_parquet, prediction_paths), ignore_index=True)
        return cls(ModelCollection.load(model_paths), predictions)
