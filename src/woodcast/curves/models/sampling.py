"""Sample the posterior until R-hat, ESS and divergences meet their thresholds (the convergence gate)."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from woodcast.curves.models.convergence import (
    BLOCK_SIZE,
    CHAIN_COUNT,
    MAX_DIVERGENT_FRACTION,
    MAX_RHAT,
    MIN_ESS,
    compute_rhat_and_ess,
)
from woodcast.curves.models.density.compiled import compile_density
from woodcast.curves.models.density.model_inputs import build_model_inputs
from woodcast.curves.models.effect_uncertainty import add_effect_uncertainty
from woodcast.curves.models.laplace import LaplaceApproximation, approximate_posterior
from woodcast.curves.models.posterior import Posterior
from woodcast.curves.models.problem import FitProblem
from woodcast.curves.models.residual_structure import estimate_residual_structure
from woodcast.random_state import create_rng, derive_seed

logger = logging.getLogger(__name__)

# For the first run and each retry: the multipliers of `tune` and `draws`, and the target acceptance rate.
RUN_SETTINGS = ((1, 1, 0.9), (2, 2, 0.94), (5, 4, 0.97), (10, 8, 0.99))
DRAW_BUDGETS = (2, 8, 20, 60)  # by `retries`: the draws of all runs together, as a multiple of `draws`
# Chains below this R-hat that did not diverge were only too short, so they are extended instead of retried.
MAX_EXTENDABLE_RHAT = 1.1
EXTENSION_MARGIN = 1.3  # on the length that should just meet the thresholds, whose estimate is noisy
MAX_EXTENSION = 1.5  # relative to the present length
MAX_STORED_VALUES = 30_000_000  # limits the chain length
# The maximum R-hat over the cells rises by chance with the log of their count. Above this count, `draws` is
# scaled by that log, which costs less than the extensions that it prevents.
REFERENCE_CELL_COUNT = 300


@dataclass(frozen=True)
class Diagnostics:
    """The columns of diagnostics.csv for one fit.

    rhat, ess: the worst over the population parameters and every fitted log height.
    unsettled_species: the species whose own parameters, as opposed to fitted heights, fail the thresholds.
    """

    rhat: float = np.nan
    ess: float = np.nan
    divergences: int = 0
    converged: bool = False
    draws: int = 0
    attempts: int = 0
    unsettled_species: str = ""
    error: str = ""


def sample_posterior(
    problem: FitProblem, seed: int, *, tune: int, draws: int, retries: int
) -> tuple[Posterior, Diagnostics]:
    """Extend or retry the chains until they converge, or until `retries` or their draw budget is used up."""
    problem = estimate_residual_structure(problem)
    merged_problem = problem.merge_levels()
    approximation = approximate_posterior(merged_problem)
    posterior, diagnostics = _sample_until_converged(
        merged_problem, approximation, seed, tune, draws, retries
    )
    diagnostics = replace(diagnostics, unsettled_species="; ".join(_list_unsettled_species(posterior)))
    # Independent draws would raise the ESS, so they are added after the gate.
    rng, values = create_rng(seed, "uncertainty"), posterior.values
    if not problem.specification.is_published:
        values = values | {"sigma_exponent": rng.normal(*problem.sigma_exponent, values["sigma"].shape)}
    if not problem.cell_levels:
        return replace(posterior, values=values), diagnostics
    values = values | add_effect_uncertainty(problem, approximation, values, rng)
    return replace(posterior, values=values, linearization_point=approximation.theta), diagnostics


def _sample_until_converged(
    problem: FitProblem, approximation: LaplaceApproximation, seed: int, tune: int, draws: int, retries: int
) -> tuple[Posterior, Diagnostics]:
    density, inputs = compile_density(problem.specification), build_model_inputs(problem, approximation)
    draws = int(draws * max(1.0, np.log(len(problem.cell_count)) / np.log(REFERENCE_CELL_COUNT)))
    max_draws = max(draws, MAX_STORED_VALUES // (CHAIN_COUNT * sum(problem.output_sizes.values())))
    remaining_draws, draw_count = draws * DRAW_BUDGETS[retries], draws
    retry, extended = 0, None
    for attempt in count(1):
        tune_factor, _, target_accept = RUN_SETTINGS[retry]
        values, statistics = density.sample_chains(
            inputs,
            problem.output_sizes,
            tune=tune * tune_factor,
            draws=draw_count,
            chains=CHAIN_COUNT,
            target_accept=target_accept,
            seed=derive_seed(seed, attempt),
        )
        posterior = _build_posterior(problem, values, statistics, inputs.coefficient_transform)
        if extended:
            posterior = _concatenate_draws(extended, posterior)
        diagnostics = _compute_diagnostics(problem, posterior, attempt)
        if diagnostics.converged:
            break
        logger.debug("attempt %d did not converge: %s", attempt, diagnostics)
        remaining_draws -= draw_count
        length = diagnostics.draws // CHAIN_COUNT
        if extension := _estimate_extension(diagnostics):
            extended, draw_count = posterior, min(int(extension * length), max_draws - length)
        elif retry < retries:
            retry += 1
            extended, draw_count = None, min(draws * RUN_SETTINGS[retry][1], max_draws)
        else:
            break
        draw_count = min(draw_count, remaining_draws)
        if draw_count < draws // 4:
            break
    return posterior, diagnostics


def _estimate_extension(diagnostics: Diagnostics) -> float:
    """Return the draws to add, relative to the present ones; 0 if more draws alone would not converge."""
    has_few_divergences = diagnostics.divergences <= MAX_DIVERGENT_FRACTION * diagnostics.draws
    if not (has_few_divergences and diagnostics.rhat <= MAX_EXTENDABLE_RHAT):
        return 0.0
    # ESS is proportional to the length, and R-hat - 1 inversely so.
    shortfall = max(MIN_ESS / diagnostics.ess, (diagnostics.rhat - 1) / (MAX_RHAT - 1))
    return min(EXTENSION_MARGIN * shortfall - 1, MAX_EXTENSION)


def _concatenate_draws(first: Posterior, second: Posterior) -> Posterior:
    def concatenate(arrays: dict[str, np.ndarray], others: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {name: np.concatenate([array, others[name]], axis=-1) for name, array in arrays.items()}

    values = concatenate(first.values, second.values)
    return replace(first, values=values, statistics=concatenate(first.statistics, second.statistics))


def _build_posterior(
    problem: FitProblem,
    values: dict[str, np.ndarray],
    statistics: dict[str, np.ndarray],
    coefficient_transform: np.ndarray,
) -> Posterior:
    specification = problem.specification
    coefficients = np.tensordot(coefficient_transform, values.pop("coefficients"), axes=1)
    coefficients += problem.coefficient_mean[:, None, None]
    values["sigma"], sds, correlations = np.split(values.pop("sds"), [1, 1 + len(problem.terms)])
    if specification.correlated_pairs:
        values["correlation"] = correlations
    coefficient_blocks = np.split(coefficients, problem.intercept_columns[1:])
    for name, block, sd in zip(specification.form.parameters, coefficient_blocks, sds, strict=True):
        values |= {f"{name}_coefficients": block, f"{name}_sd": sd[None]}
    for effect, sd in zip(specification.effects, values.pop("effect_sds"), strict=True):
        values[f"{effect}_sd"] = sd[None]
    if not problem.is_scaled_coefficient.any():
        values.pop("trait_scale", None)
    return Posterior(specification, problem.scaling, problem.species, problem.terms, values, statistics)


def _compute_diagnostics(problem: FitProblem, posterior: Posterior, attempt_count: int) -> Diagnostics:
    block_results = map(compute_rhat_and_ess, _iterate_monitored_quantities(problem, posterior))
    rhat, ess = map(np.concatenate, zip(*block_results, strict=True))
    diverging = posterior.statistics["diverging"]
    return Diagnostics(
        rhat=float(rhat.max()),
        ess=float(ess.min()),
        divergences=int(diverging.sum()),
        converged=bool(_meets_thresholds(rhat, ess).all() and diverging.mean() <= MAX_DIVERGENT_FRACTION),
        draws=diverging.size,
        attempts=attempt_count,
    )


def _list_unsettled_species(posterior: Posterior) -> list[str]:
    is_converged = [
        _meets_thresholds(*compute_rhat_and_ess(posterior.values[name])) for name in posterior.parameter_names
    ]
    return np.array(posterior.species)[~np.all(is_converged, axis=0)].tolist()


def _meets_thresholds(rhat: np.ndarray, ess: np.ndarray) -> np.ndarray:
    return (rhat <= MAX_RHAT) & (ess >= MIN_ESS)


def _iterate_monitored_quantities(problem: FitProblem, posterior: Posterior) -> Iterator[np.ndarray]:
    """Yield (quantity, chain, draw) blocks: the population parameters, and then the fitted curves."""
    yield np.stack([values for _, values in posterior.get_population_parameters().values()])
    theta = np.stack([posterior.values[name] for name in problem.specification.form.parameters])
    for index in range(len(problem.species)):
        log_x = np.unique(problem.cell_log_x[problem.cell_species == index])
        for start in range(0, len(log_x), BLOCK_SIZE):
            block = log_x[start : start + BLOCK_SIZE, None, None]
            yield problem.specification.evaluate_curve(block, theta[:, index])
