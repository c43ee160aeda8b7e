"""Error rates, power and coverage of the neighborhood's conclusions, for simulated growth on real stem maps.

    python -m benchmarks.neighborhood_calibration --rainier DIRECTORY --scbi DIRECTORY

The directories hold Rainier's downloaded source files, and scbi.stem2.rdata and scbi.stem3.rdata. Positions,
sizes, species and interval lengths are real. Growth is a hump in size, times a plot effect (SD 0.3 in logs),
a smooth soil field (SD 0.2), competition and gamma noise (CV 0.5), plus the error of two tape measurements.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from woodcast.datasets.rainier import prepare_tables
from woodcast.neighborhood import api
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.blocked_model import NotTestableError
from woodcast.neighborhood.evaluation.crowding import winsorize_growth
from woodcast.neighborhood.evaluation.neighbor_tests import (
    QUESTION_NAMES,
    SpeciesDesign,
    build_species_design,
    estimate_effects,
    remove_trend,
)
from woodcast.neighborhood.evaluation.results import combine_results
from woodcast.neighborhood.evaluation.significance import CONTRAST_QUANTILES, SIGNIFICANCE_LEVEL
from woodcast.neighborhood.models.registry import MODELS
from woodcast.neighborhood.pipeline.fit import fit_batch
from woodcast.neighborhood.preprocessing.columns import FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.random_state import create_rng

SIZE_CLASSES_CM = [0, 5, 15, 30, 60, 100, np.inf]
INTERVAL_CLASSES_YEARS = [0, 7, 15, 30, np.inf]


def draw_site_effects(trees: pd.DataFrame, soil_scale_m: float, rng: np.random.Generator) -> FloatArray:
    """Return the sum of a plot effect (SD 0.3) and a smooth soil field (SD 0.2)."""
    plots = trees["plot_code"].to_numpy()
    # Random Fourier features give soil the correlation exp(-distance^2 / (2 scale^2)) within a plot.
    positions = np.column_stack([trees["x"] + 1000 * plots, trees["y"]])
    phases = positions @ rng.normal(0, 1 / soil_scale_m, (2, 40)) + rng.uniform(0, 2 * np.pi, 40)
    soil = np.sqrt(2 / 40) * np.cos(phases.astype(np.float32)).sum(axis=1)
    return rng.normal(0, 0.3, plots.max() + 1)[plots] + 0.2 * soil


@dataclass(frozen=True)
class World:
    """Competition multiplies growth by exp(1 - NCI / mean NCI), where NCI sums DBH^alpha / distance^beta.

    heterospecific_weight: the weight of other species in the NCI, or None for no competition at all.
    questions: those that are tested.
    """

    name: str
    soil_scale_m: float
    heterospecific_weight: float | None
    questions: tuple[str, ...]
    exponents: tuple[float, float] = (1.5, 0.7)

    def compute_crowding(self, neighborhoods: Neighborhoods) -> tuple[FloatArray, float]:
        """Return NCI / mean NCI, and its increase if one average conspecific replaces another species."""
        if self.heterospecific_weight is None:
            return np.ones(len(neighborhoods)), 0.0
        terms = neighborhoods.compute_crowding_terms(*self.exponents)
        is_conspecific = neighborhoods.is_conspecific
        index = neighborhoods.sum_by_tree(terms * np.where(is_conspecific, 1, self.heterospecific_weight))
        increase = (1 - self.heterospecific_weight) * terms[is_conspecific].mean()
        return index / index.mean(), increase / index.mean()

    def draw_expected_growth(
        self, trees: pd.DataFrame, crowding: FloatArray, rng: np.random.Generator
    ) -> FloatArray:
        size_effect = -0.5 * (np.log(trees["dbh_cm"].to_numpy() / 50) / 1.5) ** 2
        return 2 * np.exp(size_effect + draw_site_effects(trees, self.soil_scale_m, rng) + 1 - crowding)


BLIND_WORLD = World("blind to species", 15, 1, QUESTION_NAMES)
CONSPECIFIC_WORLD = World("others compete 0.4 as much", 15, 0.4, QUESTION_NAMES[1:])
WORLDS = [
    World("no competition", 5, None, QUESTION_NAMES[:1]),
    World("no competition", 15, None, QUESTION_NAMES),
    World("no competition", 45, None, QUESTION_NAMES[:1]),
    World("blind to species", 5, 1, QUESTION_NAMES[1:]),
    BLIND_WORLD,
    World("blind to species", 45, 1, QUESTION_NAMES[1:]),
    World("blind, exponents 0.5 and 0.2", 15, 1, QUESTION_NAMES[1:], exponents=(0.5, 0.2)),
    CONSPECIFIC_WORLD,
]


def draw_growth(trees: pd.DataFrame, expected_growth: FloatArray, rng: np.random.Generator) -> FloatArray:
    tape_sd_mm = np.sqrt(2) * (0.9 + 0.04 * trees["dbh_cm"].to_numpy()) / trees["years"].to_numpy()
    return expected_growth * rng.gamma(4, 0.25, len(trees)) + rng.normal(0, tape_sd_mm)


def _simulate_tests(
    neighborhoods: Neighborhoods, design: SpeciesDesign, world: World, repeat_count: int, seed: int
) -> Iterator[dict[str, object]]:
    """Yield each test's outcome. In the two main worlds, every fifth repeat also checks the interval."""
    trees, rng = neighborhoods.trees, create_rng(seed, world, design.species)
    crowding, conspecific_increase = world.compute_crowding(neighborhoods)
    true_effects = {
        (BLIND_WORLD, "neighbors_matter"): np.ptp(
            np.quantile(remove_trend(crowding, design.terms.baseline), CONTRAST_QUANTILES)
        ),
        (CONSPECIFIC_WORLD, "conspecific_effect"): conspecific_increase,
    }
    for repeat in range(repeat_count):
        growth = draw_growth(trees, world.draw_expected_growth(trees, crowding, rng), rng)
        growth = winsorize_growth(growth, neighborhoods.dbh)
        for question in world.questions:
            outcome = {"world": world.name, "soil_m": world.soil_scale_m, "question": question}
            try:
                test = design.run_test(question, growth, 999, rng)
                outcome["yes"] = float(test.p_value <= SIGNIFICANCE_LEVEL)
                if repeat % 5 == 0 and (world, question) in true_effects:
                    effect, truth = (
                        estimate_effects(test, question, design)[0],
                        -np.expm1(-true_effects[world, question]),
                    )
                    outcome["covered"] = float(not (truth < effect["lower"] or truth > effect["upper"]))
            except NotTestableError:
                pass  # The table counts only the tests that were made.
            yield outcome


def measure_test_rates(
    neighborhoods: Neighborhoods,
    settings: NeighborhoodSettings,
    worlds: list[World],
    test_count: int,
    seed: int,
) -> pd.DataFrame:
    """Return the share of "yes" for each world and question, from about `test_count` tests."""
    repeat_count, outcomes = -(-test_count // neighborhoods.species_count), []
    for subset in neighborhoods.select_competitors().split_by_species():
        design = build_species_design(subset, settings)
        for world in worlds:
            outcomes += _simulate_tests(subset, design, world, repeat_count, seed)
    table = pd.DataFrame(outcomes, columns=["world", "soil_m", "question", "yes", "covered"])
    return table.groupby(["world", "soil_m", "question"], sort=False).agg(
        tests=("yes", "count"),
        yes=("yes", "mean"),
        intervals=("covered", "count"),
        covered=("covered", "mean"),
    )


def measure_prediction_coverage(
    neighborhoods: Neighborhoods, settings: NeighborhoodSettings, draw_count: int, seed: int
) -> pd.DataFrame:
    """Fit the ensemble in one world, and return its coverage by size class and by interval length.

    Each test tree's growth is drawn `draw_count` times, on the soil of the fitted world.
    """
    trees, rng = neighborhoods.trees, create_rng(seed, "prediction intervals")
    expected_growth = np.concatenate([
        BLIND_WORLD.draw_expected_growth(subset.trees, BLIND_WORLD.compute_crowding(subset)[0], rng)
        for subset in neighborhoods.select_competitors().split_by_species()
    ])  # fmt: skip
    simulated = replace(neighborhoods, trees=trees.assign(growth_mm=draw_growth(trees, expected_growth, rng)))
    batches = settings.split_batches
    results = {
        model.name: {batch: fit_batch(model.function, simulated, batch, settings, seed) for batch in batches}
        for model in MODELS
        if model.ensemble_priors
    }
    limits = combine_results(simulated.trees, results, batches).predictions.query("is_test").set_index("row")
    draws = [pd.Series(draw_growth(trees, expected_growth, rng))[limits.index] for _ in range(draw_count)]
    is_covered = pd.concat(draw.between(limits["lower"], limits["upper"]) for draw in draws)
    classes = {"dbh_cm": SIZE_CLASSES_CM, "years": INTERVAL_CLASSES_YEARS}
    tested = trees.loc[is_covered.index]
    return pd.concat({
        name: is_covered.groupby(pd.cut(tested[name].to_numpy(), edges)).agg(["size", "mean"])
        for name, edges in classes.items()
    })  # fmt: skip


def prepare_rainier(directory: Path, **extra_settings: Any) -> api.Forest:
    tables = prepare_tables(directory)
    settings = {"dbh_unit": "cm", "covariates": ["pet_mm"], "census": {"min_neighbor_dbh_cm": 15}}
    return api.prepare(tables["trees"], tables["stem_map"], tables["plots"], **settings | extra_settings)


def prepare_scbi(directory: Path, **extra_settings: Any) -> api.Forest:
    columns = {"tree": "stemID", "species": "sp", "x": "gx", "y": "gy", "date": "ExactDate"}
    trees = {"path": [str(directory / f"scbi.stem{census}.rdata") for census in (2, 3)], "columns": columns}
    return api.prepare(trees, dbh_unit="mm", alive=["A"], **extra_settings)


def parse_arguments(description: str, test_count: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rainier", type=Path)
    parser.add_argument("--scbi", type=Path)
    parser.add_argument("--tests", type=int, default=test_count, help="tests for each world and question")
    parser.add_argument("--seed", type=int, default=2027)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments(__doc__, 480)
    for directory, prepare_forest in ((arguments.rainier, prepare_rainier), (arguments.scbi, prepare_scbi)):
        if directory:
            forest = prepare_forest(directory)
            rates = measure_test_rates(forest.pairs, forest.settings, WORLDS, arguments.tests, arguments.seed)
            coverage = measure_prediction_coverage(forest.pairs, forest.settings, 20, arguments.seed)
            print(
                directory, rates.round(3).to_string(), coverage.round(3).to_string(), sep="\n\n", flush=True
            )


if __name__ == "__main__":
    main()
