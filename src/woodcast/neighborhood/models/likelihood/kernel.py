"""Bounded least squares for the growth model, fused with the crowding index and its Jacobian.

The parameter vector is ``[level, (optimum, precision) per effect, alpha, beta, c per class]``::

    log growth = level + sum_j precision_j u_j (optimum_j - u_j / 2) - sum_k c_k S_k
    S_k        = sum over the neighbors of class k of exp(alpha log_size - beta log_distance)

where ``u`` holds centred log size and covariates. This is equations 1 to 5 of the paper with the
constants gathered in ``level``. If ``loadings`` has rows, the classes' ``c`` are ``loadings @`` the last
parameters.
"""

import numpy as np
from numba import njit

from woodcast.neighborhood.preprocessing.columns import FloatArray, IntArray
from woodcast.numba_adapter import compile_kernel

# Lets the sums over neighbors use vector instructions, while keeping NaN and infinity.
_VECTOR_MATH = {"reassoc", "contract"}


@njit(fastmath=_VECTOR_MATH, inline="always")
def _approximate_exp(x: float) -> float:
    """exp(x) to 1e-13 for |x| < 60. Unlike the C library's, it can be vectorised."""
    t = x * (1 / 256)
    y = 1 / 362880 + t * (1 / 3628800 + t * (1 / 39916800))
    y = 1 / 720 + t * (1 / 5040 + t * (1 / 40320 + t * y))
    y = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * y)))))
    for _ in range(8):
        y *= y
    return y


@njit(fastmath=_VECTOR_MATH, error_model="numpy")
def _fill_normal_equations(
    theta: FloatArray,
    effects: FloatArray,
    tree_runs: IntArray,
    run_starts: IntArray,
    run_classes: IntArray,
    loadings: FloatArray,
    log_size: FloatArray,
    log_distance: FloatArray,
    size_shift: float,
    growth: FloatArray,
    weights: FloatArray,
    normal: FloatArray,
) -> float:
    """Fill `normal` with [J'WJ, J'Wr] in one pass over the pairs; return the squared error."""
    parameter_count = theta.size
    alpha_index = 1 + 2 * effects.shape[1]
    alpha, beta = theta[alpha_index], theta[alpha_index + 1]
    jacobian_row = np.empty(parameter_count + 1)
    normal.fill(0.0)
    error = 0.0
    for tree in range(growth.size):
        if weights[tree] == 0.0:
            continue
        jacobian_row.fill(0.0)
        jacobian_row[0] = 1.0
        log_mean = theta[0]
        for j in range(effects.shape[1]):
            u = effects[tree, j]
            jacobian_row[1 + 2 * j] = theta[2 + 2 * j] * u
            jacobian_row[2 + 2 * j] = u * (theta[1 + 2 * j] - 0.5 * u)
            log_mean += theta[2 + 2 * j] * jacobian_row[2 + 2 * j]
        for run in range(tree_runs[tree], tree_runs[tree + 1]):
            crowding = size_moment = distance_moment = 0.0
            # Unsigned indices avoid the test for negative ones, which blocks vectorisation.
            for pair in range(np.uint64(run_starts[run]), np.uint64(run_starts[run + 1])):
                size = log_size[pair] - size_shift
                term = _approximate_exp(alpha * size - beta * log_distance[pair])
                crowding += term
                size_moment += term * size
                distance_moment += term * log_distance[pair]
            if loadings.shape[0]:
                competition = 0.0
                for j in range(loadings.shape[1]):
                    competition += loadings[run_classes[run], j] * theta[alpha_index + 2 + j]
                    jacobian_row[alpha_index + 2 + j] -= loadings[run_classes[run], j] * crowding
            else:
                competition = theta[alpha_index + 2 + run_classes[run]]
                jacobian_row[alpha_index + 2 + run_classes[run]] -= crowding
            log_mean -= competition * crowding
            jacobian_row[alpha_index] -= competition * size_moment
            jacobian_row[alpha_index + 1] += competition * distance_moment
        mean = np.exp(log_mean)
        for j in range(parameter_count):
            jacobian_row[j] *= mean
        jacobian_row[parameter_count] = growth[tree] - mean
        error += weights[tree] * jacobian_row[parameter_count] * jacobian_row[parameter_count]
        for j in range(parameter_count):
            weighted_derivative = weights[tree] * jacobian_row[j]
            if weighted_derivative != 0.0:
                for k in range(parameter_count + 1):
                    normal[j, k] += weighted_derivative * jacobian_row[k]
    return error


@njit(error_model="numpy")
def _take_bounded_step(
    theta: FloatArray,
    lower: FloatArray,
    upper: FloatArray,
    normal: FloatArray,
    damping: float,
    trial: FloatArray,
) -> None:
    """Write a damped Gauss-Newton step to `trial`, fixing each parameter that reaches a bound."""
    parameter_count = theta.size
    free_indices = np.empty(parameter_count, np.int64)
    system = np.empty((parameter_count, parameter_count + 1))
    is_pinned = np.empty(parameter_count, np.int64)
    for j in range(parameter_count):
        trial[j] = theta[j]
        points_outward = theta[j] >= upper[j] if normal[j, parameter_count] > 0 else theta[j] <= lower[j]
        is_pinned[j] = 1 if points_outward or not normal[j, j] > 1e-200 else 0
    for _ in range(parameter_count):
        free_count = 0
        for j in range(parameter_count):
            if not is_pinned[j]:
                free_indices[free_count] = j
                free_count += 1
        for a in range(free_count):
            for b in range(free_count):
                system[a, b] = normal[free_indices[a], free_indices[b]]
            system[a, a] *= 1.0 + damping
            system[a, free_count] = normal[free_indices[a], parameter_count]
            for j in range(parameter_count):
                system[a, free_count] -= normal[free_indices[a], j] * (trial[j] - theta[j])
        for a in range(free_count):  # positive definite, so elimination needs no pivoting
            for b in range(a + 1, free_count):
                factor = system[a, b] / system[a, a]
                for k in range(b, free_count + 1):
                    system[b, k] -= factor * system[a, k]
        step_fraction, blocking_index, blocking_bound = 1.0, -1, 0.0
        for a in range(free_count - 1, -1, -1):
            for b in range(a + 1, free_count):
                system[a, free_count] -= system[a, b] * system[b, free_count]
            system[a, free_count] /= system[a, a]
            j = free_indices[a]
            bound = upper[j] if system[a, free_count] > 0 else lower[j]
            if abs(bound - trial[j]) < step_fraction * abs(system[a, free_count]):
                step_fraction, blocking_index, blocking_bound = (
                    abs((bound - trial[j]) / system[a, free_count]),
                    j,
                    bound,
                )
        for a in range(free_count):
            trial[free_indices[a]] += step_fraction * system[a, free_count]
        if blocking_index < 0:
            return
        trial[blocking_index] = blocking_bound
        is_pinned[blocking_index] = 1


@njit(error_model="numpy")
def _correct_step_curvature(
    theta: FloatArray, alpha_index: int, normal: FloatArray, trial: FloatArray
) -> None:
    """Make the step in c exponential: near the optimum, log c is about linear in alpha and beta."""
    competition_curvature = cross_curvature = 0.0
    for j in range(alpha_index + 2, theta.size):
        for k in range(alpha_index, alpha_index + 2):
            cross_curvature += theta[j] * normal[j, k] * (trial[k] - theta[k])
        for k in range(alpha_index + 2, theta.size):
            competition_curvature += theta[j] * normal[j, k] * theta[k]
    if competition_curvature > 0.0:
        shift = min(max(cross_curvature / competition_curvature, -1.0), 0.6)
        for j in range(alpha_index + 2, theta.size):
            trial[j] *= np.exp(-shift) / (1.0 - shift)


@compile_kernel(
    "Tuple((f8, b1))(f8[::1], f8[::1], f8[::1], f8[:, ::1], i8[::1], i8[::1], i8[::1], f8[:, ::1],"
    " f8[::1], f8[::1], f8, f8[::1], f8[::1], f8, i8, f8[:, ::1])"
)
def minimize_squared_error(
    theta: FloatArray,
    lower: FloatArray,
    upper: FloatArray,
    effects: FloatArray,
    tree_runs: IntArray,
    run_starts: IntArray,
    run_classes: IntArray,
    loadings: FloatArray,
    log_size: FloatArray,
    log_distance: FloatArray,
    size_shift: float,
    growth: FloatArray,
    weights: FloatArray,
    tolerance: float,
    max_steps: int,
    normal: FloatArray,
) -> tuple[float, bool]:
    """Levenberg-Marquardt within bounds. Updates `theta` and `normal` in place.

    A run is a sequence of one tree's pairs whose neighbors share a class. Trees of weight 0 are
    skipped. Returns the weighted squared error, and whether two steps in a row lowered it by less
    than the fraction `tolerance`.
    """
    parameter_count = theta.size
    alpha_index = 1 + 2 * effects.shape[1]
    trial = theta.copy()
    trial_normal = np.empty((parameter_count, parameter_count + 1))
    error, damping, small_step_count = np.inf, 1e-2, 0
    for _ in range(max_steps + 1):
        trial_error = _fill_normal_equations(
            trial, effects, tree_runs, run_starts, run_classes, loadings, log_size, log_distance,
            size_shift, growth, weights, trial_normal,
        )  # fmt: skip
        if trial_error < error:
            small_step_count = small_step_count + 1 if error - trial_error < tolerance * trial_error else 0
            error = trial_error
            for j in range(parameter_count):
                theta[j] = trial[j]
                for k in range(parameter_count + 1):
                    normal[j, k] = trial_normal[j, k]
            damping = max(damping / 5, 1e-9)
        else:
            damping = max(damping * 6, 1e-5)
            small_step_count += trial_error - error < 1e-13 * error
        if small_step_count >= 2 or damping > 1e6:
            return error, error < np.inf
        _take_bounded_step(theta, lower, upper, normal, damping, trial)
        _correct_step_curvature(theta, alpha_index, normal, trial)
        for j in range(parameter_count):
            trial[j] = min(max(trial[j], lower[j]), upper[j])
    return error, False
