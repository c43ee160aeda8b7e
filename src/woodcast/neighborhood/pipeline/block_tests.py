"""The stage of the block tests: whether neighbors affect each species' growth, and by how much."""

import pandas as pd
from statsmodels.genmod.families import Poisson

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.crowding import (
    compute_baseline_terms,
    select_test_blocks,
    winsorize_growth,
)
from woodcast.neighborhood.evaluation.neighbor_tests import (
    TREES_PER_KNOT,
    add_q_values,
    assess_neighbor_effects,
)
from woodcast.neighborhood.evaluation.responses import estimate_response
from woodcast.neighborhood.models.crowding_sums import compute_crowding_sums
from woodcast.neighborhood.models.saved_fit import FitExtensions
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.progress import track_progress


def run_neighbor_tests(
    neighborhoods: Neighborhoods, settings: NeighborhoodSettings, seed: int
) -> dict[str, pd.DataFrame]:
    """Return the tables `neighbor_tests`, `effect_sizes`, `influential_records` and `identity_test`."""
    subsets = track_progress(neighborhoods.split_by_species(), "species", neighborhoods.species_count)
    parts = [assess_neighbor_effects(subset, settings, seed) for subset in subsets]
    tables = {name: pd.concat((part[name] for part in parts), ignore_index=True) for name in parts[0]}
    tests = add_q_values(tables["neighbor_tests"])
    identity_tests = tests[tests["question"] == "identity_matters"].assign(
        permutations=settings.uncertainty.permutations
    )
    columns = ["species", "statistic", "p_value", "permutations", "blocks", "block_size_m"]
    return tables | {"neighbor_tests": tests, "identity_test": identity_tests[columns].reset_index(drop=True)}


def estimate_growth_responses(neighborhoods: Neighborhoods, settings: NeighborhoodSettings) -> FitExtensions:
    """Return the response of each species' growth to crowding, where it is estimable."""
    responses = {}
    for subset in neighborhoods.select_competitors().split_by_species():
        blocks, _ = select_test_blocks(subset, settings.uncertainty.block_size_m)
        baseline = compute_baseline_terms(subset, len(subset) // TREES_PER_KNOT)
        growth = winsorize_growth(subset.growth, subset.dbh)
        if response := estimate_response(growth, baseline, compute_crowding_sums(subset), blocks, Poisson()):
            responses[subset.species] = response
    return FitExtensions(growth_responses=responses)
