"""The area under the ROC curve, which leakage detection, permutation importance and evaluation share."""

import numpy as np
from numpy.typing import ArrayLike


def compute_placements(scores: np.ndarray, reference_scores: np.ndarray) -> np.ndarray:
    """Return DeLong's placement values: the share of `reference_scores` below each score, ties halved."""
    reference = np.sort(reference_scores)
    rank_sums = np.searchsorted(reference, scores) + np.searchsorted(reference, scores, "right")
    return rank_sums / (2 * len(reference))


def compute_auc(score: ArrayLike, naturalized: ArrayLike) -> float:
    """Return the AUC, or NaN if only one outcome occurs."""
    scores, is_naturalized = np.asarray(score, dtype=float), np.asarray(naturalized) == 1
    if is_naturalized.all() or not is_naturalized.any():
        return np.nan
    return float(compute_placements(scores[is_naturalized], scores[~is_naturalized]).mean())
