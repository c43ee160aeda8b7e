"""Summaries of draws of height curves, for measured and for new species."""

from typing import Any

import numpy as np

INTERVAL_PROBABILITIES = (0.05, 0.95)


def build_age_grid(min_age: float, max_age: float, size: int) -> np.ndarray:
    """Return ages evenly spaced in their cube root: denser at young ages, where curvature is greatest."""
    grid = np.linspace(min_age ** (1 / 3), max_age ** (1 / 3), size) ** 3
    grid[[0, -1]] = min_age, max_age
    return grid


def summarize_draws(name: str, draws: np.ndarray) -> dict[str, np.ndarray]:
    """Return the median and the 90% interval of (row, draw) values, as columns prefixed by `name`."""
    median, lower, upper = np.quantile(draws, [0.5, *INTERVAL_PROBABILITIES], axis=1)
    return {name: median, f"{name}_lower_90": lower, f"{name}_upper_90": upper}


def estimate_age_at_height(age: np.ndarray, log_height: np.ndarray, target_cm: float) -> dict[str, Any]:
    """Summarize when the (age, draw) curves first reach `target_cm`. An age outside the grid is NaN."""
    log_deficit = np.log(target_cm) - log_height
    is_reached = log_deficit <= 0
    index, draw = is_reached.argmax(axis=0), np.arange(log_height.shape[1])
    with np.errstate(all="ignore"):
        fraction = log_deficit[index - 1, draw] / (log_deficit[index - 1, draw] - log_deficit[index, draw])
        crossing_age = age[index - 1] + fraction * (age[index] - age[index - 1])
    crossing_age = np.where(is_reached[0], -np.inf, np.where(is_reached.any(axis=0), crossing_age, np.inf))
    quantiles = np.quantile(crossing_age, [0.5, *INTERVAL_PROBABILITIES], method="nearest")
    remarks = [
        f"{name}: " + (f"not reached by {age[-1]:.3g} years" if value > 0 else f"before {age[0]:.3g} years")
        for name, value in zip(("median", "lower limit", "upper limit"), quantiles, strict=True)
        if np.isinf(value)
    ]
    median, lower, upper = np.where(np.isinf(quantiles), np.nan, quantiles)
    return {
        "target_height": target_cm,
        "age": median,
        "age_lower_90": lower,
        "age_upper_90": upper,
        "probability_reached": is_reached.any(axis=0).mean(),
        "youngest_age": age[0],
        "oldest_age": age[-1],
        "remark": "; ".join(remarks),
    }
