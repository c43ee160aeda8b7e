"""The 1,000-tree forest against R's randomForest and RandomForestClassifier, in CPU seconds on one core.

All three get the same complete numeric matrix, and return out-of-bag probabilities and Gini importance.
A further row adds what only woodcast does: G-values and imputation repeated for every tree.
"""

import statistics
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from woodcast.invasion.config import ForestSettings, InvasionStudy
from woodcast.invasion.models.forest.training import train_forest
from woodcast.invasion.models.g_values import cross_fit_g_values
from woodcast.invasion.models.trees import ImputedSample
from woodcast.invasion.pipeline.validate import validate_species
from woodcast.invasion.preprocessing.dataset import GROUP_COLUMN, REGIONS_COLUMN
from woodcast.invasion.simulate import simulate_flora

SETTINGS = ForestSettings(trees=1000)


def _measure_cpu_seconds(function: Callable[[], object], repeats: int) -> float:
    return statistics.median(timeit.repeat(function, timer=time.process_time, repeat=repeats, number=1))


def _time_woodcast(plants: pd.DataFrame, predictors: list[str], repeats: int) -> float:
    rng = np.random.default_rng(0)
    return _measure_cpu_seconds(lambda: train_forest(plants, predictors, {}, SETTINGS, rng), repeats)


def _time_r(table: pd.DataFrame, repeats: int) -> float:
    with tempfile.TemporaryDirectory() as directory:
        table.to_csv(path := Path(directory, "plants.csv"), index=False)
        command = ["Rscript", Path(__file__).with_name("invasion_forest.R"), path, SETTINGS.trees, repeats]
        return float(subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout)


def _compare_forests(species_count: int, repeats: int) -> list[dict]:
    simulated, rng = simulate_flora(species_count, seed=1), np.random.default_rng(0)
    study = InvasionStudy(name="benchmark", analysis="invasion", species="species")
    dataset = validate_species(simulated.species, simulated.native_ranges, None, study, seed=100).dataset
    plants, predictors = dataset.training, dataset.design.predictors
    sample = ImputedSample.from_plants(cross_fit_g_values(plants, {}, rng)[0], predictors, rng)
    matrix = pd.DataFrame(sample.matrix, dtype=float).add_prefix("x")
    complete_plants = matrix.join(plants[["naturalized", GROUP_COLUMN, REGIONS_COLUMN]])

    woodcast_seconds = _time_woodcast(complete_plants, list(matrix), repeats)
    r_seconds = _time_r(matrix.join(plants["naturalized"]), repeats)
    classifier = RandomForestClassifier(SETTINGS.trees, oob_score=True, random_state=0)
    classifier_seconds = _measure_cpu_seconds(lambda: classifier.fit(matrix, plants["naturalized"]), repeats)
    label = f"Forest of {SETTINGS.trees:,} trees, {species_count:,} species"
    rows = [
        (label, "R randomForest", woodcast_seconds, r_seconds),
        (label, "RandomForestClassifier", woodcast_seconds, classifier_seconds),
        (
            f"{label}, with G-values and imputation per tree",
            "R randomForest, without them",
            _time_woodcast(plants, predictors, repeats),
            r_seconds,
        ),
    ]
    return [dict(zip(("work", "baseline", "ours_s", "baseline_s"), row, strict=True)) for row in rows]


def run(quick: bool) -> list[dict]:
    return _compare_forests(300, 1) if quick else _compare_forests(300, 5) + _compare_forests(5000, 1)


if __name__ == "__main__":
    print(pd.DataFrame(run(quick=False)).to_string())
