"""What each census omits: parts of the plot, single stems, and neighbors measured at a distant time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import cKDTree

from woodcast.neighborhood.input_config import CensusSettings
from woodcast.neighborhood.preprocessing.columns import FloatArray, IntArray, format_years
from woodcast.neighborhood.preprocessing.outlines import infer_outline
from woodcast.validation.errors import ErrorCollector

# An area is unsurveyed only if absent stems cluster more than they would once in 1,000 random censuses.
_CLUSTER_P_VALUE = 1e-3
_MIN_CLUSTER_STEMS, _MAX_CLUSTER_STEMS = 5, 40
_MIN_STEMS_BEYOND_OUTLINE = 3
_MIN_HOLE_RADIUS_M = 7.0
_NEAREST_CIRCLES = 16
_MIN_STRIP_WIDTH_M = 2.0
_TREES_PER_CHUNK = 5_000


@dataclass(frozen=True)
class _CensusRows:
    """One plot's census, as positions in the table of live measurements.

    present: its measurements.
    skipped: the previous measurement of each stem that it lacks and a later census has.
    absent: a measurement of each stem that it lacks, and that has no recorded death and is no recruit.
    newer: the first measurement of each stem that only later censuses have, recruits included.
    """

    present: IntArray
    skipped: IntArray
    absent: IntArray
    newer: IntArray


def _iterate_censuses(live: pd.DataFrame, stems: pd.DataFrame) -> Iterator[_CensusRows]:
    """Yield every census but each plot's last, in which no growth interval starts."""
    codes, numbers, times, sizes = (
        live[name].to_numpy() for name in ("stem_code", "census", "time", "dbh_cm")
    )
    is_first = np.diff(codes, prepend=-1) != 0
    next_numbers = np.where(np.roll(is_first, -1), np.inf, np.roll(numbers, -1))
    death_times, is_mapped = stems["died"].to_numpy()[codes], stems["x"].notna().to_numpy()[codes]
    for rows in live.groupby("plot").indices.values():
        rows = rows[is_mapped[rows]]
        for number in np.unique(numbers[rows])[:-1]:
            present, later = rows[numbers[rows] == number], rows[numbers[rows] > number]
            earlier = rows[(numbers[rows] < number) & (next_numbers[rows] > number)]
            unaccounted = earlier[~(death_times[earlier] < times[later].min())]
            newer = later[is_first[later]]
            established = newer[sizes[newer] >= np.median(sizes[present])]
            skipped = earlier[np.isfinite(next_numbers[earlier])]
            yield _CensusRows(present, skipped, np.concatenate([unaccounted, established]), newer)


def _find_clustered_points(present: FloatArray, absent: FloatArray) -> FloatArray:
    """Return the `absent` points whose nearest points are all absent too."""
    fraction = len(absent) / (len(absent) + len(present))
    cluster_size = 1 + np.ceil(np.log(_CLUSTER_P_VALUE / len(absent)) / np.log(fraction))
    cluster_size = int(np.clip(cluster_size, _MIN_CLUSTER_STEMS, _MAX_CLUSTER_STEMS))
    cluster_radii = cKDTree(absent).query(absent, [cluster_size])[0][:, 0]
    return absent[cluster_radii < cKDTree(present).query(absent)[0]]


def _find_remainder(outline: shapely.Geometry, points: FloatArray, clustered: FloatArray) -> shapely.Geometry:
    """Return the parts of the bounding box of `points`, outside `outline`, that hold a cluster."""
    remainder = shapely.multipoints(points).envelope.difference(outline)
    for offset in (-_MIN_STRIP_WIDTH_M / 2, _MIN_STRIP_WIDTH_M / 2):  # removes slivers along shared edges
        remainder = remainder.buffer(offset, join_style="mitre")
    parts = shapely.get_parts(remainder)
    return shapely.union_all(parts[shapely.intersects(parts, shapely.multipoints(clustered))])


def _measure_circle_distances(present: FloatArray, centers: FloatArray) -> FloatArray:
    """Return each `present` point's distance to the largest empty circles around `centers`."""
    radii = cKDTree(present).query(centers)[0]
    distances, nearest = cKDTree(centers).query(present, range(1, 1 + min(len(centers), _NEAREST_CIRCLES)))
    return np.min(distances - radii[nearest], axis=1)


def _measure_edge_distances(present: FloatArray, absent: FloatArray, newer: FloatArray) -> FloatArray:
    """Return each `present` point's distance to the area that the census omits, or infinity if none."""
    distances = np.full(len(present), np.inf)
    absent = np.unique(absent, axis=0)
    if len(absent) < _MIN_CLUSTER_STEMS:
        return distances
    clustered = _find_clustered_points(np.unique(present, axis=0), absent)
    if len(clustered) < _MIN_STEMS_BEYOND_OUTLINE:
        return distances
    outline = infer_outline(present)
    if outline.is_empty:
        return np.zeros(len(present))
    is_omitted = cKDTree(present).query(clustered)[0] >= _MIN_HOLE_RADIUS_M
    is_outside = ~shapely.intersects_xy(outline, clustered)
    remainder = shapely.Polygon()
    if is_outside.sum() >= _MIN_STEMS_BEYOND_OUTLINE:
        is_omitted |= is_outside
        remainder = _find_remainder(outline, np.vstack([present, absent]), clustered)
        distances = np.fmin(distances, shapely.distance(remainder, shapely.points(present)))
    # An outline has no holes and bridges corners. The stems near a cluster, of any size, trace both.
    centers = np.vstack([absent, newer])
    centers = centers[cKDTree(clustered[is_omitted]).query(centers)[0] <= 2 * _MIN_HOLE_RADIUS_M]
    centers = centers[~shapely.intersects_xy(remainder, centers)]
    if len(centers):
        distances = np.minimum(distances, _measure_circle_distances(present, centers))
    return distances.round(6)


def _get_points(live: pd.DataFrame, stems: pd.DataFrame) -> FloatArray:
    return stems[["x", "y"]].to_numpy(float)[live["stem_code"]]


def compute_census_edge_distances(live: pd.DataFrame, stems: pd.DataFrame) -> FloatArray:
    """Return each measurement's distance in m to the part of the plot that its census omits, or infinity.

    `live` is sorted by stem and time, and `stems` by `stem_code`.
    """
    points, distances = _get_points(live, stems), np.full(len(live), np.inf)
    for census in _iterate_censuses(live, stems):
        distances[census.present] = _measure_edge_distances(
            points[census.present], points[census.absent], points[census.newer]
        )
    return distances


def interpolate_skipped_stems(live: pd.DataFrame, stems: pd.DataFrame, max_loss: float) -> pd.DataFrame:
    """Return `stem_code`, `time` and `dbh_cm` for each census that lacks a stem measured before and after.

    The time is that of the nearest stem in the census. A stem that resprouted did die, and gets no row.
    """
    points = _get_points(live, stems)
    codes, times, sizes = (live[name].to_numpy() for name in ("stem_code", "time", "dbh_cm"))
    row_parts, time_parts = [np.zeros(0, np.int64)], [np.zeros(0)]
    for census in _iterate_censuses(live, stems):
        if len(census.skipped):
            nearest = cKDTree(points[census.present]).query(points[census.skipped])[1]
            row_parts.append(census.skipped)
            time_parts.append(times[census.present[nearest]])
    rows, census_times = np.concatenate(row_parts), np.concatenate(time_parts)
    weights = (census_times - times[rows]) / (times[rows + 1] - times[rows])
    interpolated = sizes[rows] + weights * (sizes[rows + 1] - sizes[rows])
    is_same_stem = sizes[rows + 1] >= (1 - max_loss) * sizes[rows]
    is_same_stem &= ~stems["resprouted"].eq(True).to_numpy()[codes[rows]]
    table = pd.DataFrame({"stem_code": codes[rows], "time": census_times, "dbh_cm": interpolated.round(9)})
    return table[is_same_stem]


def validate_neighbor_window(
    live: pd.DataFrame, radius: float, settings: CensusSettings, errors: ErrorCollector
) -> None:
    """Add an error if a measurement that `is_start` has neighbors beyond `neighbor_window_years`."""
    window = settings.neighbor_window_years + 1e-9
    live = live.drop_duplicates(["stem_code", "census"])
    times, is_start = live["time"].to_numpy(), live["is_start"].to_numpy()
    points = live[["x", "y"]].to_numpy(float)
    is_neighbor = (live["dbh_cm"].to_numpy() >= settings.min_neighbor_dbh_cm) & ~np.isnan(points[:, 0])
    is_omitted, is_affected, max_gap = np.zeros(len(live), bool), np.zeros(len(live), bool), 0.0
    for rows in live.groupby(["plot", "census"]).indices.values():
        if np.ptp(times[rows]) <= window:
            continue
        focal_rows, neighbor_rows = rows[is_start[rows]], rows[is_neighbor[rows]]
        neighbor_index = cKDTree(points[neighbor_rows])
        for offset in range(0, len(focal_rows), _TREES_PER_CHUNK):
            chunk = focal_rows[offset : offset + _TREES_PER_CHUNK]
            pairs = cKDTree(points[chunk]).sparse_distance_matrix(
                neighbor_index, radius, output_type="ndarray"
            )
            focal, neighbors = chunk[pairs["i"]], neighbor_rows[pairs["j"]]
            gaps = np.abs(times[focal] - times[neighbors])
            is_affected[focal[gaps > window]] = is_omitted[neighbors[gaps > window]] = True
            max_gap = max(max_gap, gaps.max(initial=0))
    errors.add_rows(
        live,
        is_omitted,
        "tree",
        f"{is_omitted.sum():,} living stems would be omitted as neighbors of {is_affected.sum():,} focal "
        f"trees, because they were measured in the same census but over "
        f"{format_years(settings.neighbor_window_years)} apart",
        f"Set `census: {{neighbor_window_years: {np.ceil(round(10 * max_gap, 6)) / 10:g}}}`, or correct "
        "their dates.",
    )
