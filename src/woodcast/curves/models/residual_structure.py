"""Site and individual effects that cannot absorb a curve, and a residual SD that changes with age.

In a chronosequence, a trend of the site effects with age is indistinguishable from growth. So the effects are
restricted to the directions that are orthogonal to every species' curve: those that no change of its
parameters can reproduce, to first order. The heights then split into independent parts, as in an analysis of
variance: a stratum of contrasts for each effect, which informs its SD, and a remainder, which informs the
curves. `effect_uncertainty` restores the uncertainty of the directions that the curves absorb.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, sparse

from woodcast.curves.models.laplace import approximate_posterior
from woodcast.curves.models.problem import FitProblem, Stratum

SIGMA_EXPONENT_PRIOR_SD = 0.25
RANK_TOLERANCE = 1e-8  # an eigenvalue below this fraction of the largest counts as 0


@dataclass(frozen=True)
class _Projection:
    """The projection of the residuals on the contrasts of one effect."""

    values: np.ndarray  # by cell
    rank: int
    trace: float  # of the contrasts' Gram matrix
    squared_trace: float  # of the square of that matrix


def estimate_residual_structure(problem: FitProblem) -> FitProblem:
    """Return `problem` with its strata separated, its cells weighted by age, and its trait priors scaled.

    All three come from a Laplace approximation without traits, so from the training species only.
    """
    if problem.specification.is_published and not problem.cell_levels:
        return problem
    is_scaled = problem.is_scaled_coefficient
    pilot = approximate_posterior(replace(problem.merge_levels(), design=problem.design * ~is_scaled))
    curve, jacobian = problem.linearize_cells(pilot.theta)
    if not problem.specification.is_published:
        exponent, standard_error = _estimate_sigma_exponent(problem, curve, jacobian)
        relative_variance = np.exp(2 * exponent * problem.scaling.center_log_age(problem.cell_log_x))
        # A trait effect's prior follows the SD among these species, instead of that SD's prior mean.
        sd_ratios = np.repeat(
            pilot.species_sd / problem.species_sd, [1 + len(terms) for terms in problem.terms]
        )
        problem = replace(
            problem,
            cell_weight=problem.cell_count / relative_variance,
            coefficient_sd=problem.coefficient_sd * sd_ratios**is_scaled,
            sigma_exponent=(exponent, standard_error),
        )
    return _separate_strata(problem, curve, jacobian)


def _separate_strata(problem: FitProblem, curve: np.ndarray, jacobian: np.ndarray) -> FitProblem:
    """Subtract the effects' contrasts from the cell means, and summarize them by stratum."""
    basis, residuals = _compute_residuals(problem, curve, jacobian)
    strata, outer = {}, _Projection(np.zeros_like(residuals), 0, 0.0, 0.0)
    for effect, levels in problem.cell_levels.items():  # each effect is nested in the one before it
        projection = _project_on_levels(residuals, basis, levels, problem.cell_weight)
        strata[effect] = Stratum(degrees_of_freedom=0.0, mean_square=0.0, level_weight=0.0)
        if projection.rank > outer.rank:
            rank = projection.rank - outer.rank
            strata[effect] = Stratum(
                # Satterthwaite's approximation, since levels differ in weight.
                degrees_of_freedom=min(rank, projection.trace**2 / projection.squared_trace),
                mean_square=float(np.sum((projection.values - outer.values) ** 2)) / rank,
                level_weight=projection.trace / projection.rank,
            )
            outer = projection
    return replace(
        problem,
        cell_mean=problem.cell_mean - outer.values / np.sqrt(problem.cell_weight),
        degrees_of_freedom=problem.degrees_of_freedom - outer.rank,
        strata=strata,
    )


def _compute_residuals(
    problem: FitProblem, curve: np.ndarray, jacobian: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return an orthonormal (direction, cell) basis of the weighted Jacobian, and the residuals from it."""
    root_weight = np.sqrt(problem.cell_weight)
    weighted_jacobian = jacobian * root_weight
    gram = problem.sum_by_species(weighted_jacobian[:, None] * weighted_jacobian).transpose(2, 0, 1)
    eigenvalues, vectors = np.linalg.eigh(gram)
    eigenvalues = np.where(eigenvalues > RANK_TOLERANCE * eigenvalues[:, -1:], eigenvalues, np.inf)
    whitening = (vectors / np.sqrt(eigenvalues)[:, None])[problem.cell_species]
    basis = build_species_blocks(problem, np.einsum("kc,ckl->lc", weighted_jacobian, whitening))
    residuals = root_weight * (problem.cell_mean - curve)
    return basis, residuals - basis.T @ (basis @ residuals)


def build_species_blocks(problem: FitProblem, values: np.ndarray) -> sparse.csr_array:
    """Expand (parameter, cell) `values` to a block-diagonal (species x parameter, cell) matrix."""
    parameters, cells = np.indices(values.shape).reshape(2, -1)
    rows = problem.cell_species[cells] * len(values) + parameters
    return sparse.csr_array((values.ravel(), (rows, cells)))


def build_level_matrix(levels: np.ndarray, values: np.ndarray) -> sparse.csr_array:
    """Return a (cell, level) matrix that has each cell's element of `values` in the column of its level."""
    return sparse.csr_array((values, (np.arange(len(levels)), levels)))


def _project_on_levels(
    residuals: np.ndarray, basis: sparse.csr_array, levels: np.ndarray, weight: np.ndarray
) -> _Projection:
    """Project `residuals` on the levels' indicators, after removing `basis` from those indicators."""
    level_weight = np.bincount(levels, weight)
    indicators = build_level_matrix(levels, np.sqrt(weight / level_weight[levels]))
    overlap = basis @ indicators
    # The normal equations have the matrix I - overlap' overlap. With many levels, the Woodbury identity
    # reduces them to the size of the basis.
    has_few_levels = overlap.shape[1] <= overlap.shape[0]
    eigenvalues, vectors = np.linalg.eigh(_compute_smaller_gram(overlap).toarray())
    is_absorbed = eigenvalues > 1 - RANK_TOLERANCE**0.5
    vectors, eigenvalues = vectors[:, ~is_absorbed], eigenvalues[~is_absorbed]
    sums = indicators.T @ residuals
    if has_few_levels:
        effects = vectors @ (sums @ vectors / (1 - eigenvalues))
    else:
        effects = sums + overlap.T @ (vectors @ ((overlap @ sums) @ vectors / (1 - eigenvalues)))
    absorbed_weight = level_weight * overlap.power(2).sum(axis=0)
    absorbed_gram = _compute_smaller_gram(overlap @ sparse.diags_array(np.sqrt(level_weight)))
    return _Projection(
        values=indicators @ effects - basis.T @ (overlap @ effects),
        rank=len(level_weight) - int(is_absorbed.sum()),
        trace=float(np.sum(level_weight - absorbed_weight)),
        squared_trace=float(
            level_weight @ (level_weight - 2 * absorbed_weight) + absorbed_gram.power(2).sum()
        ),
    )


def _compute_smaller_gram(matrix: sparse.csr_array) -> sparse.csr_array:
    return matrix.T @ matrix if matrix.shape[1] <= matrix.shape[0] else matrix @ matrix.T


def _estimate_sigma_exponent(
    problem: FitProblem, curve: np.ndarray, jacobian: np.ndarray
) -> tuple[float, float]:
    """Return the posterior mode and SD of the exponent of age in the residual SD, with sigma profiled out."""
    basis, residuals = _compute_residuals(problem, curve, jacobian)
    residual_fraction = 1 - basis.power(2).sum(axis=0)  # 1 minus each cell's leverage
    for levels in list(problem.cell_levels.values())[-1:]:  # the innermost effect spans the others
        residuals = residuals - _project_on_levels(residuals, basis, levels, problem.cell_weight).values
        residual_fraction *= 1 - problem.cell_weight / np.bincount(levels, problem.cell_weight)[levels]
    squares = problem.cell_count * problem.cell_variance + residuals**2 + 1e-12
    degrees_of_freedom = problem.cell_count - 1 + residual_fraction.clip(1e-9)
    log_age = problem.scaling.center_log_age(problem.cell_log_x)
    log_age = log_age - np.average(log_age, weights=degrees_of_freedom)

    def compute_deviance(exponent: float) -> float:
        total_squares = squares @ np.exp(-2 * exponent * log_age)
        return degrees_of_freedom.sum() * np.log(total_squares) + (exponent / SIGMA_EXPONENT_PRIOR_SD) ** 2

    limit = 3 * SIGMA_EXPONENT_PRIOR_SD
    exponent = optimize.minimize_scalar(compute_deviance, bounds=(-limit, limit)).x
    return float(exponent), float(2 * degrees_of_freedom @ log_age**2 + SIGMA_EXPONENT_PRIOR_SD**-2) ** -0.5
