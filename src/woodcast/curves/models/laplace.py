"""A Gaussian approximation of the posterior, which preconditions the sampler and linearizes the curves."""

from dataclasses import dataclass

import numpy as np

from woodcast.curves.models.problem import LKJ_SHAPE, SD_GAMMA_SHAPE, TRAIT_SCALE_SD, FitProblem

POOLED_CANDIDATE_COUNT = 400
MAX_POOLED_CELLS = 500
ITERATION_COUNT = 30
STEP_LENGTHS = 0.4 ** np.arange(6)


@dataclass(frozen=True)
class LaplaceApproximation:
    theta: np.ndarray  # (parameter, species)
    information: np.ndarray  # (species, parameter, parameter): the Gauss-Newton Hessian of -log likelihood
    linear_term: np.ndarray  # (species, parameter): the gradient of the quadratic log likelihood at theta = 0
    covariance: np.ndarray  # (species, parameter, parameter): of theta, given the coefficients
    sensitivity: np.ndarray  # (species, parameter, coefficient): d theta / d coefficients
    coefficients: np.ndarray
    coefficient_precision: np.ndarray
    trait_scale: float
    species_sd: np.ndarray
    correlation: np.ndarray
    sigma: float


def approximate_posterior(problem: FitProblem) -> LaplaceApproximation:
    """Take Gauss-Newton steps from the pooled curve of all species, with EM updates of the SDs."""
    is_published = problem.specification.is_published
    species_count, is_scaled = len(problem.species), problem.is_scaled_coefficient
    design = problem.design.transpose(1, 0, 2)
    identity = np.eye(design.shape[1])

    pooled_theta = _fit_pooled_curve(problem)
    theta = np.repeat(pooled_theta[:, None], species_count, axis=1)
    sd = 0.3 * pooled_theta if is_published else problem.species_sd
    sigma, correlation, next_trait_scale = 0.5, identity, TRAIT_SCALE_SD
    for _ in range(ITERATION_COUNT):
        trait_scale = next_trait_scale
        prior_precision = (problem.coefficient_sd * trait_scale**is_scaled) ** -2.0
        information, gradient = _linearize_likelihood(problem, theta, sigma)
        linear_term = gradient + np.einsum("jkl,lj->jk", information, theta)
        total_information, total_linear_term = information, linear_term
        if is_published:  # The sampler works on log theta, whose Jacobian acts as a log barrier at 0.
            total_information = information + identity * theta.T[:, None] ** -2.0
            total_linear_term = linear_term + 2 / theta.T

        # Species are independent given the coefficients, so their blocks are eliminated one by one.
        species_precision = np.linalg.inv(correlation * np.outer(sd, sd))
        covariance = np.linalg.inv(total_information + species_precision)
        weighted_design = species_precision @ design
        sensitivity = covariance @ weighted_design
        precision = np.diag(prior_precision) + np.tensordot(
            weighted_design, design - sensitivity, axes=([0, 1], [0, 1])
        )
        coefficient_covariance = np.linalg.inv(precision)
        coefficients = coefficient_covariance @ (
            prior_precision * problem.coefficient_mean
            + np.einsum("jkq,jk->q", sensitivity, total_linear_term)
        )
        expected = problem.design @ coefficients
        target = np.einsum("jkl,jl->kj", covariance, total_linear_term + expected.T @ species_precision)
        theta, residual_squares = _run_line_search(problem, theta, target, expected, species_precision, sigma)

        deviation_sensitivity = sensitivity - design
        variance = covariance.sum(axis=0) + np.einsum(
            "jkq,jlq->kl", deviation_sensitivity @ coefficient_covariance, deviation_sensitivity
        )
        scatter = (theta - expected) @ (theta - expected).T
        sd = _update_sd(problem, sd, np.diag(scatter), np.diag(variance))
        if problem.specification.correlated_pairs:
            correlation = _update_correlation(scatter + variance, correlation, species_count)
        total_squares = residual_squares + problem.within_cell_squares + 0.01
        sigma = float(np.sqrt(total_squares / problem.degrees_of_freedom))
        # MacKay's fixed-point update, with the prior counted as one observation.
        effective_count = np.sum((1 - np.diag(coefficient_covariance) * prior_precision)[is_scaled])
        effect_squares = np.sum((coefficients / problem.coefficient_sd)[is_scaled] ** 2)
        next_trait_scale = float(np.sqrt((effect_squares + TRAIT_SCALE_SD**2) / (effective_count + 1)))
    return LaplaceApproximation(
        theta=theta,
        information=information,
        linear_term=linear_term,
        covariance=covariance,
        sensitivity=sensitivity,
        coefficients=coefficients,
        coefficient_precision=precision,
        trait_scale=trait_scale,
        species_sd=sd,
        correlation=correlation,
        sigma=sigma,
    )


def _fit_pooled_curve(problem: FitProblem) -> np.ndarray:
    """Return the parameters of one curve for all species, by random search with alpha solved exactly."""
    specification = problem.specification
    is_published, is_additive = specification.is_published, specification.form.is_additive
    rng = np.random.default_rng(0)
    size = (len(problem.terms), POOLED_CANDIDATE_COUNT, 1)
    if is_published:
        theta, penalty = np.exp(rng.uniform(np.log(1e-3), np.log(10.0), size)), np.zeros(1)
    else:
        intercepts = problem.intercept_columns
        z_scores = rng.standard_normal(size)
        theta = problem.coefficient_mean[intercepts, None, None] + (
            problem.coefficient_sd[intercepts, None, None] * z_scores
        )
        penalty = np.sum(z_scores[1:, :, 0] ** 2, axis=0)
    theta[0] = 1.0 if is_published and not is_additive else 0.0
    subsample = slice(None, None, 1 + len(problem.cell_log_x) // MAX_POOLED_CELLS)
    shape = specification.evaluate_curve(problem.cell_log_x[subsample], theta)
    mean = problem.cell_mean[subsample]
    with np.errstate(all="ignore"):
        alpha = np.mean(mean - shape, axis=1) if is_additive else shape @ mean / np.sum(shape**2, axis=1)
        if is_published:
            alpha = np.maximum(alpha, 1e-3)
        loss = np.sum((mean - specification.apply_alpha(alpha[:, None], shape)) ** 2, axis=1) + penalty
        theta[0, :, 0] = alpha if is_published or is_additive else np.log(alpha)
    return theta[:, np.nanargmin(loss), 0]


def _linearize_likelihood(
    problem: FitProblem, theta: np.ndarray, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each species' Gauss-Newton information and log-likelihood gradient."""
    curve, jacobian = problem.linearize_cells(theta)
    weighted_jacobian = jacobian * problem.cell_weight / sigma**2
    information = problem.sum_by_species(weighted_jacobian[:, None] * jacobian).transpose(2, 0, 1)
    return information, problem.sum_by_species(weighted_jacobian * (problem.cell_mean - curve)).T


def _run_line_search(
    problem: FitProblem,
    theta: np.ndarray,
    target: np.ndarray,
    expected: np.ndarray,
    species_precision: np.ndarray,
    sigma: float,
) -> tuple[np.ndarray, float]:
    """Return each species' best point between `theta` and `target`, and the residual sum of squares."""
    step_lengths = np.append(STEP_LENGTHS, 0.0)[:, None]
    candidates = theta[:, None] + step_lengths * (target - theta)[:, None]
    with np.errstate(all="ignore"):
        residuals = problem.cell_mean - problem.predict_cells(candidates)
        squares = problem.sum_by_species(problem.cell_weight * residuals**2)
        deviations = candidates - expected[:, None]
        loss = squares / sigma**2 + np.einsum("ktj,kl,ltj->tj", deviations, species_precision, deviations)
        if problem.specification.is_published:
            loss -= 2 * np.log(candidates).sum(axis=0)
    best_indices = np.where(np.isfinite(loss), loss, np.inf).argmin(axis=0), np.arange(theta.shape[1])
    return candidates[:, *best_indices], float(squares[best_indices].sum())


def _update_sd(problem: FitProblem, sd: np.ndarray, squares: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Take a damped Fisher scoring step for each log SD, including its prior."""
    degrees_of_freedom = np.maximum(len(problem.species) - variance / sd**2, 0.0)
    if problem.specification.is_published:
        prior_curvature = 1 + 2 * (sd / problem.species_sd) ** 2
        prior_gradient = 1 - (sd / problem.species_sd) ** 2
    else:
        prior_curvature = 1 + SD_GAMMA_SHAPE * sd / problem.species_sd
        prior_gradient = SD_GAMMA_SHAPE * (1 - sd / problem.species_sd)
    gradient = squares / sd**2 - degrees_of_freedom + prior_gradient
    curvature = degrees_of_freedom + squares / sd**2 + prior_curvature
    return sd * np.exp(np.clip(gradient / curvature, -0.5, 0.5))


def _update_correlation(scatter: np.ndarray, correlation: np.ndarray, species_count: int) -> np.ndarray:
    """Take an EM step, shrunk towards the identity by the prior's gradient in Fisher's z."""
    scale = np.sqrt(np.diag(scatter))
    sample_correlation = scatter / np.outer(scale, scale)
    identity = np.eye(len(scale))
    prior_weight = 2 * LKJ_SHAPE * (1 - np.abs(correlation - identity).max() ** 2)
    return (species_count * sample_correlation + prior_weight * identity) / (species_count + prior_weight)
