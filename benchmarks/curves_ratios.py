"""woodcast's curve fits beside a plain `pm.sample` for each fold, in CPU seconds on one core.

The plain model is the regularized model written directly, with a constant sigma and a fixed trait scale: a
row per height, built and sampled again in each fold with PyMC's defaults and four chains, then diagnosed by
ArviZ. Both sides start from compiled-code caches that one earlier fit has filled. Ours includes its retries;
the plain one has none.
"""

import time
from typing import Any

import numpy as np
import pandas as pd

from woodcast.curves.config import SamplerSettings
from woodcast.curves.models.density.compiled import compile_density
from woodcast.curves.models.problem import LKJ_SHAPE, SD_GAMMA_SHAPE, SIGMA_SCALE, FitProblem, build_problem
from woodcast.curves.models.sampling import sample_posterior
from woodcast.curves.models.specification import ModelSpecification
from woodcast.curves.simulate import simulate

TRAIT_SET = {"alpha": ["stem_density"], "beta": ["sla", "leaf_n"], "omega": ["seed_mass"]}


def fit_baseline(problem: FitProblem, heights: pd.DataFrame) -> None:
    import arviz as az
    import pymc as pm
    import pytensor.tensor as pt

    specification = problem.specification
    species = pd.Index(problem.species).get_indexer(heights["species"])
    log_x = problem.scaling.to_log_x(heights["age"].to_numpy())
    with pm.Model():
        coefficients = pm.Normal("coefficients", problem.coefficient_mean, problem.coefficient_sd)
        parameter_count = len(specification.form.parameters)
        sds = pm.Gamma.dist(SD_GAMMA_SHAPE, SD_GAMMA_SHAPE / problem.species_sd)
        cholesky = pm.LKJCholeskyCov("cholesky", n=parameter_count, eta=LKJ_SHAPE, sd_dist=sds)[0]
        theta = pm.MvNormal("theta", (problem.design @ coefficients).T, chol=cholesky)
        parameters = [
            specification.invert_link(pt, index, theta[:, index])[species] for index in range(parameter_count)
        ]
        curve = specification.apply_alpha(
            parameters[0], specification.evaluate_shape(pt, np.exp(log_x), log_x, parameters[1:])
        )
        pm.Normal("height", curve, pm.HalfNormal("sigma", SIGMA_SCALE), observed=np.log(heights["height"]))
        trace = pm.sample(chains=4, cores=1, random_seed=1, progressbar=False)
    az.rhat(trace)
    az.ess(trace)


def run(quick: bool) -> list[dict[str, Any]]:
    survey = simulate(11)
    traits = survey.traits.set_index("species")
    forms, held_out = (["HS3"], traits.index[:2]) if quick else (["MONOD2", "HS3", "WEIB3"], traits.index[:4])
    woodcast_seconds = baseline_seconds = 0.0
    for form in forms:
        specification = ModelSpecification(form, "regularized")
        compile_density(specification)
        fit_baseline(build_problem(specification, survey.heights, traits, TRAIT_SET), survey.heights)
        for seed, species in enumerate(held_out):
            training = survey.heights[survey.heights["species"] != species]
            start = time.process_time()
            problem = build_problem(specification, training, traits, TRAIT_SET)
            sample_posterior(problem, seed, **SamplerSettings().model_dump())
            baseline_start = time.process_time()
            fit_baseline(problem, training)
            woodcast_seconds += baseline_start - start
            baseline_seconds += time.process_time() - baseline_start
    fold_count = len(forms) * len(held_out)
    work = f"One curve fit, 13 species (CPU time; mean of {fold_count} folds of {', '.join(forms)})"
    return [
        {
            "work": work,
            "baseline": "pm.sample per fold",
            "ours_s": woodcast_seconds / fold_count,
            "baseline_s": baseline_seconds / fold_count,
        }
    ]
