"""The prediction stage: growth of a new stem map, from a saved fit."""

import numpy as np
import pandas as pd

from woodcast.neighborhood.models.saved_fit import SavedFit
from woodcast.neighborhood.preprocessing.columns import COVARIATE_PREFIX, select_first_reason
from woodcast.neighborhood.preprocessing.neighbor_search import find_neighbors
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods


def find_stand_neighbors(fit: SavedFit, focal_trees: pd.DataFrame, stems: pd.DataFrame) -> Neighborhoods:
    """Pair `focal_trees` with the `stems` of one stem map, by the fit's rules."""
    is_eligible = stems["dbh_cm"] >= fit.min_neighbor_dbh_cm
    neighbors = stems.assign(time=np.nan, died=np.nan, competes=True, eligible=is_eligible)
    return find_neighbors(
        focal_trees.assign(start=0.0), neighbors, fit.radius_m, fit.min_distance_m, window_years=0
    )


def predict_growth(
    fit: SavedFit, stems: pd.DataFrame, same_plots: bool, years: float | None = None
) -> pd.DataFrame:
    """Return the table `new_predictions` for validated `stems`. `note` says why a stem has no prediction.

    same_plots: whether a plot that has the name of a fitted plot is that plot.
    years: the period that the intervals are for; by default each species' median interval in the study.
    """
    conditions = {
        "its species was not modelled": ~stems["species"].isin(list(fit.species)),
        f"within {fit.radius_m:g} m of the edge, so its neighborhood is incomplete": stems["edge_m"]
        < fit.radius_m,
    } | {f"no {name}": stems[COVARIATE_PREFIX + name].isna() for name in fit.covariates}
    missing_flags = pd.Series(pd.NA, stems.index, "boolean")
    table = stems[["plot", "tree", "stem", "species", "x", "y", "dbh_cm"]].assign(
        growth_mm=np.nan,
        lower=np.nan,
        upper=np.nan,
        known_plot=missing_flags,
        outside_training_range=missing_flags,
        note=select_first_reason(stems.index, conditions),
    )
    if fit.similarity:
        table["similarity_growth_mm"] = np.nan
    for subset in find_stand_neighbors(fit, stems[table["note"].isna()], stems).split_by_species():
        species_fit, trees = fit.species[subset.species], subset.trees
        if model := fit.similarity.get(subset.species):
            growth = model.select_neighbors(subset.neighbor_species).predict(subset)
            table.loc[trees.index, "similarity_growth_mm"] = growth
        in_known_plot = trees["plot"].isin(species_fit.plots).to_numpy() & same_plots
        is_outside_range = [~trees[column].between(*limits) for column, limits in species_fit.ranges.items()]
        table.loc[trees.index, "known_plot"] = in_known_plot
        table.loc[trees.index, "outside_training_range"] = np.any(is_outside_range, axis=0)
        for ensemble, mask in (
            (species_fit.in_known_plots, in_known_plot),
            (species_fit.in_new_plots, ~in_known_plot),
        ):
            if mask.any():
                selection = subset.select_trees(mask)
                growth = ensemble.predict(selection)
                values = np.column_stack(
                    [growth, *ensemble.intervals.compute_bounds(selection.dbh, growth, years)]
                )
                table.loc[selection.trees.index, ["growth_mm", "lower", "upper"]] = values
    return table.rename(columns={"x": "x_m", "y": "y_m"}).astype({"species": "str"}).reset_index(drop=True)
