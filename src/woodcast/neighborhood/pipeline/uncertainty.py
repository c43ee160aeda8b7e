"""The stage of the competition intervals."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pandas as pd

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.uncertainty import estimate_competition
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.progress import track_progress


def assess_uncertainty(
    neighborhoods: Neighborhoods, settings: NeighborhoodSettings, seed: int, thread_count: int
) -> dict[str, pd.DataFrame]:
    """Return the table `competition`."""
    assess_species = partial(estimate_competition, settings=settings, seed=seed)
    with ThreadPoolExecutor(thread_count) as executor:
        results = executor.map(assess_species, neighborhoods.split_by_species())
        parts = list(track_progress(results, "species", neighborhoods.species_count))
    return {"competition": pd.concat(parts, ignore_index=True)}
