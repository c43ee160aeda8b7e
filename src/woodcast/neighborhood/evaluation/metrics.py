"""The score of a set of predictions."""

import numpy as np

from woodcast.neighborhood.preprocessing.columns import FloatArray

MIN_SCORED_TREES = 3


def compute_r_squared(observed: FloatArray, predicted: FloatArray) -> float:
    """Return NaN for under MIN_SCORED_TREES trees, constant observations, or a non-finite prediction."""
    if len(observed) < MIN_SCORED_TREES or np.ptp(observed) == 0 or not np.isfinite(predicted).all():
        return float("nan")
    # Not scikit-learn's r2_score, whose import would double the start-up time of a job.
    return float(1 - np.mean((observed - predicted) ** 2) / np.var(observed))
