"""Convergence thresholds, and rank-normalized R-hat and bulk ESS (Vehtari et al. 2021), vectorized.

The results equal ArviZ's, which computes one quantity at a time and takes longer than the sampling.
"""

from functools import cache

import numpy as np
import scipy

CHAIN_COUNT = 4
MAX_RHAT, MIN_ESS, MAX_DIVERGENT_FRACTION = 1.01, 400, 0.01
BLOCK_SIZE = 128  # quantities per block, which bounds the memory use


def compute_rhat_and_ess(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`draws` is a (quantity, chain, draw) array. A constant quantity gives NaN."""
    rhat, ess = np.empty(len(draws)), np.empty(len(draws))
    half_length = draws.shape[2] // 2
    for start in range(0, len(draws), BLOCK_SIZE):
        block = slice(start, start + BLOCK_SIZE)
        split_chains = np.concatenate([draws[block, :, :half_length], draws[block, :, -half_length:]], axis=1)
        bulk_scores, median = _normalize_ranks(split_chains)
        tail_scores, _ = _normalize_ranks(np.abs(split_chains - median[:, None, None]))
        with np.errstate(all="ignore"):
            rhat[block] = np.maximum(_compute_rhat(bulk_scores), _compute_rhat(tail_scores))
            ess[block] = _compute_ess(bulk_scores)
    return rhat, ess


@cache
def _compute_score_table(size: int) -> np.ndarray:
    """Return the normal scores of the ranks 1, 1.5, 2, ..., `size`."""
    ranks = 1 + np.arange(2 * size - 1) / 2
    return scipy.special.ndtri((ranks - 3 / 8) / (size + 1 / 4))


def _normalize_ranks(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the normal scores of each quantity's pooled ranks, with ties averaged, and its median."""
    pooled = draws.reshape(len(draws), -1)
    size = pooled.shape[1]
    order = (np.argsort(pooled, axis=1) + size * np.arange(len(pooled))[:, None]).ravel()
    sorted_values = pooled.ravel()[order]
    is_run_start = np.append(True, sorted_values[1:] != sorted_values[:-1])
    is_run_start[::size] = True
    run_starts = np.flatnonzero(is_run_start)
    run_lengths = np.diff(run_starts, append=len(sorted_values))
    run_scores = _compute_score_table(size)[2 * (run_starts % size) + run_lengths - 1]
    scores = np.empty(len(sorted_values))
    scores[order] = np.repeat(run_scores, run_lengths)
    median = (sorted_values[(size - 1) // 2 :: size] + sorted_values[size // 2 :: size]) / 2
    return scores.reshape(draws.shape), median


def _compute_rhat(draws: np.ndarray) -> np.ndarray:
    length = draws.shape[2]
    between_variance = draws.mean(axis=2).var(axis=1, ddof=1)
    within_variance = draws.var(axis=2, ddof=1).mean(axis=1)
    return np.sqrt(between_variance / within_variance + (length - 1) / length)


def _compute_ess(draws: np.ndarray) -> np.ndarray:
    """Truncate the autocorrelations by Geyer's initial monotone sequence, as Stan and ArviZ do."""
    _, chain_count, length = draws.shape
    means = draws.mean(axis=2)
    padded_length = scipy.fft.next_fast_len(2 * length, real=True)
    spectrum = scipy.fft.rfft(draws - means[:, :, None], padded_length)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    autocovariance = scipy.fft.irfft(power, padded_length)[:, :length] / length
    within_variance = autocovariance[:, :1] * length / (length - 1)
    total_variance = autocovariance[:, :1] + means.var(axis=1, ddof=1)[:, None]
    autocorrelation = 1 - (within_variance - autocovariance) / total_variance
    autocorrelation[:, 0] = 1.0

    pair_count = (length - 1) // 2
    even_lags = autocorrelation[:, : 2 * pair_count : 2]
    pair_sums = even_lags + autocorrelation[:, 1 : 2 * pair_count : 2]
    is_included = np.logical_and.accumulate(pair_sums > 0, axis=1)
    is_included[:, -1] = False
    cutoff = np.arange(len(draws)), is_included.sum(axis=1)
    tau = 2 * np.sum(np.minimum.accumulate(pair_sums, axis=1) * is_included, axis=1) - 1
    tau += np.where(pair_sums[cutoff] >= 0, even_lags[cutoff], np.maximum(even_lags[cutoff], 0.0))
    size = chain_count * length
    return size / np.maximum(tau, 1 / np.log10(size))
