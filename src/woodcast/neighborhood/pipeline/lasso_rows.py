"""The rows of one LASSO fit, with which R's cv.glmnet repeats it."""

import pandas as pd

from woodcast.exceptions import InputError
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.models.lasso.pair_model import tabulate_pair_rows
from woodcast.neighborhood.models.lasso.tree_model import tabulate_tree_rows
from woodcast.neighborhood.models.training_sets import generate_training_sets
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods

_ROW_FUNCTIONS = {"lasso": tabulate_pair_rows, "lasso_tree": tabulate_tree_rows}


def tabulate_lasso_rows(
    neighborhoods: Neighborhoods,
    species: str,
    split: int,
    method: str,
    settings: NeighborhoodSettings,
    seed: int,
) -> pd.DataFrame:
    """Return the training rows, with the columns `fold` (from 1), `response` and each term."""
    if method not in _ROW_FUNCTIONS:
        raise InputError(f"method is '{method}'. Use {' or '.join(_ROW_FUNCTIONS)}.")
    subset = neighborhoods.select_trees((neighborhoods.trees["species"] == species).to_numpy())
    for batch in settings.split_batches if len(subset) else []:
        for training_set in generate_training_sets(subset, batch, settings, seed):
            if training_set.split == split:
                return _ROW_FUNCTIONS[method](subset, training_set, settings)
    raise InputError(
        f"There is no fit for species '{species}' and split {split}. Use a pair from lasso_path.csv."
    )
