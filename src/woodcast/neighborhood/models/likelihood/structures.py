"""Fitting, cross-validation and selection of the four structures."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from woodcast.neighborhood.config import LikelihoodSettings
from woodcast.neighborhood.models.likelihood.design import CrowdingDesign
from woodcast.neighborhood.models.likelihood.diagnostics import (
    list_parameters_at_bound,
    list_unidentified_parameters,
)
from woodcast.neighborhood.models.likelihood.growth_model import STRUCTURES, GrowthModel
from woodcast.neighborhood.models.likelihood.problem import COARSE_TOLERANCE, LikelihoodProblem, Solution
from woodcast.neighborhood.preprocessing.columns import BoolArray, FloatArray, IntArray


@dataclass
class StructureFit:
    """A fitted structure with its diagnostics. `cross_validate_structures` sets the `cv_` fields.

    unobserved_lambdas: those of classes without a training pair. They serve prediction and are not estimates.
    """

    model: GrowthModel
    tree_count: int
    parameter_count: int
    nll: float
    converged: bool
    at_bound: list[str]
    unidentified: list[str]
    unobserved_lambdas: list[str]
    cv_mse: float = float("nan")
    cv_converged: bool = True

    @property
    def aicc(self) -> float:
        degrees_of_freedom = self.tree_count - self.parameter_count - 1
        if degrees_of_freedom <= 0:
            return float("inf")
        return 2 * self.nll + 2 * self.parameter_count * self.tree_count / degrees_of_freedom


def _summarize_solution(problem: LikelihoodProblem, solution: Solution) -> StructureFit:
    """The parameter count follows the paper: it includes sigma, C and every lambda."""
    model, tree_count = problem.build_model(solution, problem.weights), int(problem.weights.sum())
    nll = tree_count * (0.5 + np.log(model.sigma * np.sqrt(2 * np.pi)))
    nll += model.sigma_power * problem.weights @ np.log(problem.neighborhoods.dbh / 10)
    pair_counts = problem.weights @ problem.design.layouts[solution.structure].pair_counts
    unobserved = [name for name, count in zip(model.lambda_names, pair_counts, strict=False) if count == 0]
    parameter_count = len(problem.effect_parameters) + 1 + (problem.settings.variance == "size")
    parameter_count += 3 * (solution.structure != "none") + len(model.lambda_names) - len(unobserved)
    return StructureFit(
        model,
        tree_count,
        parameter_count,
        float(nll),
        solution.converged,
        list_parameters_at_bound(problem, solution, model),
        list_unidentified_parameters(problem, solution, model),
        unobserved,
    )


def fit_structures(
    design: CrowdingDesign, is_training: BoolArray, settings: LikelihoodSettings
) -> dict[str, StructureFit]:
    problem = LikelihoodProblem(design, is_training.astype(float), settings)
    return summarize_solutions(problem, problem.solve_structures(settings.starts))


def summarize_solutions(
    problem: LikelihoodProblem, solutions: dict[str, Solution]
) -> dict[str, StructureFit]:
    fits = {structure: _summarize_solution(problem, solution) for structure, solution in solutions.items()}
    # If AICc rejects crowding, its shape is fitted to noise, however small the standard errors are.
    if fits["none"].aicc <= min(fit.aicc for fit in fits.values()):
        for fit in (fits[structure] for structure in STRUCTURES[1:]):
            fit.unidentified = sorted({"alpha", "beta", *fit.model.lambda_names, *fit.unidentified})
    return fits


def cross_validate_structures(
    design: CrowdingDesign, folds: IntArray, fits: dict[str, StructureFit], settings: LikelihoodSettings
) -> dict[str, FloatArray]:
    """Return each structure's out-of-fold predictions, and record the mean error over folds in `fits`.

    A fold starts from its own simpler structures. The optimum in `fits` depends on the held-out trees.
    """
    predictions = {structure: np.full(len(folds), np.nan) for structure in STRUCTURES}
    fold_errors: dict[str, list[float]] = {structure: [] for structure in STRUCTURES}
    for fold in range(folds.max() + 1):
        weights = ((folds >= 0) & (folds != fold)).astype(float)
        held_out = design.neighborhoods.select_trees(folds == fold)
        problem = LikelihoodProblem(design, weights, settings)
        for structure, solution in problem.solve_structures(1, COARSE_TOLERANCE).items():
            predicted = problem.build_model(solution, weights).predict(held_out)
            predictions[structure][folds == fold] = predicted
            fold_errors[structure].append(float(np.mean((held_out.growth - predicted) ** 2)))
            fits[structure].cv_converged &= solution.converged
    for structure, fit in fits.items():
        fit.cv_mse = float(np.mean(fold_errors[structure]))
    return predictions


def select_best_structure(fits: dict[str, StructureFit], criterion: Literal["aicc", "cv_mse"]) -> str | None:
    """Return the converged structure with the lowest finite `criterion`; the simpler one on a tie."""
    scores = {
        structure: score
        for structure, fit in fits.items()
        if fit.converged
        and (criterion == "aicc" or fit.cv_converged)
        and np.isfinite(score := getattr(fit, criterion))
    }
    return min(scores, key=lambda structure: scores[structure], default=None)
