"""The stage that selects among candidate climate variables."""

import pandas as pd

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.climate import rank_climate_candidates
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.neighborhood.preprocessing.options import find_candidate_columns
from woodcast.progress import track_progress


def choose_climate(neighborhoods: Neighborhoods, settings: NeighborhoodSettings, seed: int) -> pd.DataFrame:
    """Return the table `climate_choice`. A candidate that is constant within a species has no row."""
    candidates = find_candidate_columns(neighborhoods.trees, settings.climate_candidates)
    parts = [
        rank_climate_candidates(subset, columns, settings, seed)
        for subset in track_progress(neighborhoods.split_by_species(), "species", neighborhoods.species_count)
        if (columns := [column for column in candidates if subset.trees[column].nunique() > 1])
    ]
    return pd.concat(parts or [pd.DataFrame(columns=["species", "candidate"])], ignore_index=True)
