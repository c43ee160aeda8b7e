"""The search for each focal tree's neighbors, with a k-d tree."""

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from woodcast.exceptions import InputError
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.preprocessing.columns import FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import DISTANCE_TOLERANCE_M, Neighborhoods

MAX_PAIRS = 300_000_000
_PAIRS_PER_CHUNK = 2_000_000


def _build_search_points(stems: pd.DataFrame, radius: float) -> FloatArray:
    """Return x, y and a third coordinate that separates different plots by more than `radius`."""
    return np.column_stack([stems["x"], stems["y"], stems["plot_code"] * 4.0 * radius])


def validate_pair_count(trees: pd.DataFrame, neighbors: pd.DataFrame, radius: float) -> None:
    """Raise InputError if a sample of `trees` implies more than MAX_PAIRS pairs, or has no neighbor."""
    stems = neighbors[neighbors["eligible"]].drop_duplicates("stem_code")
    sample = _build_search_points(trees.iloc[:: len(trees) // 1000 + 1], radius)
    counts = cKDTree(_build_search_points(stems, radius)).query_ball_point(sample, radius, return_length=True)
    if (pair_count := np.mean(counts) * len(trees)) > MAX_PAIRS:
        raise InputError(
            f"A radius of {radius:g} m gives about {pair_count:,.0f} pairs of neighbors; the limit is "
            f"{MAX_PAIRS:,}. Lower `radius`, or raise `census: {{min_neighbor_dbh_cm: ...}}`."
        )
    if np.max(counts) <= 1:
        raise InputError(
            f"Trees have no neighbors within {radius:g} m. Raise `radius`, lower "
            "`census: {min_neighbor_dbh_cm: ...}`, or check `coordinate_unit`."
        )


def find_neighbors(
    trees: pd.DataFrame, neighbors: pd.DataFrame, radius: float, min_distance: float, window_years: float
) -> Neighborhoods:
    """Pair each focal tree with the other trees of its plot within `radius` m.

    A neighbor is represented by its live measurement nearest in time to the focal tree's `start`, the earlier
    on a tie. It is omitted if that lies beyond `window_years`, or if a record of its death is nearer.
    """
    stems = neighbors.drop_duplicates("stem_code")
    first_rows = np.flatnonzero(~neighbors["stem_code"].duplicated())
    measurement_counts = np.diff(first_rows, append=len(neighbors))
    times, is_eligible = neighbors["time"].to_numpy(float), neighbors["eligible"].to_numpy(bool)
    death_times, stem_tree_codes = stems["died"].to_numpy(float), stems["tree_code"].to_numpy()
    start_times, focal_tree_codes = trees["start"].to_numpy(float), trees["tree_code"].to_numpy()
    stem_index = cKDTree(_build_search_points(stems, radius))
    points = _build_search_points(trees, radius)
    sample_counts = stem_index.query_ball_point(points[:: len(points) // 500 + 1], radius, return_length=True)
    chunk_size = max(1, int(_PAIRS_PER_CHUNK / (np.mean(sample_counts) + 1))) if len(points) else 1

    pair_counts, neighbor_rows = [np.zeros(1, np.int64)], [np.zeros(0, np.int32)]
    for offset in range(0, len(trees), chunk_size):
        chunk = cKDTree(points[offset : offset + chunk_size])
        pairs = chunk.sparse_distance_matrix(stem_index, radius + DISTANCE_TOLERANCE_M, output_type="ndarray")
        if min_distance == 0:
            pairs = pairs[pairs["v"] > 0]
        sort_keys = np.sort((pairs["i"] << 32) | pairs["j"])
        focal, stem = sort_keys >> 32, sort_keys & 0xFFFFFFFF
        start, first_row = start_times[offset + focal], first_rows[stem]
        last_measurement = measurement_counts[stem] - 1
        row, time_gap = first_row, np.abs(times[first_row] - start)
        for measurement in range(1, measurement_counts.max(initial=1)):
            later_row = first_row + np.minimum(measurement, last_measurement)
            later_gap = np.abs(times[later_row] - start)
            row, time_gap = np.where(later_gap < time_gap, later_row, row), np.minimum(later_gap, time_gap)
        # Sizes from the stem map have no time: their gap is NaN, which passes both comparisons.
        is_neighbor = ~(time_gap > window_years + 1e-9) & ~(death_times[stem] - start < time_gap)
        is_neighbor &= is_eligible[row] & (stem_tree_codes[stem] != focal_tree_codes[offset + focal])
        pair_counts.append(np.bincount(focal[is_neighbor], minlength=chunk.n))
        neighbor_rows.append(row[is_neighbor].astype(np.int32))
    offsets = np.cumsum(np.concatenate(pair_counts))
    return Neighborhoods(trees, neighbors, offsets, np.concatenate(neighbor_rows), radius, min_distance)


def build_neighborhoods(
    focal_trees: pd.DataFrame, neighbors: pd.DataFrame, settings: NeighborhoodSettings
) -> Neighborhoods:
    census = settings.census
    return find_neighbors(
        focal_trees, neighbors, settings.radius, census.min_distance_m, census.neighbor_window_years
    )
