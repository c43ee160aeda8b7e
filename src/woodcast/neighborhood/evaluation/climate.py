"""The pair LASSO's selection among candidate climate variables."""

from dataclasses import replace

import numpy as np
import pandas as pd

from woodcast.neighborhood.config import ALL_TREES_BATCH, LassoSettings, NeighborhoodSettings
from woodcast.neighborhood.models.lasso.pair_design import PairDesign
from woodcast.neighborhood.models.lasso.pair_model import fit_repeated_lasso
from woodcast.neighborhood.models.training_sets import generate_training_sets
from woodcast.neighborhood.preprocessing.columns import strip_prefix
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods

MIN_PLOT_FOLDS = 3


def rank_climate_candidates(
    neighborhoods: Neighborhoods, columns: list[str], settings: NeighborhoodSettings, seed: int
) -> pd.DataFrame:
    """Fit one species' pair LASSO with every candidate in `columns`, and report which it selects.

    The trees of a plot share its climate, so folds of trees overstate the evidence. `share_kept_new_plots`
    repeats the selection with folds of whole plots.
    """
    trees = neighborhoods.trees
    # The squared term detects a variable for which growth peaks in the middle of its range.
    squares = ((trees[columns] - trees[columns].mean()) ** 2).add_suffix("^2")
    final_set, *new_plot_sets = generate_training_sets(neighborhoods, ALL_TREES_BATCH, settings, seed)
    training_sets = [final_set]
    if trees["plot"].nunique() >= MIN_PLOT_FOLDS:
        training_sets.append(replace(new_plot_sets[0], fold_groups=trees["plot_code"].to_numpy()))
    design = PairDesign(
        replace(neighborhoods, trees=trees.join(squares)), final_set.named_species, [*columns, *squares]
    )
    lasso_settings = LassoSettings(repeats=settings.lasso.repeats, fold_by="trees")
    fits = [
        fit_repeated_lasso(
            design, training_set, settings.folds, lasso_settings, training_set.create_rng("climate")
        )
        for training_set in training_sets
    ]

    # The axes are repeat, linear or squared term, and candidate.
    candidate_terms = slice(-2 * len(columns), None)
    coefficients = [fit.repeat_coefficients[:, candidate_terms].reshape(-1, 2, len(columns)) for fit in fits]
    shares_kept = [values.any(axis=1).mean(axis=0) for values in coefficients]
    entry_lambdas = pd.Series(fits[0].entry_lambdas[candidate_terms].reshape(2, -1).max(axis=0))
    table = {
        "species": neighborhoods.species,
        "candidate": [strip_prefix(column) for column in columns],
        "order_of_entry": entry_lambdas.where(entry_lambdas > 0)
        .rank(ascending=False, method="min")
        .astype("Int64"),
        "coefficient": coefficients[0][:, 0].mean(axis=0),
        "coefficient_of_square": coefficients[0][:, 1].mean(axis=0),
        "share_kept": shares_kept[0],
        "share_kept_new_plots": shares_kept[1] if len(fits) > 1 else np.nan,
    }
    return pd.DataFrame(table).sort_values("order_of_entry", kind="stable")
