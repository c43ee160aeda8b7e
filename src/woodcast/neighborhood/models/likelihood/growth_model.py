"""The growth model of the paper's equations 1 to 5: its parameters, predictions and likelihood."""

from dataclasses import dataclass, field, replace

import numpy as np

from woodcast.io.text import normalize_name
from woodcast.neighborhood.preprocessing.columns import COVARIATE_PREFIX, BoolArray, FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import POOLED_CLASS, Neighborhoods

# Each structure is nested in the next.
STRUCTURES = ("none", "equivalent", "conspecific", "species")
LAMBDA_PREFIX = "lambda:"


@dataclass(frozen=True)
class GrowthModel:
    """One fitted structure. Growth is in mm a year, x0 in cm and distance in m. fit.json has these fields.

    climate: the optimum and width of each covariate's Gaussian effect.
    named: the neighbor species with a coefficient of their own.
    competition: C x lambda for each named species and then for all others, for DBH in units of 10 cm.
    sigma_power: the residual SD is sigma x (DBH / 10 cm) ^ sigma_power.
    max_growth_mm: a cap on predictions, or None.
    """

    structure: str
    gmax: float
    x0: float
    xb: float
    sigma: float
    climate: dict[str, list[float]] = field(default_factory=dict)
    alpha: float = 0.0
    beta: float = 0.0
    named: list[str] = field(default_factory=list)
    competition: list[float] = field(default_factory=list)
    sigma_power: float = 0.0
    max_growth_mm: float | None = None

    @property
    def max_competition(self) -> float:
        """The paper's C."""
        return max(self.competition, default=0.0)

    @property
    def lambdas(self) -> FloatArray:
        """Competition relative to the strongest class; NaN if there is no competition."""
        return np.array(self.competition) / (self.max_competition or np.nan)

    @property
    def class_names(self) -> list[str]:
        """The neighbor classes that have a lambda, in the order of `competition`."""
        if self.structure == "conspecific":
            return ["conspecific", "heterospecific"]
        return [*self.named, POOLED_CLASS] if self.structure == "species" else []

    @property
    def lambda_names(self) -> list[str]:
        return [LAMBDA_PREFIX + name for name in self.class_names]

    def get_parameters(self) -> dict[str, float]:
        """Return the parameters under the paper's names."""
        parameters = {"gmax": self.gmax, "X0": self.x0, "Xb": self.xb}
        for name, (optimum, width) in self.climate.items():
            parameters |= {f"{name}:optimum": optimum, f"{name}:width": width}
        if self.competition:
            parameters |= {"C": self.max_competition, "alpha": self.alpha, "beta": self.beta}
            parameters |= zip(self.lambda_names, self.lambdas.tolist(), strict=False)
        parameters["sigma"] = self.sigma
        return parameters | ({"sigma_power": self.sigma_power} if self.sigma_power else {})

    def select_neighbors(self, species: list[str]) -> GrowthModel:
        """Return the same model with only `species` named, under those spellings."""
        competition = dict(zip(map(normalize_name, self.named), self.competition, strict=False))
        values = [competition.get(normalize_name(name), self.competition[-1]) for name in species]
        return replace(self, named=species, competition=[*values, self.competition[-1]])

    def compute_size_effect(self, dbh_cm: FloatArray) -> FloatArray:
        return np.exp(-0.5 * (np.log(dbh_cm / self.x0) / self.xb) ** 2)

    def compute_covariate_effect(self, name: str, values: FloatArray) -> FloatArray:
        optimum, width = self.climate[name]
        return np.exp(-0.5 * ((values - optimum) / width) ** 2)

    def compute_crowding(self, neighborhoods: Neighborhoods) -> FloatArray:
        """Return C x NCI for each tree. The crowding effect is exp(-C x NCI)."""
        if not self.competition:
            return np.zeros(len(neighborhoods))
        terms = neighborhoods.compute_crowding_terms(self.alpha, self.beta)
        return neighborhoods.sum_by_class(terms, self.named) @ self.competition

    def predict(self, neighborhoods: Neighborhoods) -> FloatArray:
        size_effect = self.compute_size_effect(neighborhoods.dbh)
        growth = self.gmax * size_effect * np.exp(-self.compute_crowding(neighborhoods))
        for name in self.climate:
            growth *= self.compute_covariate_effect(name, neighborhoods.get_column(COVARIATE_PREFIX + name))
        return growth.clip(max=self.max_growth_mm or np.inf)

    def compute_residual_sd(self, dbh_cm: FloatArray) -> FloatArray:
        return self.sigma * (dbh_cm / 10) ** self.sigma_power

    def compute_negative_log_likelihood(self, neighborhoods: Neighborhoods, mask: BoolArray) -> float:
        residual_sd = self.compute_residual_sd(neighborhoods.dbh)
        z_scores = (neighborhoods.growth - self.predict(neighborhoods)) / residual_sd
        return float(np.sum((0.5 * z_scores**2 + np.log(residual_sd * np.sqrt(2 * np.pi)))[mask]))
