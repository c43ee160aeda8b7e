"""The data and priors of one fit as arrays, computed from its training species only."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from woodcast.curves.models.design import Term, TraitSet, build_design_matrix, fit_terms
from woodcast.curves.models.specification import ModelSpecification, Scaling

PUBLISHED_COEFFICIENT_SD = 10.0
PUBLISHED_SD_SCALE = 2.0
SPECIES_LOG_HEIGHT_SD = 0.6  # a priori, species' heights differ by a factor of about 2
# The gamma prior of the SDs among species has mass near 0, for traits that explain most of the variance, and
# a light upper tail, where the sigmoid forms have minor modes.
SD_GAMMA_SHAPE = 2.0
# The prior of the correlations among a species' parameters. In most forms the asymptote and the rate are
# negatively correlated, so independent draws would give new species curves unlike the fitted ones.
LKJ_SHAPE = 2.0
SIGMA_SCALE = 1.0
EFFECT_SD_MEDIAN = 0.15
# The half-normal prior of the trait scale: the SD that the traits explain, as a fraction of the SD among
# species. Its mode at 0 lets the data shrink the effects of uninformative traits.
TRAIT_SCALE_SD = 0.5


@dataclass(frozen=True)
class Stratum:
    """The contrasts among the levels of one random effect that no change of the curves can reproduce.

    Their `mean_square` has the expectation sigma^2 + `level_weight` sd^2, plus that term of a nested effect.
    """

    degrees_of_freedom: float
    mean_square: float
    level_weight: float


@dataclass(frozen=True)
class FitProblem:
    """The sufficient statistics of the training heights by cell, the design matrix and the priors."""

    specification: ModelSpecification
    scaling: Scaling
    species: list[str]
    cell_species: np.ndarray  # indices into `species`
    cell_log_x: np.ndarray
    cell_count: np.ndarray
    cell_weight: np.ndarray  # the count, divided by the residual variance relative to sigma^2
    cell_mean: np.ndarray  # of log(height / base height)
    cell_variance: np.ndarray  # the mean squared deviation from `cell_mean`
    cell_levels: dict[str, np.ndarray]  # random effect -> the index of each cell's level
    terms: list[list[Term]]  # by parameter
    design: np.ndarray  # (parameter, species, coefficient)
    coefficient_mean: np.ndarray
    coefficient_sd: np.ndarray  # for a trait effect, at a trait scale of 1
    species_sd: np.ndarray  # the prior mean or, under the published hierarchy, the half-normal's scale
    # `residual_structure.estimate_residual_structure` sets the remaining fields.
    degrees_of_freedom: float  # of the heights, without those of the strata
    strata: dict[str, Stratum] = field(default_factory=dict)
    sigma_exponent: tuple[float, float] = (0.0, 0.0)  # estimate and standard error

    @property
    def within_cell_squares(self) -> float:
        return float(self.cell_weight @ self.cell_variance)

    @property
    def is_scaled_coefficient(self) -> np.ndarray:
        """Whether the trait scale multiplies each coefficient's prior SD."""
        is_intercept = np.isin(np.arange(len(self.coefficient_sd)), self.intercept_columns)
        return ~is_intercept & (not self.specification.is_published)

    @property
    def intercept_columns(self) -> np.ndarray:
        return _compute_column_offsets(self.terms)[:-1]

    @property
    def output_sizes(self) -> dict[str, int]:
        """The size of each deterministic of the PyMC model."""
        specification = self.specification
        sd_count = 1 + len(self.terms) + len(specification.correlated_pairs)
        sizes = {"coefficients": len(self.coefficient_sd), "sds": sd_count}
        sizes |= dict.fromkeys(specification.form.parameters, len(self.species))
        sizes |= {"effect_sds": len(specification.effects)}
        return sizes if specification.is_published else sizes | {"trait_scale": 1}

    def predict_cells(self, theta: np.ndarray) -> np.ndarray:
        """Return the curve at each cell, from (parameter, ..., species) values."""
        return self.specification.evaluate_curve(self.cell_log_x, theta, self.cell_species)

    def linearize_cells(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the curve at each cell and its (parameter, cell) Jacobian."""
        return self.specification.linearize_curve(self.cell_log_x, theta, self.cell_species)

    def sum_by_species(self, values: np.ndarray) -> np.ndarray:
        """Sum the last axis of `values`, which has one element per cell, within each species."""
        first_cells = np.flatnonzero(np.diff(self.cell_species, prepend=-1))
        return np.add.reduceat(values, first_cells, axis=-1)

    def merge_levels(self) -> Self:
        """Return the same likelihood for the curves, with one cell per species and age."""
        is_first = (np.diff(self.cell_species, prepend=-1) != 0) | (
            np.diff(self.cell_log_x, prepend=np.inf) != 0
        )
        merged_cells = np.cumsum(is_first) - 1
        weight = np.bincount(merged_cells, self.cell_weight)
        mean = np.bincount(merged_cells, self.cell_weight * self.cell_mean) / weight
        variance = self.cell_variance + (self.cell_mean - mean[merged_cells]) ** 2
        return replace(
            self,
            cell_species=self.cell_species[is_first],
            cell_log_x=self.cell_log_x[is_first],
            cell_count=np.bincount(merged_cells, self.cell_count),
            cell_weight=weight,
            cell_mean=mean,
            cell_variance=np.bincount(merged_cells, self.cell_weight * variance) / weight,
            cell_levels={},
        )


def _compute_column_offsets(terms: list[list[Term]]) -> np.ndarray:
    """Return each parameter's first column in the design matrix, followed by the column count."""
    return np.cumsum([0, *(1 + len(parameter_terms) for parameter_terms in terms)])


def build_problem(
    specification: ModelSpecification, heights: pd.DataFrame, traits: pd.DataFrame, trait_set: TraitSet
) -> FitProblem:
    """`heights` holds the training rows, sorted by species. `traits` may also hold other species."""
    cell_columns = ["species", "age", *specification.effects]
    log_height = np.log(heights["height"].to_numpy(dtype=float))
    row_cells = heights.groupby(cell_columns, sort=False).ngroup().to_numpy()
    cell_count = np.bincount(row_cells).astype(float)
    mean_log_height = np.bincount(row_cells, log_height) / cell_count
    cells = heights.iloc[np.unique(row_cells, return_index=True)[1]]
    cell_species, species = pd.factorize(cells["species"])
    age = cells["age"].to_numpy(dtype=float)
    scaling = Scaling.from_training_data(specification, age, mean_log_height)

    training_traits = traits.reindex(species)
    all_terms = fit_terms(training_traits)
    terms = [
        [term for term in all_terms if term.trait in trait_set.get(parameter, ())]
        for parameter in specification.form.parameters
    ]
    offsets = _compute_column_offsets(terms)
    design = np.zeros((len(terms), len(species), offsets[-1]))
    for index, parameter_terms in enumerate(terms):
        columns = slice(offsets[index], offsets[index + 1])
        design[index, :, columns] = build_design_matrix(parameter_terms, training_traits)[0]

    cell_log_x, cell_mean = scaling.to_log_x(age), mean_log_height - scaling.log_base_height
    if specification.is_published:
        coefficient_mean = np.zeros(offsets[-1])
        coefficient_sd = np.full(offsets[-1], PUBLISHED_COEFFICIENT_SD)
        species_sd = np.full(len(terms), PUBLISHED_SD_SCALE)
    else:
        coefficient_mean, coefficient_sd, species_sd = _compute_regularized_priors(
            specification, cell_log_x, cell_mean, terms
        )
    return FitProblem(
        specification=specification,
        scaling=scaling,
        species=list(species),
        cell_species=cell_species,
        cell_log_x=cell_log_x,
        cell_count=cell_count,
        cell_weight=cell_count,
        cell_mean=cell_mean,
        cell_variance=np.bincount(row_cells, (log_height - mean_log_height[row_cells]) ** 2) / cell_count,
        cell_levels={effect: pd.factorize(cells[effect])[0] for effect in specification.effects},
        terms=terms,
        design=design,
        coefficient_mean=coefficient_mean,
        coefficient_sd=coefficient_sd,
        species_sd=species_sd,
        degrees_of_freedom=len(heights),
    )


def _compute_regularized_priors(
    specification: ModelSpecification, cell_log_x: np.ndarray, cell_mean: np.ndarray, terms: list[list[Term]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the prior means and SDs of the coefficients, and the prior means of the SDs among species."""
    form = specification.form
    grand_mean = float(cell_mean.mean())
    if form.is_additive:
        priors = [(grand_mean, form.alpha_sd, SPECIES_LOG_HEIGHT_SD)]
    else:
        theta = np.array([0.0, *(prior.mean for prior in form.priors)])
        log_alpha = np.log(grand_mean / specification.evaluate_curve(cell_log_x, theta).mean())
        priors = [(log_alpha, form.alpha_sd, SPECIES_LOG_HEIGHT_SD / max(grand_mean, 2.0))]
    for prior in form.priors:
        factor = prior.compute_sd_factor(*np.exp([cell_log_x.min(), cell_log_x.max()]))
        priors.append((prior.mean, prior.sd * factor, prior.species_sd * factor))

    means, sds = [], []
    for (intercept_mean, intercept_sd, species_sd), parameter_terms in zip(priors, terms, strict=True):
        term_count = len(parameter_terms)
        means += [intercept_mean] + [0.0] * term_count
        # The traits' expected variance does not depend on the term count, so traits may outnumber species.
        sds += [intercept_sd] + [species_sd / term_count**0.5 / term.nominal_sd for term in parameter_terms]
    return np.array(means), np.array(sds), np.array([species_sd for *_, species_sd in priors])
