"""Plot outlines, given or inferred, and each stem's distance to the edge."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import Delaunay, QhullError

from woodcast.io.files import write_text
from woodcast.messages import format_truncated_list
from woodcast.neighborhood.input_config import InputSettings
from woodcast.neighborhood.preprocessing.columns import BOUND_COLUMNS, FloatArray
from woodcast.neighborhood.preprocessing.units import M_PER_UNIT
from woodcast.validation.errors import ErrorCollector

# A gap between stems that is wider than both limits, and that reaches the border, is outside the plot.
MIN_GAP_M = 20.0
MIN_GAP_IN_MEDIAN_SPACINGS = 5.0

type Outlines = dict[str, shapely.Geometry]


def infer_outline(points: FloatArray) -> shapely.Geometry:
    """Return the bounding rectangle of `points` if they fill it, else their concave hull."""
    points = np.unique(points, axis=0)
    try:
        mesh = Delaunay(points - points.mean(axis=0))
    except QhullError, ValueError:
        return shapely.Polygon()
    vertices = points[mesh.simplices]
    edge_lengths = np.linalg.norm(vertices - np.roll(vertices, 1, axis=1), axis=2)
    max_edge = max(MIN_GAP_M, MIN_GAP_IN_MEDIAN_SPACINGS * float(np.median(edge_lengths)))
    is_inside = np.append(edge_lengths.max(axis=1) <= max_edge, False)  # index -1 means no adjacent triangle
    triangle, opposite_vertex = np.nonzero(is_inside[:-1, None] & ~is_inside[mesh.neighbors])
    border = np.stack([vertices[triangle, (opposite_vertex + shift) % 3] for shift in (1, 2)], axis=1)
    # The union of all faces has no holes, so a canopy gap stays inside the plot.
    hull = shapely.union_all(shapely.get_parts(shapely.polygonize(shapely.linestrings(border))))
    if hull.is_empty:
        return shapely.Polygon()
    for rectangle in (hull.envelope, shapely.oriented_envelope(hull)):
        deviation = shapely.hausdorff_distance(rectangle.boundary.segmentize(max_edge / 4), hull.boundary)
        if hull.area >= 0.9 * rectangle.area and deviation <= 0.75 * max_edge:
            return rectangle
    return hull


def _build_polygons(corners: pd.DataFrame, errors: ErrorCollector) -> dict[str | None, shapely.Geometry]:
    """Return each plot's polygon. Without a `plot` column, the only key is None."""
    if corners["x"].isna().all():
        errors.add(f"{corners['_file'].iloc[0]} has no corners. Fill in x and y.")
        return {}
    corners = corners.dropna()
    if "order" in corners:
        corners = corners.sort_values("order", kind="stable")
    polygons = {}
    for plot, ring in corners.groupby("plot") if "plot" in corners else [(None, corners)]:
        polygon = shapely.Polygon(ring[["x", "y"]].to_numpy() if len(ring) > 2 else None)
        if polygon.is_empty or not polygon.is_valid:
            errors.add(
                f"{ring['_file'].iloc[0]}, rows {format_truncated_list(ring['_row'])}: these corners make no "
                "simple polygon. List at least three, in order around the plot, or number them in a column "
                "`order`."
            )
        else:
            polygons[plot] = polygon
    return polygons


def create_default_outline(settings: InputSettings) -> shapely.Geometry | None:
    """Return the shape that `plot_bounds` or `plot_radius` declares, in m."""
    scale = M_PER_UNIT[settings.coordinate_unit]
    if settings.plot_radius:
        return shapely.Point(0, 0).buffer(settings.plot_radius * scale, quad_segs=128)
    return shapely.box(*(bound * scale for bound in settings.plot_bounds)) if settings.plot_bounds else None


def build_outlines(
    stems: pd.DataFrame,
    corners: pd.DataFrame | None,
    plots: pd.DataFrame | None,
    default_outline: shapely.Geometry | None,
    errors: ErrorCollector,
) -> tuple[Outlines, int]:
    """Return an outline for each plot of `stems`, and the number of outlines that were inferred."""
    # The key None holds the outline of every plot that has no entry.
    declared: dict[str | None, shapely.Geometry] = {None: default_outline}
    if plots is not None and set(BOUND_COLUMNS) <= set(plots):
        bounds = plots[["plot", *BOUND_COLUMNS]].dropna().to_numpy()
        declared |= {plot: shapely.box(*values) for plot, *values in bounds}
    if corners is not None:
        declared |= _build_polygons(corners, errors)

    outlines, inferred_count = {}, 0
    for plot, rows in stems.dropna(subset=["x", "y"]).groupby("plot", sort=False):
        points = rows[["x", "y"]].to_numpy()
        outline = declared.get(plot, declared[None])
        if outline is None:
            outline = infer_outline(points)
            inferred_count += 1
        elif (outside_fraction := 1 - shapely.intersects_xy(outline, points).mean()) > 0.5:
            errors.add(
                f"{outside_fraction:.0%} of the stems of plot '{plot}' lie outside its outline, which spans "
                f"{outline.bounds} m. Give both in the same unit and from the same origin."
            )
        outlines[plot] = outline
    return outlines, inferred_count


def compute_edge_distances(stems: pd.DataFrame, outlines: Outlines) -> FloatArray:
    """Return each stem's distance to its plot's edge in m: negative outside, NaN without coordinates."""
    distances = np.full(len(stems), np.nan)
    points = stems[["x", "y"]].to_numpy(float)
    for plot, rows in stems.groupby("plot").indices.items():
        rows = rows[~np.isnan(points[rows]).any(axis=1)]
        outline = outlines.get(plot)
        if outline is None or outline.is_empty:
            distances[rows] = 0
        else:
            signs = np.where(shapely.intersects_xy(outline, points[rows]), 1, -1)
            distances[rows] = signs * shapely.distance(outline.boundary, shapely.points(points[rows]))
    return distances.round(6)


def write_outlines(outlines: Outlines, path: str | Path) -> None:
    write_text(path, json.dumps({plot: outline.wkt for plot, outline in outlines.items()}))


def read_outlines(path: str | Path) -> Outlines:
    return {plot: shapely.from_wkt(text) for plot, text in json.loads(Path(path).read_bytes()).items()}
