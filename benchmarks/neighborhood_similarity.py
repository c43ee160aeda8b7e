"""Error rates, power and recovery of the similarity test and model, for simulated growth on real stem maps.

    python -m benchmarks.neighborhood_similarity --rainier DIRECTORY --scbi DIRECTORY

Growth is as in `neighborhood_calibration`. Each repeat draws two uniform traits for each species.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.neighborhood_calibration import (
    BLIND_WORLD,
    draw_growth,
    parse_arguments,
    prepare_rainier,
    prepare_scbi,
)
from woodcast.neighborhood import api
from woodcast.neighborhood.config import ALL_TREES_BATCH
from woodcast.neighborhood.evaluation.crowding import winsorize_growth
from woodcast.neighborhood.evaluation.extensions.similarity import build_similarity_design
from woodcast.neighborhood.evaluation.neighbor_tests import build_species_design
from woodcast.neighborhood.models.likelihood.similarity import fit_similarity, scale_features
from woodcast.neighborhood.models.training_sets import generate_training_sets
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.random_state import create_rng

PLANTED_WORLD = "competition equals the first trait"
# Each world's competition coefficients, from the first trait.
WORLDS = {
    "blind to species": lambda trait, rng: np.ones(len(trait)),
    "species differ, unrelated to the traits": lambda trait, rng: rng.random(len(trait)),
    PLANTED_WORLD: lambda trait, rng: trait,
}
# The model is fitted in one of this many repeats of PLANTED_WORLD.
FIT_PERIOD = 7


def _simulate_tests(
    forest: api.Forest, subset: Neighborhoods, repeat_count: int, seed: int
) -> Iterator[dict]:
    names, settings = subset.neighbor_species, forest.settings
    sums = subset.sum_by_class(subset.compute_crowding_terms(*BLIND_WORLD.exponents), names)[:, :-1]
    other_species = pd.DataFrame(index=names).drop(subset.species)
    design = build_similarity_design(subset, build_species_design(subset, settings), other_species)
    for world, draw_competition in WORLDS.items():
        rng = create_rng(seed, world, subset.species)
        for repeat in range(repeat_count):
            traits = pd.DataFrame(rng.random((len(names), 2)), names, ["planted", "noise"])
            distances = np.linalg.norm((traits - traits.loc[subset.species]) / traits.std(), axis=1)
            features = scale_features(subset, traits.assign(distance=distances))
            crowding = sums @ draw_competition(traits["planted"].to_numpy(), rng)
            expected = BLIND_WORLD.draw_expected_growth(subset.trees, crowding / crowding.mean(), rng)
            growth = draw_growth(subset.trees, expected, rng)
            test = design.run_test(winsorize_growth(growth, subset.dbh), features, 999, rng)
            if test["answer"] == "not tested":
                continue
            outcome = {
                "world": world,
                "yes": test["answer"] == "yes",
                "blocks_alone": test["p_blocks"] <= 0.05,
            }
            if outcome["yes"]:
                outcome["named"] = float(test["strongest_term"] == "planted" and test["statistic"] < 0)
            if world == PLANTED_WORLD and repeat % FIT_PERIOD == 0:
                simulated = replace(subset, trees=subset.trees.assign(growth_mm=growth))
                all_trees = next(generate_training_sets(simulated, ALL_TREES_BATCH, settings, seed))
                slopes = fit_similarity(simulated, all_trees, features, settings.likelihood).slopes
                outcome |= {"planted_slope": slopes["planted"], "noise_slope": slopes["noise"]}
            yield outcome


def measure_similarity_rates(forest: api.Forest, test_count: int, seed: int) -> pd.DataFrame:
    """The true slopes are about 1 for the planted trait, and 0 for the other."""
    repeat_count = -(-test_count // forest.pairs.species_count)
    subsets = forest.pairs.select_competitors().split_by_species()
    table = pd.DataFrame(
        outcome for subset in subsets for outcome in _simulate_tests(forest, subset, repeat_count, seed)
    )
    return table.groupby("world", sort=False).agg(
        tests=("yes", "size"),
        yes=("yes", "mean"),
        blocks_alone=("blocks_alone", "mean"),
        trait_named=("named", "mean"),
        fits=("planted_slope", "count"),
        planted_slope=("planted_slope", "median"),
        noise_slope=("noise_slope", "median"),
    )


def main() -> None:
    arguments = parse_arguments(__doc__, 330)
    for directory, prepare_forest in ((arguments.rainier, prepare_rainier), (arguments.scbi, prepare_scbi)):
        if directory:
            rates = measure_similarity_rates(prepare_forest(directory), arguments.tests, arguments.seed)
            print(directory, rates.round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
