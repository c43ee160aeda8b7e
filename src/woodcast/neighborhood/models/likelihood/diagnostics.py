"""Detection of parameters that are at a bound, or that the data do not identify."""

from itertools import compress

import numpy as np

from woodcast.neighborhood.models.likelihood.growth_model import GrowthModel
from woodcast.neighborhood.models.likelihood.problem import LikelihoodProblem, Solution
from woodcast.neighborhood.preprocessing.columns import BoolArray, FloatArray

_MIN_CURVATURE = 1e-100


def _list_parameter_names(problem: LikelihoodProblem, model: GrowthModel) -> list[str]:
    """Return the paper's name for each of the kernel's parameters that the structure uses."""
    crowding_names = ["alpha", "beta", *(model.lambda_names or ["C"])] if model.competition else []
    return [*problem.effect_parameters, *crowding_names]


def _is_at_bound(problem: LikelihoodProblem, solution: Solution) -> BoolArray:
    lower, upper = problem.bounds[solution.structure]
    return (solution.theta <= lower) | (solution.theta >= upper)


def _estimate_covariance(problem: LikelihoodProblem, solution: Solution, sigma: float) -> FloatArray:
    """Invert the Gauss-Newton Hessian. A parameter at a bound is held fixed, unless it is a class' c."""
    size, curvature = len(solution.theta), np.diag(solution.normal_equations)
    is_competition = np.arange(size) >= problem.alpha_index + 2
    free = np.flatnonzero((curvature > _MIN_CURVATURE) & (~_is_at_bound(problem, solution) | is_competition))
    scale = np.outer(curvature[free], curvature[free]) ** -0.5
    inverse = np.linalg.inv(solution.normal_equations[np.ix_(free, free)] * scale + 1e-10 * np.eye(len(free)))
    covariance = np.zeros((size, size))
    covariance[np.ix_(free, free)] = sigma**2 * inverse * scale
    return covariance


def list_parameters_at_bound(problem: LikelihoodProblem, solution: Solution, model: GrowthModel) -> list[str]:
    names = list(compress(_list_parameter_names(problem, model), _is_at_bound(problem, solution)))
    competition, upper = solution.theta[problem.alpha_index + 2 :], problem.bounds[solution.structure][1]
    if model.lambda_names and (not competition.any() or competition.max() >= upper[-1]):
        names.append("C")
    return names


def list_unidentified_parameters(
    problem: LikelihoodProblem, solution: Solution, model: GrowthModel
) -> list[str]:
    """Return the parameters whose approximate 95% interval is wider than their meaningful range.

    That range is the data's for an optimum, a factor of ten for a width, the bounds for an exponent, and the
    largest c for a lambda.
    """
    theta, alpha_index, (lower, upper) = (
        solution.theta,
        problem.alpha_index,
        problem.bounds[solution.structure],
    )
    exponents, classes = slice(alpha_index, alpha_index + 2), slice(alpha_index + 2, None)
    # The Jacobian from the kernel's parameters to fractions of those ranges.
    jacobian = np.eye(len(theta))
    jacobian[0] = 0
    jacobian[2:alpha_index:2] /= (2 * np.log(10) * theta[2:alpha_index:2])[:, None]
    jacobian[exponents] /= (upper - lower)[exponents, None]
    competition = theta[classes]
    if competition.any():
        jacobian[classes, classes.start + np.argmax(competition)] -= competition / competition.max()
        jacobian[classes] /= competition.max()
    covariance = _estimate_covariance(problem, solution, model.sigma)
    variances = np.einsum("ij,jk,ik->i", jacobian, covariance, jacobian)
    is_unidentified = (4**2 * variances > 1) | (np.diag(solution.normal_equations) <= _MIN_CURVATURE)
    is_unidentified[alpha_index:] |= not competition.any()
    # gmax is the growth at all optima together, so it needs each to be identified and within the data.
    optimum_fractions = (problem.means - problem.minima) / problem.ranges + theta[1:alpha_index:2]
    is_unidentified[0] = ((np.abs(optimum_fractions - 0.5) > 0.5) | is_unidentified[1:alpha_index:2]).any()
    return list(compress(_list_parameter_names(problem, model), is_unidentified))
