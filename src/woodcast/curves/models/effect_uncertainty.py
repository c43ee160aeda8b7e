"""The uncertainty that comes from having measured these sites and plants rather than others.

The sampled curves include the part of the site and individual effects that `residual_structure` leaves to
them. The data cannot show that part, but the effects' SDs give its size. So for each posterior draw, new
effects are drawn with that draw's SDs, and the parameters move as the fit would respond to them.
"""

import numpy as np
from scipy import sparse

from woodcast.curves.models.laplace import LaplaceApproximation
from woodcast.curves.models.posterior import IN_SAMPLE_SUFFIX
from woodcast.curves.models.problem import FitProblem
from woodcast.curves.models.residual_structure import build_level_matrix, build_species_blocks


def add_effect_uncertainty(
    problem: FitProblem,
    approximation: LaplaceApproximation,
    values: dict[str, np.ndarray],
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    """Return the entries of `Posterior.values` that change."""
    names = problem.specification.form.parameters
    _, jacobian = problem.linearize_cells(approximation.theta)
    score_by_cell = build_species_blocks(problem, jacobian / approximation.sigma**2)
    scores = np.zeros((score_by_cell.shape[0], values["sigma"].size))
    for effect, levels in problem.cell_levels.items():
        factor = _reduce_columns(score_by_cell @ build_level_matrix(levels, problem.cell_weight))
        scores += (
            factor @ rng.standard_normal((factor.shape[1], scores.shape[1])) * values[f"{effect}_sd"].ravel()
        )
    scores = scores.reshape(len(problem.species), len(names), -1)
    coefficient_scores = np.tensordot(approximation.sensitivity, scores, axes=([0, 1], [0, 1]))
    coefficient_shift = np.linalg.solve(approximation.coefficient_precision, coefficient_scores)
    theta_shift = approximation.covariance @ scores + approximation.sensitivity @ coefficient_shift

    shifts = dict(zip(names, theta_shift.transpose(1, 0, 2), strict=True))
    for name, shift in zip(names, np.split(coefficient_shift, problem.intercept_columns[1:]), strict=True):
        shifts[f"{name}_coefficients"] = shift
    changed = {name: values[name] + shift.reshape(values[name].shape) for name, shift in shifts.items()}
    return changed | {name + IN_SAMPLE_SUFFIX: values[name] for name in shifts}


def _reduce_columns(matrix: sparse.csr_array) -> np.ndarray | sparse.csr_array:
    """Return a factor F with F F' = `matrix` `matrix`', and with no more columns than rows."""
    if matrix.shape[1] <= matrix.shape[0]:
        return matrix
    eigenvalues, vectors = np.linalg.eigh((matrix @ matrix.T).toarray())
    return vectors * np.sqrt(eigenvalues.clip(0))
