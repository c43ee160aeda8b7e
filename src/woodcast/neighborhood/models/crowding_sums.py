"""The crowding sums that the block tests, the mortality models and the response to thinning share."""

import numpy as np
import pandas as pd

from woodcast.neighborhood.preprocessing.columns import FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods

# Exponents (alpha, beta) of the crowding index: the sum over neighbors of DBH^alpha / distance^beta.
TESTED_EXPONENTS = [(1, 0.5), (1, 1), (2, 0.5)]


def format_sum_name(exponents: tuple[float, float], neighbors: str) -> str:
    """`neighbors` is "all", "larger" or "conspecific"."""
    return f"DBH^{exponents[0]:g} / distance^{exponents[1]:g}, {neighbors} neighbors"


def list_sum_names(*neighbors: str) -> list[str]:
    return [format_sum_name(exponents, name) for exponents in TESTED_EXPONENTS for name in neighbors]


def compute_crowding_sums(neighborhoods: Neighborhoods, log_size: FloatArray | None = None) -> pd.DataFrame:
    """Return each tested index over all, larger and conspecific neighbors, indexed like the focal trees.

    `log_size` replaces the pairs' own sizes in the sums.
    """
    focal_log_size = neighborhoods.repeat_per_pair(np.log(neighborhoods.dbh / 10))
    masks = {
        "larger": neighborhoods.log_size > focal_log_size + 1e-9,
        "conspecific": neighborhoods.is_conspecific,
    }
    log_size, sums = neighborhoods.log_size if log_size is None else log_size, {}
    for alpha, beta in TESTED_EXPONENTS:
        terms = np.exp(alpha * log_size - beta * neighborhoods.log_distance)
        sums[format_sum_name((alpha, beta), "all")] = neighborhoods.sum_by_tree(terms)
        for name, mask in masks.items():
            sums[format_sum_name((alpha, beta), name)] = neighborhoods.sum_by_tree(terms * mask)
    return pd.DataFrame(sums, neighborhoods.trees.index)
