"""All models' results, joined by training set, with the ensemble of each."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from woodcast.neighborhood.models.batch import BatchResult, TrainingSetKey
from woodcast.neighborhood.models.ensemble import Ensemble, fit_ensemble
from woodcast.neighborhood.models.registry import METHOD_LABELS

# By model name, then by batch.
type ModelResults = Mapping[str, Mapping[str, BatchResult]]

_MEASUREMENT_COLUMNS = ["dbh_cm", "first_dbh_cm", "years", "growth_mm"]
_PREDICTION_COLUMNS = [
    "split",
    "row",
    "is_test",
    "species",
    *_MEASUREMENT_COLUMNS,
    *METHOD_LABELS,
    "lower",
    "upper",
]


@dataclass(frozen=True)
class CombinedResults:
    """The results of some batches, sorted by species and split.

    predictions: a row per split and tree, and a column per method; `lower` and `upper` are the ensemble's.
    model_tables: the rows that the models gave for each table, with their name in the column `model`.
    """

    predictions: pd.DataFrame
    ensembles: dict[TrainingSetKey, Ensemble]
    model_tables: dict[str, pd.DataFrame]


@dataclass(frozen=True)
class StudyResults:
    """The argument of each table function of the rule `fit_ensembles`.

    splits, final, plots_left_out: the results of the test sets, of all trees, and of whole plots left out.
    """

    trees: pd.DataFrame
    splits: CombinedResults
    final: CombinedResults
    plots_left_out: CombinedResults


def _concatenate_model_tables(
    results: dict[str, list[BatchResult]], species: list[str]
) -> dict[str, pd.DataFrame]:
    parts: dict[str, list[pd.DataFrame]] = {}
    for model, batches in results.items():
        for name, table in (item for batch in batches for item in batch.tables.items()):
            parts.setdefault(name, []).append(table.assign(model=model))
    ranks = {name: rank for rank, name in enumerate(species)}
    return {
        name: pd.concat(tables).sort_values(
            ["species", "split"],
            key=lambda column: column.map(ranks) if column.name == "species" else column,
            kind="stable",
            ignore_index=True,
        )
        for name, tables in parts.items()
    }


def combine_results(trees: pd.DataFrame, results: ModelResults, batches: list[str]) -> CombinedResults:
    """Join the models' predictions in `batches`, and fit each training set's ensemble."""
    selected = {
        model: model_results
        for model, by_batch in results.items()
        if (
            model_results := [
                by_batch[name] for name in batches if name in by_batch and by_batch[name].parameters
            ]
        )
    }
    if not selected:
        return CombinedResults(pd.DataFrame(columns=_PREDICTION_COLUMNS), {}, {})
    model_predictions = [
        pd.concat(batch.predictions for batch in model_results).set_index(["split", "row", "is_test"])
        for model_results in selected.values()
    ]
    # One output is named "species", so the trees' species is joined under that name only at the end.
    outputs = pd.concat(model_predictions, axis=1).reset_index().join(trees[_MEASUREMENT_COLUMNS], on="row")
    focal_species = trees["species"].take(outputs["row"]).set_axis(outputs.index)
    ensembles, parts = {}, []
    for key, rows in outputs.groupby([focal_species, outputs["split"]], observed=True):
        parameters = {
            name: fields
            for model_results in selected.values()
            for batch in model_results
            for name, fields in batch.parameters.get(key, {}).items()
        }
        ensembles[key] = ensemble = fit_ensemble(parameters, rows[~rows["is_test"]])
        growth = ensemble.combine_predictions(rows)
        lower, upper = ensemble.intervals.compute_bounds(
            rows["dbh_cm"].to_numpy(), growth, rows["years"].to_numpy()
        )
        rows = rows.assign(species=focal_species, ensemble=growth, lower=lower, upper=upper)
        parts.append(rows.reindex(columns=_PREDICTION_COLUMNS))
    model_tables = _concatenate_model_tables(selected, list(trees["species"].cat.categories))
    return CombinedResults(pd.concat(parts, ignore_index=True), ensembles, model_tables)
