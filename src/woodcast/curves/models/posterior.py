"""The draws of one fit, and the heights that they predict for fitted and for new species."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from woodcast.curves.models.design import Term, build_design_matrix
from woodcast.curves.models.specification import ModelSpecification, Scaling
from woodcast.io.text import normalize_name
from woodcast.random_state import create_rng

DRAW_COUNT = 2000  # used for every prediction
# The data cannot show that a trait's effect continues beyond the training range, and through a log link it
# can make a shrub 100 m tall. So each draw clips the trait at an exponential distance with this mean, in SDs.
MEAN_EXTRAPOLATION_MARGIN = 1.0
IN_SAMPLE_SUFFIX = "_in_sample"


def draw_stratified_uniform(seed: int, species: str, stream: str) -> np.ndarray:
    """Return the midpoints of `DRAW_COUNT` equal strata of (0, 1), in random order.

    All models use the same values for a species (common random numbers), so most Monte Carlo error cancels
    from the differences between models.
    """
    return (create_rng(seed, normalize_name(species), stream).permutation(DRAW_COUNT) + 0.5) / DRAW_COUNT


def draw_plant_z_scores(seed: int, species: str) -> np.ndarray:
    """Return `DRAW_COUNT` standardized residuals of log height."""
    return special.ndtri(draw_stratified_uniform(seed, species, "plant"))


@dataclass(frozen=True)
class Curve:
    """Draws of the curve of one species' median plant.

    parameters: the (parameter, draw) values for the sites and plants that were measured.
    shift: their change for another sample of sites and plants. It is a linear response, so it acts through
        the Jacobian at `linearization_point`; added to the parameters, it would leave a form's curved ridge.
    """

    specification: ModelSpecification
    scaling: Scaling
    parameters: np.ndarray
    shift: np.ndarray | None = None
    linearization_point: np.ndarray | None = None

    def select_draws(self, is_selected: np.ndarray) -> Self:
        shift = None if self.shift is None else self.shift[:, is_selected]
        return replace(self, parameters=self.parameters[:, is_selected], shift=shift)

    def predict_log_height(self, age: np.ndarray) -> np.ndarray:
        """Return the (age, draw) log heights in cm, for `age` in years."""
        log_x = self.scaling.to_log_x(np.asarray(age, dtype=float))
        curve = self.specification.evaluate_curve(log_x[:, None], self.parameters)
        if self.linearization_point is not None:
            point, indices = self.linearization_point[:, None], np.zeros(len(log_x), dtype=int)
            curve += self.specification.linearize_curve(log_x, point, indices)[1].T @ self.shift
        return self.scaling.to_log_height(curve)


@dataclass(frozen=True)
class Posterior:
    """`values` maps names to (size, chain, draw) arrays, with each parameter on its link scale.

    The names are sigma; for each parameter p, p (by species), p_coefficients and p_sd; under the regularized
    hierarchy, sigma_exponent, correlation (by pair of parameters) and, with traits, trait_scale. With random
    effects there are also e_sd for each effect e, p_in_sample and p_coefficients_in_sample. The last two hold
    for the sites and plants that were measured, and p and p_coefficients for the population of those.
    """

    specification: ModelSpecification
    scaling: Scaling
    species: list[str]
    terms: list[list[Term]]  # by parameter
    values: dict[str, np.ndarray]
    statistics: dict[str, np.ndarray]  # the sampler's, as (chain, draw) arrays
    linearization_point: np.ndarray | None = None  # (parameter, species), if there are in-sample values
    observations: pd.DataFrame | None = None  # the species, age and height of a fit to all species
    is_thinned: bool = True  # False gives the curves of training species every draw

    @cached_property
    def thinned_values(self) -> dict[str, np.ndarray]:
        """The values at `DRAW_COUNT` evenly spaced draws, as (size, draw) arrays."""
        sigma = self.values["sigma"]
        count = DRAW_COUNT if self.is_thinned else sigma.size
        chain, draw = np.divmod(np.arange(count) * sigma.size // count, sigma.shape[2])
        return {name: values[:, chain, draw] for name, values in self.values.items()}

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return self.specification.form.parameters

    @property
    def pair_names(self) -> list[str]:
        names = self.parameter_names
        return [f"{names[first]}, {names[second]}" for first, second in self.specification.correlated_pairs]

    @cached_property
    def _cholesky_factors(self) -> np.ndarray:
        """The (draw, parameter, parameter) factors of the correlation matrix."""
        matrix = np.tile(np.eye(len(self.terms)), (DRAW_COUNT, 1, 1))
        pairs = self.specification.correlated_pairs
        for (column, row), values in zip(pairs, self.thinned_values["correlation"], strict=True):
            matrix[:, row, column] = values
        return np.linalg.cholesky(matrix)

    @property
    def distinct_terms(self) -> list[Term]:
        return list(dict.fromkeys(term for parameter_terms in self.terms for term in parameter_terms))

    def get_species_curve(self, species: str, *, in_sample: bool = False) -> Curve:
        """Return the curve of a training species; with `in_sample`, at the sites where it was measured."""
        index = self.species.index(species)

        def stack_parameters(suffix: str) -> np.ndarray:
            return np.stack([self.thinned_values[name + suffix][index] for name in self.parameter_names])

        if self.linearization_point is None:
            return Curve(self.specification, self.scaling, stack_parameters(""))
        parameters = stack_parameters(IN_SAMPLE_SUFFIX)
        if in_sample:
            return Curve(self.specification, self.scaling, parameters)
        shift = stack_parameters("") - parameters
        return Curve(self.specification, self.scaling, parameters, shift, self.linearization_point[:, index])

    def compute_expected_curve(self, design: np.ndarray) -> Curve:
        """Return the curve of the expected parameters, for a (draw, 1 + distinct term) design matrix."""
        terms = self.distinct_terms

        def compute_parameters(suffix: str) -> np.ndarray:
            parameters = np.empty((len(self.terms), DRAW_COUNT))
            for index, name in enumerate(self.parameter_names):
                columns = [0, *(1 + terms.index(term) for term in self.terms[index])]
                coefficients = self.thinned_values[f"{name}_coefficients{suffix}"]
                parameters[index] = np.sum(design[:, columns].T * coefficients, axis=0)
            return parameters

        if self.linearization_point is None:
            return Curve(self.specification, self.scaling, compute_parameters(""))
        parameters = compute_parameters(IN_SAMPLE_SUFFIX)
        shift = compute_parameters("") - parameters
        return Curve(
            self.specification, self.scaling, parameters, shift, self.linearization_point.mean(axis=1)
        )

    def draw_new_species_curve(self, species: str, traits: pd.DataFrame, seed: int) -> Curve:
        """Return the curve of a species that is known only by its row of `traits`."""
        # One matrix serves all parameters, so that they share the imputed value of a missing trait.
        terms = self.distinct_terms
        rng = create_rng(seed, normalize_name(species), "traits")
        design = build_design_matrix(terms, traits.reindex([species]), rng, DRAW_COUNT)[:, 0]
        if not self.specification.is_published:
            margin = -MEAN_EXTRAPOLATION_MARGIN * np.log(draw_stratified_uniform(seed, species, "reach"))
            for column, term in enumerate(terms, start=1):
                design[:, column] = term.clip_to_training_range(design[:, column], margin)
        names, expected_curve = self.parameter_names, self.compute_expected_curve(design)
        mean = expected_curve.parameters
        sd = np.concatenate([self.thinned_values[f"{name}_sd"] for name in names])
        uniform = np.stack([draw_stratified_uniform(seed, species, name) for name in names])
        if self.specification.is_published:  # a normal distribution truncated at 0
            deviations = -special.ndtri_exp(np.log1p(-uniform) + special.log_ndtr(mean / sd))
        else:
            deviations = np.einsum("dkm,md->kd", self._cholesky_factors, special.ndtri(uniform))
        return replace(expected_curve, parameters=mean + sd * deviations)

    def predict_plant_sd(self, age: np.ndarray) -> np.ndarray:
        """Return the (age, draw) SD of one plant's log height around the curve, at an unknown site."""
        values = self.thinned_values
        centered_log_age = self.scaling.center_log_age(self.scaling.to_log_x(np.asarray(age, dtype=float)))
        sigma = values["sigma"] * np.exp(centered_log_age[:, None] * values.get("sigma_exponent", 0.0))
        return np.sqrt(sigma**2 + sum(values[f"{effect}_sd"] ** 2 for effect in self.specification.effects))

    def get_population_parameters(self) -> dict[str, tuple[str, np.ndarray]]:
        """Return the scale and the (chain, draw) values of each parameter above the species level."""
        parameters = {"sigma": ("log height", self.values["sigma"][0])}
        for index, name in enumerate(self.parameter_names):
            labels = ["intercept", *(term.name for term in self.terms[index]), "sd"]
            arrays = [*self.values[f"{name}_coefficients"], self.values[f"{name}_sd"][0]]
            for label, values in zip(labels, arrays, strict=True):
                parameters[f"{name}:{label}"] = (self.specification.get_link(index), values)
        for index, pair in enumerate(self.pair_names):
            parameters[f"correlation({pair})"] = ("correlation", self.values["correlation"][index])
        for name, variable in (("sigma:age_exponent", "sigma_exponent"), ("trait_scale", "trait_scale")):
            if variable in self.values:
                parameters[name] = ("identity", self.values[variable][0])
        for effect in self.specification.effects:
            parameters[f"{effect}:sd"] = ("log height", self.values[f"{effect}_sd"][0])
        return parameters
