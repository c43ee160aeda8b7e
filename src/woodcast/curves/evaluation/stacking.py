"""The two combinations of a study's models.

The stack predicts unmeasured species: the plain average of the quantiles of those models whose held-out CRPS
is not clearly above the lowest. The weighted fit describes measured species: a mixture of the models,
weighted by how well they fit the measured heights.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd
from scipy import special

from woodcast.curves.models.forecasts import build_forecast, get_quantiles
from woodcast.curves.models.posterior import Posterior

MAX_STANDARD_ERRORS = 2.0


def select_models(species_crps: np.ndarray) -> np.ndarray:
    """Return a mask of the columns within `MAX_STANDARD_ERRORS` of the lowest mean, paired by species."""
    differences = species_crps - species_crps[:, [species_crps.mean(axis=0).argmin()]]
    standard_errors = differences.std(axis=0, ddof=1) / np.sqrt(len(differences))
    return differences.mean(axis=0) <= MAX_STANDARD_ERRORS * standard_errors


def stack_held_out_forecasts(
    forecasts: Sequence[pd.DataFrame], species_crps: pd.DataFrame, cells: pd.DataFrame
) -> pd.DataFrame:
    """Return each species' forecast from the models that the other species select.

    `forecasts` has one element for each column of `species_crps`, with one row for each of `cells`.
    """
    parts = []
    for species, positions in cells.groupby("species", sort=False).indices.items():
        is_selected = select_models(species_crps.drop(index=species).to_numpy())
        parts.append(
            average_forecasts([forecast.iloc[positions] for forecast in compress(forecasts, is_selected)])
        )
    return pd.concat(parts, ignore_index=True)


def average_forecasts(forecasts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Average the quantiles of log height. The forecasts have the same cells, in the same order."""
    median = np.mean([forecast["median"] for forecast in forecasts], axis=0)
    quantiles = sum(map(get_quantiles, forecasts[1:]), get_quantiles(forecasts[0])) / len(forecasts)
    return build_forecast(forecasts[0]["cell"], median, quantiles)


def compute_design_effect(posterior: Posterior, heights: pd.DataFrame) -> float:
    """Return Kish's design effect: the number of heights that are worth one independent height."""
    values = posterior.values
    variances = {effect: np.median(values[f"{effect}_sd"]) ** 2 for effect in posterior.specification.effects}
    total_variance = np.median(values["sigma"]) ** 2 + sum(variances.values())
    design_effect = 1.0
    for effect, variance in variances.items():
        level_sizes = heights[effect].value_counts()
        design_effect += ((level_sizes**2).sum() / len(heights) - 1) * variance / total_variance
    return design_effect


def compute_fit_weights(elpd: np.ndarray, design_effect: float) -> np.ndarray:
    """Return Akaike-type weights, with `elpd` divided by the design effect as in QAIC."""
    return special.softmax(elpd / design_effect).clip(np.finfo(float).tiny)  # any subset can be renormalized
