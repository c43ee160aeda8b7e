"""How growth or mortality responds to a change in crowding. fit.json has these fields."""

from dataclasses import dataclass

from woodcast.neighborhood.models.crowding_sums import TESTED_EXPONENTS, format_sum_name
from woodcast.neighborhood.models.survival.mortality_model import MortalityModel

# The index by which a neighborhood is more open than another.
OPENNESS_SUM = format_sum_name(TESTED_EXPONENTS[0], "all")


@dataclass(frozen=True)
class CrowdingResponse:
    """The change in log growth or log hazard for each unit of each crowding sum, within blocks.

    covariance: of the coefficients, scaled so that 1.96 standard errors give the 95% interval of Student's t.
    min_crowding: the lowest OPENNESS_SUM among the training trees.
    """

    coefficients: dict[str, float]
    covariance: list[list[float]]
    min_crowding: float


@dataclass(frozen=True)
class MortalityFit:
    """The mortality of one species, or of the pooled `species`. `response` is None if it is not estimable."""

    species: list[str]
    model: MortalityModel
    response: CrowdingResponse | None
