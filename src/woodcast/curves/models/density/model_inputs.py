"""The values of the PyMC model's data variables for one fit, and the distribution of its initial points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from woodcast.curves.models.laplace import LaplaceApproximation
from woodcast.curves.models.problem import EFFECT_SD_MEDIAN, SD_GAMMA_SHAPE, FitProblem


@dataclass(frozen=True)
class ModelInputs:
    """The inputs of a compiled density, by the names in `pymc_model`.

    initial_values: the mean and SD of each free variable's initial value.
    coefficient_transform: maps the model's rotated coefficients to deviations from their prior means.
    """

    data: dict[str, Any]
    initial_values: dict[str, tuple[Any, float]]
    coefficient_transform: np.ndarray


def build_model_inputs(problem: FitProblem, approximation: LaplaceApproximation) -> ModelInputs:
    names = problem.specification.form.parameters
    coefficient_transform, coefficient_data = _rotate_coefficients(problem, approximation)
    data = coefficient_data | {
        "cell_x": np.exp(problem.cell_log_x),
        "cell_log_x": problem.cell_log_x,
        "cell_weight": problem.cell_weight,
        "cell_mean": problem.cell_mean,
        "cell_species": problem.cell_species,
        "species_zeros": np.zeros(len(problem.species)),
        "species_weight": problem.sum_by_species(problem.cell_weight),
        "species_squares": problem.sum_by_species(problem.cell_weight * problem.cell_mean**2),
        "within_cell_squares": problem.within_cell_squares,
        "degrees_of_freedom": problem.degrees_of_freedom,
    }
    initial_values: dict[str, tuple[Any, float]] = {
        "z_coefficients": (np.zeros(len(problem.coefficient_sd)), 1.0),
        "sigma_log__": (np.log(approximation.sigma), 0.2),
        "signed_trait_scale": (approximation.trait_scale, 0.2 * approximation.trait_scale),
    }

    factor = np.linalg.cholesky(approximation.correlation[::-1, ::-1])[::-1, ::-1]  # upper triangular
    for row, column in problem.specification.correlated_pairs:
        partial_correlation = factor[row, column] / np.linalg.norm(factor[row, : column + 1])
        initial_values[f"z_correlation_{row}_{column}"] = (np.arctanh(partial_correlation), 0.2)

    # Integrate out the parameters in order. This gives each one's approximate likelihood, conditional on the
    # values of the later parameters and on the expected values of all.
    information, linear_term = approximation.information.copy(), approximation.linear_term.copy()
    expected_weights = np.zeros_like(information)
    whitening = np.linalg.inv(factor) / approximation.species_sd
    for row, name in enumerate(names):
        data[f"{name}_offset"] = problem.design[row] @ problem.coefficient_mean
        data[f"{name}_design"] = problem.design[row] @ coefficient_transform
        data[f"{name}_sd_rate"] = SD_GAMMA_SHAPE / problem.species_sd[row]
        data[f"{name}_precision"] = np.maximum(information[:, row, row], 0.0)
        data[f"{name}_linear_term"] = linear_term[:, row].copy()
        for column, other in enumerate(names):
            data[f"{name}_on_{other}"] = -information[:, row, column]
            data[f"{name}_on_expected_{other}"] = expected_weights[:, row, column].copy()
        initial_values[f"z_{name}"] = (np.zeros(len(problem.species)), 1.0)
        initial_values[f"{name}_sd_log__"] = (np.log(approximation.species_sd[row]), 0.3)

        prior_precision = np.outer(whitening[row], whitening[row])
        information += prior_precision
        expected_weights += prior_precision
        multipliers = information[:, :, row] / information[:, row, row, None]
        linear_term -= multipliers * linear_term[:, row, None]
        expected_weights -= multipliers[:, :, None] * expected_weights[:, None, row]
        information -= multipliers[:, :, None] * information[:, None, row]

    # A stratum's variance includes that of its own effect, and of the later effect that is nested in it.
    strata = list(problem.strata.values())
    data["stratum_level_weights"] = np.tri(len(strata)).T * [stratum.level_weight for stratum in strata]
    data["stratum_mean_square"] = [stratum.mean_square for stratum in strata]
    data["stratum_degrees_of_freedom"] = [stratum.degrees_of_freedom for stratum in strata]
    initial_values["effect_sd_log__"] = (np.full(len(strata), np.log(EFFECT_SD_MEDIAN)), 0.3)
    return ModelInputs(data, initial_values, coefficient_transform)


def _rotate_coefficients(
    problem: FitProblem, approximation: LaplaceApproximation
) -> tuple[np.ndarray, dict[str, Any]]:
    """Return the coefficient transform, and the approximate likelihood of each rotated coefficient.

    Scaled and unscaled coefficients are rotated separately, so that the prior stays diagonal.
    """
    prior_sd, is_scaled = problem.coefficient_sd, problem.is_scaled_coefficient
    precision = approximation.coefficient_precision * np.outer(prior_sd, prior_sd)
    eigenvalues, rotation = np.empty(len(prior_sd)), np.zeros_like(precision)
    for is_in_block in (is_scaled, ~is_scaled):
        block = np.ix_(is_in_block, is_in_block)
        eigenvalues[is_in_block], rotation[block] = np.linalg.eigh(precision[block])
    center = (approximation.coefficients - problem.coefficient_mean) / prior_sd @ rotation
    prior_precision = approximation.trait_scale ** (-2.0 * is_scaled)
    return prior_sd[:, None] * rotation, {
        "coefficient_is_scaled": is_scaled,
        "coefficient_precision": np.maximum(eigenvalues - prior_precision, 0.0),
        "coefficient_linear_term": eigenvalues * center,
    }
