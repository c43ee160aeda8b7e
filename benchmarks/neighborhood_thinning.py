"""Coverage of the predicted response to thinning, for simulated growth and deaths on real stem maps.

    python -m benchmarks.neighborhood_thinning --rainier DIRECTORY --scbi DIRECTORY

The worlds are those of `neighborhood_calibration` and `neighborhood_survival`. Each thinning removes a
quarter of the basal area. The values without the removal are the true ones, as the intervals assume.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from statsmodels.genmod.families import Poisson

from benchmarks.neighborhood_calibration import (
    BLIND_WORLD,
    CONSPECIFIC_WORLD,
    World,
    draw_growth,
    parse_arguments,
)
from benchmarks.neighborhood_survival import draw_deaths, draw_hazard, prepare_forests, replace_deaths
from woodcast.neighborhood import api
from woodcast.neighborhood.evaluation.crowding import winsorize_growth
from woodcast.neighborhood.evaluation.extensions.survival_tests import build_survival_design
from woodcast.neighborhood.evaluation.neighbor_tests import build_species_design
from woodcast.neighborhood.evaluation.responses import estimate_response
from woodcast.neighborhood.models.crowding_sums import compute_crowding_sums
from woodcast.neighborhood.models.removal import predict_removal_effect, sum_effects
from woodcast.neighborhood.models.survival.mortality_model import compute_death_probability
from woodcast.neighborhood.pipeline.survival import generate_group_neighborhoods
from woodcast.neighborhood.preprocessing.columns import BoolArray, FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.random_state import create_rng

WORLDS = [BLIND_WORLD, CONSPECIFIC_WORLD]
REMOVED_SHARE = 0.25


def select_removals(neighbors: pd.DataFrame, seed: int) -> dict[str, BoolArray]:
    """Return, for each thinning, whether it removes the stem of each row of `neighbors`."""
    sizes = neighbors[neighbors["eligible"]].groupby("stem_code")["dbh_cm"].mean()
    orders = {
        "below": sizes.sort_values(),
        "above": sizes.sort_values(ascending=False),
        "random": sizes.sample(frac=1, random_state=create_rng(seed, "removal")),
    }
    return {
        name: neighbors["stem_code"]
        .isin(order.index[(order**2).cumsum() < REMOVED_SHARE * (order**2).sum()])
        .to_numpy()
        for name, order in orders.items()
    }


def _compute_index(world: World, neighborhoods: Neighborhoods) -> FloatArray:
    weights = np.where(neighborhoods.is_conspecific, 1.0, world.heterospecific_weight)
    return neighborhoods.sum_by_tree(weights * neighborhoods.compute_crowding_terms(*world.exponents))


def _simulate_species(
    forest: api.Forest, subset: Neighborhoods, is_hazard: bool, repeat_count: int, seed: int
) -> Iterator[dict]:
    """Yield the sums over the remaining trees, for each world, repeat and thinning."""
    trees, sums, removals = (
        subset.trees,
        compute_crowding_sums(subset),
        select_removals(subset.neighbors, seed),
    )
    thinned = {name: subset.drop_neighbors(mask) for name, mask in removals.items()}
    thinned_sums = {name: compute_crowding_sums(neighborhoods) for name, neighborhoods in thinned.items()}
    is_left = {
        name: ~trees["stem_code"].isin(subset.neighbors["stem_code"][mask]) for name, mask in removals.items()
    }
    design = (
        build_survival_design(subset, None) if is_hazard else build_species_design(subset, forest.settings)
    )
    for world in WORLDS:
        rng, index = create_rng(seed, world, subset.species, is_hazard), _compute_index(world, subset)
        crowding = index / index.mean()
        thinned_crowding = {
            name: _compute_index(world, pairs) / index.mean() for name, pairs in thinned.items()
        }
        for repeat in range(repeat_count):
            if is_hazard:
                rates = draw_hazard(trees, crowding, rng)
                response = replace_deaths(subset, design, draw_deaths(trees, rates, rng)).estimate_response(
                    sums
                )
            else:
                rates = world.draw_expected_growth(trees, crowding, rng)
                growth = winsorize_growth(draw_growth(trees, rates, rng), subset.dbh)
                response = estimate_response(growth, design.terms.baseline, sums, design.blocks, Poisson())
            for name, after in thinned_crowding.items() if response else ():
                if is_hazard:
                    truth = compute_death_probability(
                        rates * np.exp(after.clip(max=4) - crowding.clip(max=4))
                    )
                else:
                    truth = rates * np.exp(crowding - after)
                effect = predict_removal_effect(
                    response, pd.Series(rates, trees.index), sums, thinned_sums[name], is_hazard
                )
                for _, total in sum_effects([effect], pd.Series(0, trees.index[is_left[name]])).iterrows():
                    keys = {
                        "quantity": "mortality" if is_hazard else "growth",
                        "world": world.name,
                        "thinning": name,
                    }
                    yield keys | dict(total) | {"repeat": repeat, "truth": truth[is_left[name]].sum()}


def measure_thinning_coverage(forest: api.Forest, test_count: int, seed: int) -> pd.DataFrame:
    """Return the coverage of about `test_count` species' intervals, and that of the sums over species."""
    intervals, rows = forest.survival_intervals, []
    for subset in forest.pairs.split_by_species():
        rows += _simulate_species(forest, subset, False, -(-test_count // forest.pairs.species_count), seed)
    for _, subset in generate_group_neighborhoods(intervals, forest.census.neighbors, forest.settings):
        rows += _simulate_species(forest, subset, True, -(-test_count // intervals["group"].nunique()), seed)
    species, keys = pd.DataFrame(rows), ["quantity", "world", "thinning"]
    species["covered"] = species["truth"].between(species["lower"], species["upper"])
    totals = species.groupby([*keys, "repeat"])[["without", "with", "variance", "truth"]].sum()
    totals = totals.assign(
        covered=np.abs(np.log(totals["truth"] / totals["with"]))
        <= 1.96 * np.sqrt(totals["variance"]) / totals["with"],
        true_change=totals["truth"] / totals["without"] - 1,
        change=totals["with"] / totals["without"] - 1,
    )
    return (
        species.groupby(keys)
        .agg(intervals=("covered", "size"), covered=("covered", "mean"))
        .join(
            totals.groupby(keys).agg(
                totals=("covered", "size"),
                totals_covered=("covered", "mean"),
                true_change=("true_change", "median"),
                change=("change", "median"),
            )
        )
    )


def main() -> None:
    arguments = parse_arguments(__doc__, 160)
    for name, forest in prepare_forests(arguments.rainier, arguments.scbi):
        coverage = measure_thinning_coverage(forest, arguments.tests, arguments.seed)
        print(name, coverage.round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
