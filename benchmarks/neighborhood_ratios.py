"""CPU seconds of the neighborhood fits beside R's, on a simulated set as large as the paper's largest."""

import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from woodcast.neighborhood import api
from woodcast.neighborhood.config import ALL_TREES_BATCH, LassoSettings, LikelihoodSettings
from woodcast.neighborhood.models.lasso.pair_design import PairDesign
from woodcast.neighborhood.models.lasso.pair_model import fit_repeated_lasso
from woodcast.neighborhood.models.likelihood.design import CrowdingDesign
from woodcast.neighborhood.models.likelihood.structures import fit_structures
from woodcast.neighborhood.models.training_sets import TrainingSet, generate_training_sets
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.neighborhood.simulate import ForestDesign, simulate_forest

CLIMATE_COLUMN = "covariate:temperature_c"


def _run_r_script(script: str, tables: list[pd.DataFrame], count: int) -> list[float]:
    """Pass the tables as CSV paths, followed by `count`, and return the numbers that the script prints."""
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, f"{index}.csv") for index in range(len(tables))]
        for table, path in zip(tables, paths, strict=True):
            table.to_csv(path, index=False)
        command = ["Rscript", Path(__file__).with_name(script), *paths, str(count)]
        return [float(word) for word in subprocess.check_output(command, text=True).split()]


def _time_lasso(
    neighborhoods: Neighborhoods, named_species: list[str], training_set: TrainingSet, repeats: int
) -> dict:
    start = time.process_time()
    design = PairDesign(neighborhoods, named_species, [CLIMATE_COLUMN])
    settings = LassoSettings(repeats=repeats, fold_by="rows")
    fit_repeated_lasso(design, training_set, 10, settings, np.random.default_rng(1))
    seconds = time.process_time() - start
    rows = pd.DataFrame(design.expand_rows(training_set.is_training)[:, 1:])
    return {
        "work": f"LASSO of {len(neighborhoods.neighbor_rows):,} pairs, 10 folds of rows, {repeats} repeats",
        "baseline": "R's cv.glmnet",
        "ours_s": seconds,
        "baseline_s": _run_r_script("cv_glmnet.R", [rows], repeats)[0],
    }


def _time_likelihood(neighborhoods: Neighborhoods, named_species: list[str], step_count: int) -> dict:
    start = time.process_time()
    design = CrowdingDesign(neighborhoods, named_species)
    fits = fit_structures(design, np.ones(len(neighborhoods), bool), LikelihoodSettings())
    seconds = time.process_time() - start
    trees = {
        "size": neighborhoods.dbh / 10,
        "climate": neighborhoods.get_column(CLIMATE_COLUMN),
        "growth": neighborhoods.growth,
    }
    pairs = {
        "tree": neighborhoods.repeat_per_pair(np.arange(len(neighborhoods))) + 1,
        "class": neighborhoods.map_species_to_classes(named_species)[neighborhoods.species_codes] + 1,
        "size": np.exp(neighborhoods.log_size),
        "distance": np.exp(neighborhoods.log_distance),
    }
    baseline_seconds, baseline_nll = _run_r_script(
        "anneal.R", [pd.DataFrame(trees), pd.DataFrame(pairs)], step_count
    )
    return {
        "work": f"Likelihood of {len(neighborhoods):,} trees, all four structures from every start",
        "baseline": f"R's simulated annealing of one structure from one start, {step_count:,} steps "
        f"(its NLL ends {baseline_nll - fits['species'].nll:.1f} above ours)",
        "ours_s": seconds,
        "baseline_s": baseline_seconds,
    }


def run(quick: bool) -> list[dict]:
    tables = simulate_forest(1, ForestDesign(plots=15))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        forest = api.prepare(
            tables["trees"],
            plots=tables["plots"],
            dbh_unit="cm",
            alive=["alive"],
            covariates=["temperature_c"],
        )
    neighborhoods = next(forest.pairs.split_by_species())
    named_species = neighborhoods.neighbor_species[:-1]
    training_set = next(generate_training_sets(neighborhoods, ALL_TREES_BATCH, forest.settings, forest.seed))
    return [
        _time_lasso(neighborhoods, named_species, training_set, repeats=5 if quick else 100),
        _time_likelihood(neighborhoods, named_species, step_count=1_000 if quick else 10_000),
    ]
