"""The fitting stage: one model, for every focal species in one batch of training sets."""

import pkgutil
from dataclasses import asdict

import pandas as pd

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.models.batch import OUT_OF_FOLD_PREFIX, BatchResult
from woodcast.neighborhood.models.interface import FitFunction, ModelResult
from woodcast.neighborhood.models.training_sets import TrainingSet, generate_training_sets
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.progress import track_progress


def _tabulate_predictions(result: ModelResult, training_set: TrainingSet, rows: pd.Index) -> pd.DataFrame:
    columns = {"split": training_set.split, "row": rows, "is_test": training_set.is_test}
    for name, output in result.outputs.items():
        columns[name] = output.predictions
        if output.out_of_fold is not None:
            columns[OUT_OF_FOLD_PREFIX + name] = output.out_of_fold
    return pd.DataFrame(columns)


def fit_batch(
    function: str, neighborhoods: Neighborhoods, batch: str, settings: NeighborhoodSettings, seed: int
) -> BatchResult:
    """`function` is that of a model's specification, as "module:function"."""
    fit_model: FitFunction = pkgutil.resolve_name(function)
    predictions, parameters = [], {}
    tables: dict[str, list[pd.DataFrame]] = {}
    for subset in track_progress(neighborhoods.split_by_species(), "species", neighborhoods.species_count):
        for training_set in generate_training_sets(subset, batch, settings, seed):
            result = fit_model(subset, training_set, settings)
            predictions.append(_tabulate_predictions(result, training_set, subset.trees.index))
            parameters[training_set.species, training_set.split] = {
                name: asdict(output.predictor) for name, output in result.outputs.items() if output.predictor
            }
            for name, table in result.tables.items():
                keyed_table = table.assign(species=training_set.species, split=training_set.split)
                tables.setdefault(name, []).append(keyed_table[["species", "split", *table]])
    return BatchResult(
        pd.concat(predictions or [pd.DataFrame()], ignore_index=True),
        parameters,
        {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()},
    )
