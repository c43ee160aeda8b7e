"""Error rates, power and coverage of the findings on survival, for simulated deaths on real stem maps.

    python -m benchmarks.neighborhood_survival --rainier DIRECTORY --scbi DIRECTORY

The stems, their intervals and each species' overall mortality are real. The log hazard adds a U-shape in
size, a plot effect (SD 0.45), a soil field (SD 0.3), each census of a plot (SD 0.3), and competition.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.neighborhood_calibration import (
    World,
    draw_site_effects,
    parse_arguments,
    prepare_rainier,
    prepare_scbi,
)
from woodcast.neighborhood import api
from woodcast.neighborhood.evaluation.blocked_model import NotTestableError
from woodcast.neighborhood.evaluation.extensions.survival_tests import (
    CONSPECIFIC_QUESTION,
    CROWDING_QUESTION,
    SurvivalDesign,
    build_survival_design,
    estimate_mortality_effects,
)
from woodcast.neighborhood.evaluation.significance import SIGNIFICANCE_LEVEL
from woodcast.neighborhood.pipeline.survival import generate_group_neighborhoods
from woodcast.neighborhood.preprocessing.columns import BoolArray, FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import POOLED_CLASS, Neighborhoods
from woodcast.random_state import create_rng

CONSPECIFIC_WORLD = World("others compete 0.4 as much", 15, 0.4, (CONSPECIFIC_QUESTION,))
WORLDS = [
    World("no competition", 15, None, (CROWDING_QUESTION,)),
    World("blind to species", 15, 1, (CROWDING_QUESTION, CONSPECIFIC_QUESTION)),
    CONSPECIFIC_WORLD,
]


def draw_hazard(intervals: pd.DataFrame, crowding: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Return yearly hazards whose mean in each species is about the real one."""
    censuses = intervals.groupby(["plot_code", "census"]).ngroup().to_numpy()
    log_hazard = 0.15 * np.log(intervals["dbh_cm"] / 40) ** 2 + crowding.clip(max=4)
    log_hazard += (
        1.5 * draw_site_effects(intervals, 15, rng) + rng.normal(0, 0.3, censuses.max() + 1)[censuses]
    )
    table = intervals[["died", "years"]].assign(relative=np.exp(log_hazard))
    means = table.groupby(intervals["species"], observed=True).transform("mean")
    real_hazard = -np.log1p(-means["died"].clip(0.005, 0.9)) / means["years"]
    return (real_hazard * table["relative"] / means["relative"]).to_numpy()


def draw_deaths(intervals: pd.DataFrame, hazard: FloatArray, rng: np.random.Generator) -> BoolArray:
    return rng.exponential(1 / hazard) < intervals["years"].to_numpy()


def replace_deaths(neighborhoods: Neighborhoods, design: SurvivalDesign, deaths: BoolArray) -> SurvivalDesign:
    """Only the pooled species' design depends on which trees died."""
    intervals = neighborhoods.trees.assign(died=deaths)
    if intervals["group"].iloc[0] == POOLED_CLASS:
        return build_survival_design(replace(neighborhoods, trees=intervals), None)
    return replace(design, intervals=intervals)


def _simulate_tests(
    neighborhoods: Neighborhoods, repeat_count: int, seed: int
) -> Iterator[dict[str, object]]:
    intervals, real_design = neighborhoods.trees, build_survival_design(neighborhoods, None)
    group = intervals["group"].iloc[0]
    for world in WORLDS:
        rng = create_rng(seed, world, group)
        crowding, conspecific_increase = world.compute_crowding(neighborhoods)
        for repeat in range(repeat_count):
            deaths = draw_deaths(intervals, draw_hazard(intervals, crowding, rng), rng)
            design = replace_deaths(neighborhoods, real_design, deaths)
            for question in world.questions:
                outcome = {"world": world.name, "question": question, "pooled": group == POOLED_CLASS}
                try:
                    test = design.run_test(question, 999, rng)
                    outcome["yes"] = float(test.p_value <= SIGNIFICANCE_LEVEL)
                    if world == CONSPECIFIC_WORLD and repeat % 4 == 0:
                        effect, truth = (
                            estimate_mortality_effects(test, question, design)[0],
                            np.expm1(conspecific_increase),
                        )
                        outcome["covered"] = float(not (truth < effect["lower"] or truth > effect["upper"]))
                except NotTestableError:
                    pass  # `tests` counts only those that were made.
                yield outcome


def measure_survival_rates(forest: api.Forest, test_count: int, seed: int) -> pd.DataFrame:
    """Return the share of "yes" for each world and question, from about `test_count` attempts."""
    intervals = forest.survival_intervals
    repeat_count = -(-test_count // intervals["group"].nunique())
    groups = generate_group_neighborhoods(intervals, forest.census.neighbors, forest.settings)
    outcomes = [outcome for _, subset in groups for outcome in _simulate_tests(subset, repeat_count, seed)]
    table = pd.DataFrame(outcomes, columns=["world", "question", "pooled", "yes", "covered"])
    return (
        table.assign(pooled_yes=table["yes"].where(table["pooled"]))
        .groupby(["world", "question"], sort=False)
        .agg(
            attempts=("yes", "size"),
            tests=("yes", "count"),
            yes=("yes", "mean"),
            pooled_yes=("pooled_yes", "mean"),
            intervals=("covered", "count"),
            covered=("covered", "mean"),
        )
    )


def prepare_forests(rainier: Path | None, scbi: Path | None) -> Iterator[tuple[str, api.Forest]]:
    if rainier:
        yield "Rainier", prepare_rainier(rainier, survival={"absent": "dead"})
    if scbi:
        yield "SCBI", prepare_scbi(scbi, dead=["D", "G"])


def main() -> None:
    arguments = parse_arguments(__doc__, 360)
    for name, forest in prepare_forests(arguments.rainier, arguments.scbi):
        rates = measure_survival_rates(forest, arguments.tests, arguments.seed)
        print(name, rates.round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
