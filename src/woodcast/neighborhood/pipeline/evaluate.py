"""The evaluation stage: from all models' results to the ensembles, the main tables and the saved fit."""

from dataclasses import dataclass

import pandas as pd

from woodcast.neighborhood.config import ALL_TREES_BATCH, PLOTS_BATCH, NeighborhoodSettings
from woodcast.neighborhood.evaluation.results import ModelResults, StudyResults, combine_results
from woodcast.neighborhood.models.saved_fit import SavedFit, SpeciesFit
from woodcast.neighborhood.models.training_sets import FINAL_NEW_PLOTS_SPLIT, FINAL_SPLIT
from woodcast.neighborhood.outputs import TABLES
from woodcast.neighborhood.preprocessing.columns import list_covariate_columns, list_covariates
from woodcast.reporting.specs import build_tables


@dataclass(frozen=True)
class Results:
    """The main tables by name, and the fit to all focal trees, which `fit.save(path)` writes."""

    tables: dict[str, pd.DataFrame]
    fit: SavedFit


def _build_saved_fit(results: StudyResults, settings: NeighborhoodSettings, simulated: bool) -> SavedFit:
    ensembles, species_fits = results.final.ensembles, {}
    for species, trees in results.trees.groupby("species", observed=True):
        columns = ["dbh_cm", *list_covariate_columns(trees)]
        species_fits[species] = SpeciesFit(
            plots=list(trees["plot"].unique()),
            ranges={column: [float(trees[column].min()), float(trees[column].max())] for column in columns},
            in_known_plots=ensembles[species, FINAL_SPLIT],
            in_new_plots=ensembles.get((species, FINAL_NEW_PLOTS_SPLIT), ensembles[species, FINAL_SPLIT]),
        )
    return SavedFit(
        simulated=simulated,
        radius_m=settings.radius,
        min_distance_m=settings.census.min_distance_m,
        min_neighbor_dbh_cm=settings.census.min_neighbor_dbh_cm,
        covariates=list_covariates(results.trees),
        known_species=list(results.trees["species"].cat.categories),
        species=species_fits,
    )


def evaluate_models(
    focal_trees: pd.DataFrame, model_results: ModelResults, settings: NeighborhoodSettings, simulated: bool
) -> Results:
    results = StudyResults(
        focal_trees,
        splits=combine_results(focal_trees, model_results, settings.split_batches),
        final=combine_results(focal_trees, model_results, [ALL_TREES_BATCH]),
        plots_left_out=combine_results(focal_trees, model_results, [PLOTS_BATCH]),
    )
    tables = {name: table.drop(columns="model") for name, table in results.splits.model_tables.items()}
    tables |= build_tables(TABLES, "fit_ensembles", results)
    return Results(tables, _build_saved_fit(results, settings, simulated))
