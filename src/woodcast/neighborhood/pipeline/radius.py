"""The stage that compares neighborhood radii."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.radius import score_radius
from woodcast.neighborhood.preprocessing.neighbor_search import find_neighbors
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.neighborhood.preprocessing.options import select_radius_comparison_trees
from woodcast.progress import track_progress


def compare_radii(
    focal_trees: pd.DataFrame,
    neighbors: pd.DataFrame,
    settings: NeighborhoodSettings,
    seed: int,
    thread_count: int,
) -> pd.DataFrame:
    """Return the table `radius`: each radius, for the trees whose neighborhood is complete at the largest."""
    census, radii = settings.census, settings.radii
    trees = select_radius_comparison_trees(focal_trees, radii)
    widest = find_neighbors(trees, neighbors, max(radii), census.min_distance_m, census.neighbor_window_years)

    def score_subset(subset: Neighborhoods, radius: float) -> dict[str, object]:
        return score_radius(subset.restrict_radius(radius), settings, seed)

    with ThreadPoolExecutor(thread_count) as executor:
        subsets = widest.select_competitors().split_by_species()
        futures = [executor.submit(score_subset, subset, radius) for subset in subsets for radius in radii]
        table = pd.DataFrame(future.result() for future in track_progress(futures, "fits"))
    return table.assign(delta_aicc=table["aicc"] - table.groupby("species")["aicc"].transform("min"))
