"""Maximum likelihood for one training set. With sigma profiled out, it is bounded least squares."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from woodcast.neighborhood.config import LikelihoodSettings
from woodcast.neighborhood.models.likelihood.design import CrowdingDesign
from woodcast.neighborhood.models.likelihood.growth_model import STRUCTURES, GrowthModel
from woodcast.neighborhood.models.likelihood.kernel import minimize_squared_error
from woodcast.neighborhood.preprocessing.columns import COVARIATE_PREFIX, FloatArray, list_covariates
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods

MAX_STEPS = 1000
MAX_VARIANCE_ITERATIONS = 50
MAX_WIDENINGS = 30
# The gain in log-likelihood below which a search stops.
FINE_TOLERANCE, COARSE_TOLERANCE = 1e-6, 1e-3
# Default bounds, as fractions of the data's range: an optimum's distance beyond it, and the least width.
# Together they keep a curve's peak within a factor of 3.1 of its value at the nearest end of the data.
OPTIMUM_MARGIN, MIN_WIDTH = 0.25, 1 / 6
# The bound on the growth of a tree of average size without neighbors, as a multiple of the mean growth.
MAX_OPEN_GROWTH_RATIO = 10
# The bound on gmax, as a multiple of the fastest measured growth.
MAX_GMAX_RATIO = 20
# Initial (alpha, beta), as fractions of their allowed ranges.
_INITIAL_EXPONENTS = [
    (0.25, 0.2), (0.55, 0.05), (0.05, 0.1), (0.6, 0.5), (0.9, 0.25), (0.1, 0.6), (0.35, 0.9), (0.9, 0.9),
]  # fmt: skip
# Initial optima of (size, covariates), as fractions of the data's range.
_INITIAL_OPTIMA = [
    (0.6, 0.5), (1.2, 1.2), (1.2, -0.2), (0.0, 0.5), (0.5, 0.0), (0.5, 1.0), (-0.3, -0.3), (-0.3, 1.3),
]  # fmt: skip


@dataclass(frozen=True)
class Solution:
    """A local optimum. `theta` and `normal_equations` are in the kernel's parameters."""

    structure: str
    theta: FloatArray
    squared_error: float
    converged: bool
    normal_equations: FloatArray
    sigma_power: float = 0.0


def _select_estimable_covariates(neighborhoods: Neighborhoods, weights: FloatArray) -> list[str]:
    """A Gaussian effect needs three distinct values, and each further effect two more distinct sites."""
    names = list_covariates(neighborhoods.trees)
    if not names:
        return []
    values = np.column_stack([neighborhoods.get_column(COVARIATE_PREFIX + name) for name in names])[
        weights > 0
    ]
    varying_names = [
        name for name, column in zip(names, values.T, strict=True) if len(np.unique(column)) >= 3
    ]
    return varying_names[: (len(np.unique(values, axis=0)) - 1) // 2]


class LikelihoodProblem:
    """One training set. Its scaling, bounds and initial values depend only on trees of positive weight."""

    def __init__(self, design: CrowdingDesign, weights: FloatArray, settings: LikelihoodSettings) -> None:
        self.design, self.weights, self.settings = design, weights, settings
        self.neighborhoods = neighborhoods = design.neighborhoods
        self.covariates = _select_estimable_covariates(neighborhoods, weights)
        covariate_values = [neighborhoods.get_column(COVARIATE_PREFIX + name) for name in self.covariates]
        values = np.column_stack([np.log(neighborhoods.dbh), *covariate_values])
        training_values = values[weights > 0]
        self.minima, maxima = training_values.min(axis=0), training_values.max(axis=0)
        self.ranges = np.where(maxima > self.minima, maxima - self.minima, 1.0)
        self.means = training_values.mean(axis=0)
        self.effects = np.ascontiguousarray((values - self.means) / self.ranges)
        self.effect_parameters = ["gmax", "X0", "Xb"]
        self.effect_parameters += [
            f"{name}:{part}" for name in self.covariates for part in ("optimum", "width")
        ]
        self.alpha_index = len(self.effect_parameters)
        # Unless C has bounds in the paper's units, its bounds apply to a neighbor of the mean log size.
        mean_log_size = weights @ design.log_size_sums / max(float(weights @ neighborhoods.pair_counts), 1)
        self.size_shift = 0.0 if "C" in settings.bounds else float(mean_log_size)
        # A user's bounds on X0, such as the paper's, replace the limits that follow from the measured growth.
        self.max_growth_mm, self.max_level = None, 12.0
        if "X0" not in settings.bounds:
            growth = neighborhoods.growth[weights > 0]
            self.max_growth_mm = max(float(growth.max()), 1e-3)
            self.max_level = np.log(MAX_OPEN_GROWTH_RATIO * max(np.abs(growth).mean(), 1e-3))
        self.bounds = {structure: self._compute_bounds(structure) for structure in design.layouts}

    def _compute_bounds(self, structure: str) -> tuple[FloatArray, FloatArray]:
        """Return the lower and upper bounds of the kernel's parameters."""
        overrides, bounds = self.settings.bounds, [(-12.0, self.max_level)]
        for index, (mean, minimum, span) in enumerate(zip(self.means, self.minima, self.ranges, strict=True)):
            optimum_name, width_name = self.effect_parameters[1 + 2 * index : 3 + 2 * index]
            optimum = np.array(
                overrides.get(optimum_name, minimum + span * np.array([-OPTIMUM_MARGIN, 1 + OPTIMUM_MARGIN]))
            )
            if optimum_name == "X0" and "X0" in overrides:
                optimum = np.log(np.maximum(optimum, 1e-4))
            width = np.maximum(overrides.get(width_name, (MIN_WIDTH * span, 10 * span)), span / 50)
            bounds += [tuple((optimum - mean) / span), tuple((span / width[::-1]) ** 2)]
        bounds += [overrides.get("alpha", (0, 4)), overrides.get("beta", (0, 4))]
        bounds += [overrides.get("C", (0, 10))] * self.design.layouts[structure].coefficient_count
        lower, upper = np.array(bounds, dtype=float).T.copy()
        return lower, upper

    def find_local_optimum(
        self,
        structure: str,
        start: FloatArray,
        weights: FloatArray,
        tolerance: float,
        max_steps: int = MAX_STEPS,
    ) -> Solution:
        """Search from `start`. While gmax exceeds its bound, widen the curves and search again.

        gmax is not one of the kernel's parameters, so it cannot be bounded directly.
        """
        lower, upper = self.bounds[structure]
        precisions, max_gmax = slice(2, self.alpha_index, 2), MAX_GMAX_RATIO * (self.max_growth_mm or np.inf)
        for _ in range(MAX_WIDENINGS):
            solution = self._minimize_error(structure, start, upper, weights, tolerance, max_steps)
            if self._compute_gmax(solution.theta) <= max_gmax:
                break
            start, upper = solution.theta, upper.copy()
            upper[precisions] = np.maximum(0.7 * start[precisions], lower[precisions])
        return solution

    def _compute_gmax(self, theta: FloatArray) -> float:
        modes, precisions = theta[1 : self.alpha_index : 2], theta[2 : self.alpha_index : 2]
        return float(np.exp(theta[0] + 0.5 * precisions @ modes**2))

    def _minimize_error(
        self,
        structure: str,
        start: FloatArray,
        upper: FloatArray,
        weights: FloatArray,
        tolerance: float,
        max_steps: int,
    ) -> Solution:
        layout, lower = self.design.layouts[structure], self.bounds[structure][0]
        neighborhoods = self.neighborhoods
        theta, normal_equations = np.clip(start, lower, upper), np.zeros((len(start), len(start) + 1))
        squared_error, converged = minimize_squared_error(
            theta, lower, upper, self.effects, layout.tree_runs, layout.run_starts, layout.run_classes,
            layout.loadings, neighborhoods.log_size, neighborhoods.log_distance, self.size_shift,
            neighborhoods.growth, weights, 2 * tolerance / np.count_nonzero(weights), max_steps,
            normal_equations,
        )  # fmt: skip
        return Solution(structure, theta, squared_error, converged, normal_equations)

    def _list_starts_without_crowding(self, count: int) -> list[FloatArray]:
        level = np.log(max(np.average(self.neighborhoods.growth, weights=self.weights), 1e-3))
        starts = np.tile([level, *[0.0, 2.0] * len(self.ranges), 0, 0], (max(count, 3), 1))
        for start, (size_fraction, covariate_fraction) in zip(starts, _INITIAL_OPTIMA, strict=False):
            fractions = [size_fraction, *[covariate_fraction] * len(self.covariates)]
            start[1 : self.alpha_index : 2] = (self.minima - self.means) / self.ranges + fractions
        return list(starts)

    def _list_starts(
        self, structure: str, nested_solutions: dict[str, Solution], count: int
    ) -> list[FloatArray]:
        """Return the optimum of the preceding structure, if it has crowding, and `count` further starts."""
        if structure == "none":
            return self._list_starts_without_crowding(count)
        alpha_index, layout = self.alpha_index, self.design.layouts[structure]
        nested_theta = nested_solutions[STRUCTURES[STRUCTURES.index(structure) - 1]].theta
        competition, starts = nested_theta[alpha_index + 2 :], []
        if structure == "species":
            is_conspecific = [name == self.neighborhoods.species for name in [*layout.named_species, None]]
            competition = np.where(is_conspecific, competition[0], competition[1])
        if len(competition):
            starts.append(
                np.append(nested_theta[: alpha_index + 2], np.resize(competition, layout.coefficient_count))
            )
        lower, upper = (bound[alpha_index : alpha_index + 2] for bound in self.bounds[structure])
        for fractions in _INITIAL_EXPONENTS[:count]:
            exponents = lower + (upper - lower) * fractions
            start = np.concatenate([nested_solutions["none"].theta[:alpha_index], exponents, [0.0]])
            # At c = 0, the curvature in c gives the magnitude of the crowding index.
            initial = self.find_local_optimum(
                "equivalent", start, self.weights, COARSE_TOLERANCE, max_steps=0
            )
            level_curvature, crowding_curvature = np.diag(initial.normal_equations)[[0, -1]]
            coefficient = (
                0.4 * np.sqrt(level_curvature / crowding_curvature) if crowding_curvature > 0 else 0.0
            )
            start[0] += 0.3
            starts.append(np.append(start[:-1], np.full(layout.coefficient_count, coefficient)))
        return starts

    def solve_structures(self, start_count: int, tolerance: float = FINE_TOLERANCE) -> dict[str, Solution]:
        """Fit the structures from the simplest to the most complex, each from several starts."""
        solutions: dict[str, Solution] = {}
        for structure in STRUCTURES:
            local_optima = [
                self.find_local_optimum(structure, start, self.weights, COARSE_TOLERANCE)
                for start in self._list_starts(structure, solutions, start_count)
            ]
            best = min(local_optima, key=lambda solution: solution.squared_error)
            if tolerance < COARSE_TOLERANCE or not best.converged:
                best = self.find_local_optimum(structure, best.theta, self.weights, tolerance)
            solutions[structure] = best
        if self.settings.variance == "size":
            return {
                name: self.refit(solution, self.weights, tolerance) for name, solution in solutions.items()
            }
        return solutions

    def refit(self, solution: Solution, weights: FloatArray, tolerance: float = COARSE_TOLERANCE) -> Solution:
        """Fit with `weights`, starting at `solution`. A size-dependent variance alternates with the mean."""
        if self.settings.variance == "constant":
            return self.find_local_optimum(solution.structure, solution.theta, weights, tolerance)
        log_dbh = np.log(self.neighborhoods.dbh / 10)
        centred_log_dbh = log_dbh - np.average(log_dbh, weights=weights)
        for iteration in range(MAX_VARIANCE_ITERATIONS):
            residuals = self.neighborhoods.growth - self.build_model(solution, weights).predict(
                self.neighborhoods
            )
            power = minimize_scalar(
                lambda power, squares: squares @ np.exp(-2 * power * centred_log_dbh),
                bounds=(-2, 2),
                args=(weights * residuals**2,),
            ).x
            if iteration and abs(power - solution.sigma_power) < np.sqrt(tolerance) / 10:
                return solution
            precision_weights = weights * np.exp(-2 * power * log_dbh)
            optimum = self.find_local_optimum(
                solution.structure, solution.theta, precision_weights, tolerance
            )
            solution = replace(optimum, sigma_power=float(power))
        return replace(solution, converged=False)

    def build_model(self, solution: Solution, weights: FloatArray) -> GrowthModel:
        """Convert a solution to the paper's parameters."""
        theta, alpha_index, layout = solution.theta, self.alpha_index, self.design.layouts[solution.structure]
        modes, precisions = theta[1:alpha_index:2], theta[2:alpha_index:2]
        optima, widths = self.means + modes * self.ranges, self.ranges / np.sqrt(precisions)
        competition = theta[alpha_index + 2 :] * np.exp(-theta[alpha_index] * self.size_shift)
        if layout.loadings.size:
            competition = layout.loadings @ competition
        else:
            pair_counts = weights @ layout.pair_counts
            # A class without a training pair gets the mean coefficient over all pairs.
            competition[pair_counts == 0] = competition @ pair_counts / max(pair_counts.sum(), 1)
        return GrowthModel(
            structure=solution.structure,
            gmax=self._compute_gmax(theta),
            x0=float(np.exp(optima[0])),
            xb=float(widths[0]),
            sigma=float(np.sqrt(max(solution.squared_error, 1e-300) / weights.sum())),
            climate={
                name: [float(optima[index]), float(widths[index])]
                for index, name in enumerate(self.covariates, 1)
            },
            alpha=float(theta[alpha_index]),
            beta=float(theta[alpha_index + 1]),
            named=layout.named_species,
            competition=competition.tolist(),
            sigma_power=solution.sigma_power,
            max_growth_mm=self.max_growth_mm,
        )
