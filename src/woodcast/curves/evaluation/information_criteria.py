"""PSIS-LOO and WAIC, which score the prediction of one more plant of a training species."""

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from woodcast.curves.models.forecasts import iterate_species_blocks
from woodcast.curves.models.posterior import DRAW_COUNT, Posterior

MAX_PARETO_K = 0.7


def compute_log_likelihood(posterior: Posterior, species: str, rows: pd.DataFrame) -> np.ndarray:
    """Return the (row, draw) log densities of log height, for rows of one training species."""
    age = rows["age"].to_numpy()
    mean = posterior.get_species_curve(species, in_sample=True).predict_log_height(age)
    sd = posterior.predict_plant_sd(age)
    z_scores = (np.log(rows["height"].to_numpy())[:, None] - mean) / sd
    return -0.5 * z_scores**2 - np.log(sd * np.sqrt(2 * np.pi))


def _smooth_weights(log_likelihood: np.ndarray) -> tuple[np.ndarray, float]:
    """Return one row's log importance weights and Pareto k; raw weights if the tail draws are constant."""
    try:
        log_weights, pareto_k = array_stats.psislw(log_likelihood)
    except ValueError:
        return -log_likelihood - logsumexp(-log_likelihood), np.inf
    return log_weights, float(pareto_k)


def compute_information_criteria(posterior: Posterior, heights: pd.DataFrame) -> dict[str, float]:
    blocks: list[np.ndarray] = []
    for species, rows in iterate_species_blocks(heights):
        log_likelihood = compute_log_likelihood(posterior, species, rows)
        log_weights, pareto_k = zip(*map(_smooth_weights, log_likelihood), strict=True)
        lppd = logsumexp(log_likelihood, axis=1) - np.log(DRAW_COUNT)
        elpd_loo = logsumexp(log_likelihood + np.array(log_weights), axis=1)
        blocks.append(np.array([lppd, elpd_loo, log_likelihood.var(axis=1), pareto_k]))
    lppd, elpd_loo, p_waic, pareto_k = np.concatenate(blocks, axis=1)
    elpd_waic, sqrt_row_count = lppd - p_waic, np.sqrt(len(heights))
    return {
        "elpd_loo": elpd_loo.sum(),
        "elpd_loo_se": elpd_loo.std(ddof=1) * sqrt_row_count,
        "p_loo": (lppd - elpd_loo).sum(),
        "high_pareto_k": int(np.sum(~(pareto_k <= MAX_PARETO_K))),
        "elpd_waic": elpd_waic.sum(),
        "elpd_waic_se": elpd_waic.std(ddof=1) * sqrt_row_count,
        "p_waic": p_waic.sum(),
        "waic": -2 * elpd_waic.sum(),
    }
