"""Forecasts: predictive distributions of log height in cm, stored as quantiles, with one row per cell."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from woodcast.curves.models.posterior import DRAW_COUNT, Curve, Posterior, draw_plant_z_scores

QUANTILE_COUNT = 200
QUANTILE_PROBABILITIES = (np.arange(QUANTILE_COUNT) + 0.5) / QUANTILE_COUNT
MAX_BLOCK_ROWS = 500  # bounds the memory of a (row, draw) array


def get_cells(heights: pd.DataFrame) -> pd.DataFrame:
    """Return the species, age and number of each cell."""
    return heights[["species", "age", "cell"]].drop_duplicates("cell")


def iterate_species_blocks(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each species' rows, in blocks of at most `MAX_BLOCK_ROWS`."""
    for species, group in rows.groupby("species", sort=False):
        for start in range(0, len(group), MAX_BLOCK_ROWS):
            yield str(species), group.iloc[start : start + MAX_BLOCK_ROWS]


def _forecast_cells(
    posterior: Posterior, cells: pd.DataFrame, get_curve: Callable[[str], Curve], seed: int
) -> pd.DataFrame:
    forecasts = []
    for species, block in iterate_species_blocks(cells):
        age = block["age"].to_numpy()
        mean, sd = get_curve(species).predict_log_height(age), posterior.predict_plant_sd(age)
        draws = np.sort(mean + sd * draw_plant_z_scores(seed, species), axis=1)
        quantiles = draws.reshape(len(block), QUANTILE_COUNT, DRAW_COUNT // QUANTILE_COUNT).mean(axis=2)
        forecasts.append(build_forecast(block["cell"], np.median(mean, axis=1), quantiles))
    return pd.concat(forecasts, ignore_index=True)


def forecast_training_species(posterior: Posterior, cells: pd.DataFrame, seed: int) -> pd.DataFrame:
    return _forecast_cells(posterior, cells, partial(posterior.get_species_curve, in_sample=True), seed)


def forecast_new_species(
    posterior: Posterior, cells: pd.DataFrame, traits: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """Forecast from `traits` only. The heights in `cells` are not read."""
    return _forecast_cells(
        posterior, cells, lambda species: posterior.draw_new_species_curve(species, traits, seed), seed
    )


def build_forecast(cell_ids: Iterable[int], median: np.ndarray, quantiles: np.ndarray) -> pd.DataFrame:
    """`median` is that of the curve, and the (cell, quantile) array `quantiles` is for one plant."""
    return pd.DataFrame(
        {"cell": list(cell_ids), "median": median, "quantiles": list(quantiles.astype("float32"))}
    )


def get_quantiles(forecast: pd.DataFrame) -> np.ndarray:
    """Return the (cell, quantile) array of a forecast."""
    return np.stack(forecast["quantiles"].to_list()).astype(float)


def interpolate_quantile(quantiles: np.ndarray, probability: float) -> np.ndarray:
    index, fraction = divmod(probability * QUANTILE_COUNT - 0.5, 1)
    return (1 - fraction) * quantiles[:, int(index)] + fraction * quantiles[:, int(index) + 1]
