"""The three decisions, and how thresholds map probabilities to them."""

from typing import Final, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

type Decision = Literal["accept", "further analysis", "reject"]

ACCEPT: Final = "accept"
FURTHER_ANALYSIS: Final = "further analysis"
REJECT: Final = "reject"
DECISIONS = (ACCEPT, FURTHER_ANALYSIS, REJECT)


class Thresholds(NamedTuple):
    accept_below: float
    reject_from: float


# A key's decisions as scores on the probability scale, and the thresholds that map them back.
DECISION_SCORES: dict[str, float] = {ACCEPT: 0.0, FURTHER_ANALYSIS: 0.5, REJECT: 1.0}
FIXED_THRESHOLDS = Thresholds(0.25, 0.75)


def apply_thresholds(
    min_probability: ArrayLike, max_probability: ArrayLike, accept_below: ArrayLike, reject_from: ArrayLike
) -> np.ndarray:
    """Accept or reject the species whose whole range of possible probabilities gives that decision."""
    conditions = [np.less(max_probability, accept_below), np.greater_equal(min_probability, reject_from)]
    return np.select(conditions, [ACCEPT, REJECT], FURTHER_ANALYSIS)
