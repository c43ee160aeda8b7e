"""The structure of a model, and the scaling of age and height that its training data determine."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np

from woodcast.curves.models.forms import FORMS, INVERSE_LINKS, Form

type ModelKey = tuple[str, str]
MODEL_COLUMNS = ["form", "trait_set"]  # the parts of a ModelKey

# In log cm. Clipping keeps every score finite when a tail draw of an unbounded form overflows.
LOG_HEIGHT_RANGE = (float(np.log(1e-3)), float(np.log(15_000.0)))
MAX_AGE_ZERO_YEARS = 0.5


@dataclass(frozen=True)
class ModelSpecification:
    """The structure of a model. The field names are part of the posterior format."""

    form_name: str
    hierarchy: str
    effects: tuple[str, ...] = ()

    @property
    def form(self) -> Form:
        return FORMS[self.form_name]

    @property
    def is_published(self) -> bool:
        return self.hierarchy == "published"

    @property
    def correlated_pairs(self) -> list[tuple[int, int]]:
        """Indices of the parameters that are correlated among species. The paper's are independent."""
        return [] if self.is_published else list(combinations(range(len(self.form.parameters)), 2))

    def get_link(self, index: int) -> str:
        """Return the scale on which species are normally distributed in parameter `index`. Alpha is 0."""
        if self.is_published or (index == 0 and self.form.is_additive):
            return "identity"
        return "log" if index == 0 else self.form.priors[index - 1].link

    def invert_link(self, xp: Any, index: int, value: Any) -> Any:
        """Convert parameter `index` from its link scale to its natural scale, with the array module `xp`."""
        return INVERSE_LINKS[self.get_link(index)](xp, value)

    def evaluate_shape(self, xp: Any, x: Any, log_x: Any, shape_parameters: Sequence[Any]) -> Any:
        """Return the factor or summand of alpha, from the other parameters on their natural scales."""
        regularized_shape = None if self.is_published else self.form.regularized_shape
        return (regularized_shape or self.form.shape)(xp, x, log_x, *shape_parameters)

    def apply_alpha(self, alpha: Any, shape: Any) -> Any:
        return alpha + shape if self.form.is_additive else alpha * shape

    def evaluate_curve(
        self, log_x: np.ndarray, theta: np.ndarray, species_indices: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the curve at `log_x`, for link-scale parameters stacked on the first axis of `theta`.

        species_indices: for each element of `log_x`, an index into the last axis of `theta`.
        """
        with np.errstate(all="ignore"):
            parameters = [self.invert_link(np, index, value) for index, value in enumerate(theta)]
            if species_indices is not None:
                parameters = [value[..., species_indices] for value in parameters]
            alpha, *shape_parameters = parameters
            return self.apply_alpha(alpha, self.evaluate_shape(np, np.exp(log_x), log_x, shape_parameters))

    def linearize_curve(
        self, log_x: np.ndarray, theta: np.ndarray, species_indices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the curve at `log_x` and its (parameter, x) Jacobian, for (parameter, species) `theta`."""
        step = 1e-6 * (theta if self.is_published else np.ones_like(theta))
        offsets = np.eye(len(theta), len(theta) + 1, 1)[:, :, None] * step[:, None]
        curves = self.evaluate_curve(log_x, theta[:, None] + offsets, species_indices)
        return curves[0], (curves[1:] - curves[0]) / step[:, species_indices]


@dataclass(frozen=True)
class Scaling:
    """log x = (log age - log_reference_age) / stretch, and the curve is log height - log_base_height.

    The field names are part of the posterior format.
    age_zero: the age in years that replaces 0, at which most forms are undefined.
    youngest, oldest: the range of the training ages, in years.
    """

    age_zero: float
    log_reference_age: float
    stretch: float
    log_base_height: float
    youngest: float
    oldest: float

    @classmethod
    def from_training_data(
        cls, specification: ModelSpecification, age: np.ndarray, mean_log_height: np.ndarray
    ) -> Self:
        """`age` (years) and `mean_log_height` (log cm) have one element per training cell."""
        age_zero = float(np.min(age[age > 0] / 2, initial=MAX_AGE_ZERO_YEARS))
        log_age = np.log(np.where(age > 0, age, age_zero))
        log_reference_age, stretch, log_base_height = 0.0, 1.0, 0.0
        if not specification.is_published:
            log_reference_age = float(log_age.mean())
            # Most forms are positive, which means above 1 cm. Shorter seedlings need a lower power of 10.
            exponent = np.floor(mean_log_height.min() / np.log(10) - 0.1)
            log_base_height = min(0.0, float(np.log(10) * exponent))
        if specification.form.normalizes_log_age:
            log_reference_age, stretch = float(log_age.min()), float(np.ptp(log_age)) or 1.0
        youngest, oldest = np.exp([log_age.min(), log_age.max()]).tolist()
        return cls(age_zero, log_reference_age, stretch, log_base_height, youngest, oldest)

    def to_log_x(self, age: np.ndarray) -> np.ndarray:
        log_age = np.log(np.where(age > 0, age, self.age_zero))
        return (log_age - self.log_reference_age) / self.stretch

    def center_log_age(self, log_x: np.ndarray) -> np.ndarray:
        """Return log age, clipped to the training range and relative to the midpoint of that range."""
        lower, upper = np.log([self.youngest, self.oldest])
        return np.clip(log_x * self.stretch + self.log_reference_age, lower, upper) - (lower + upper) / 2

    def to_log_height(self, curve: np.ndarray) -> np.ndarray:
        """Return log height in cm, clipped to `LOG_HEIGHT_RANGE`. NaN counts as an overflow."""
        return np.clip(np.where(np.isnan(curve), np.inf, curve) + self.log_base_height, *LOG_HEIGHT_RANGE)
