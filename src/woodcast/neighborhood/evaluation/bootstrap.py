"""Block bootstrap intervals of the competition coefficients."""

import numpy as np
import pandas as pd
from scipy import special

from woodcast.neighborhood.evaluation.blocks import Resampler, compute_effective_count
from woodcast.neighborhood.evaluation.competition import CONSPECIFIC_CONTRAST, compute_competition_quantities
from woodcast.neighborhood.models.likelihood.problem import LikelihoodProblem, Solution

MIN_CONVERGED_FRACTION = 0.9


def bootstrap_competition(
    problem: LikelihoodProblem,
    solution: Solution,
    resampler: Resampler,
    resample_count: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Return one structure's estimates with 95% percentile intervals. Each refit starts at `solution`."""
    radius, model = problem.neighborhoods.radius, problem.build_model(solution, problem.weights)
    estimates, draws = compute_competition_quantities(model, radius), []
    if resampler.has_enough_blocks and solution.converged:
        for weights in resampler.draw_weights(resample_count, rng):
            if (refitted := problem.refit(solution, weights)).converged:
                quantities = compute_competition_quantities(problem.build_model(refitted, weights), radius)
                draws.append(list(quantities.values()))
    table = pd.DataFrame(estimates.keys(), columns=["quantity", "neighbor"]).assign(
        estimate=list(estimates.values()) if solution.converged else np.nan,
        lower=np.nan,
        upper=np.nan,
        resamples=len(draws),
    )
    if draws and len(draws) >= MIN_CONVERGED_FRACTION * resample_count:
        # Plain percentiles are too narrow with few blocks, so they are expanded as a t interval would be.
        block_count = max(compute_effective_count(resampler.blocks), 2)
        tail = special.ndtr(
            np.sqrt(block_count / (block_count - 1)) * special.stdtrit(block_count - 1, 0.025)
        )
        # In a resample without competition, lambda is undefined and counts as the extreme on each side.
        table["lower"] = np.quantile(np.nan_to_num(draws, nan=0), tail, axis=0, method="weibull")
        table["upper"] = np.quantile(np.nan_to_num(draws, nan=1), 1 - tail, axis=0, method="weibull")

    # A class without pairs has no estimate, and neither has its contrast with another.
    class_totals = problem.weights @ problem.design.layouts[solution.structure].pair_counts
    pair_counts = dict(zip(model.class_names, class_totals, strict=True)) | {
        CONSPECIFIC_CONTRAST: min(class_totals)
    }
    table["pairs"] = table["neighbor"].map(pair_counts).astype("Int64")
    table.loc[table["pairs"].eq(0).fillna(False), ["estimate", "lower", "upper"]] = np.nan
    return table
