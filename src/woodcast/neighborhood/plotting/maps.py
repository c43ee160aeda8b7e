"""Maps of the stems, the edge buffer and the residuals."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from woodcast.io.text import normalize_name
from woodcast.neighborhood.plotting.data import MapData, TableData
from woodcast.neighborhood.preprocessing.outlines import infer_outline
from woodcast.plotting.layout import create_panels, wrap_label
from woodcast.plotting.style import BLUE, DIVERGING, GREY, ORANGE

MAX_PLOTS = 16
MAX_POINTS = 60_000
_PARTIAL_CENSUS_STYLE: dict[str, Any] = {
    "facecolor": "none",
    "edgecolor": "black",
    "linestyle": "--",
    "linewidth": 1,
}


def _create_plot_panels(plot_names: Collection[str], trees: pd.DataFrame) -> tuple[Figure, dict[str, Axes]]:
    """Return a figure with a panel for each of the MAX_PLOTS plots that have the most `trees`."""
    tree_counts = trees["plot"].value_counts()
    ranked_plots = sorted(plot_names, key=lambda plot: (-tree_counts.get(plot, 0), normalize_name(plot)))
    plots = sorted(ranked_plots[:MAX_PLOTS], key=normalize_name)
    side = 6.5 if len(plots) == 1 else 3.4 if len(plots) <= 4 else 2.3
    figure, axes = create_panels(
        len(plots), columns={4: 2, 5: 3, 6: 3}.get(len(plots), 4), size=(side, side + 0.15)
    )
    for plot, panel in zip(plots, axes, strict=True):
        panel.set_aspect("equal")
        panel.ticklabel_format(useOffset=False, style="plain")
        panel.locator_params(nbins=3)
        if len(plot_names) > 1:
            panel.set_title(wrap_label(plot))
    if len(plots) == 1:
        axes[0].set(xlabel="x (m)", ylabel="y (m)")
    else:
        subset_note = f", in the {len(plots)} of {len(plot_names)} plots with the most focal trees"
        figure.supxlabel("x (m)" + (subset_note if len(plots) < len(plot_names) else ""))
        figure.supylabel("y (m)")
    return figure, dict(zip(plots, axes, strict=True))


def _fill_shape(panel: Axes, shape: shapely.Geometry, **style: Any) -> None:
    for part in shapely.get_parts(shape):
        if not part.is_empty:
            panel.fill(*shapely.get_coordinates(part.exterior).T, **style)


def _subsample_plot(stems: pd.DataFrame, plot: str) -> pd.DataFrame:
    stems = stems[stems["plot"] == plot]
    return stems.iloc[:: len(stems) // MAX_POINTS + 1]


def _compute_marker_area(plots: pd.Series, panel_count: int) -> float:
    """Return one marker area for all panels, from the median number of stems in a plot."""
    return float(np.clip((30_000 if panel_count == 1 else 3_000) / plots.value_counts().median(), 0.8, 14))


def _infer_partial_outlines(records: pd.DataFrame) -> dict[str, list[shapely.Geometry]]:
    """Return, by plot, the outline of each census that omits a part of it."""
    outlines: dict[str, list[shapely.Geometry]] = {}
    for (plot, _), stems in records[np.isfinite(records["census_edge_m"])].groupby(["plot", "census"]):
        outlines.setdefault(plot, []).append(infer_outline(stems[["x", "y"]].to_numpy()))
    return outlines


def plot_stem_map(data: MapData) -> Figure:
    trees, outlines = data.census.focal_trees, data.census.outlines
    figure, axes = _create_plot_panels(outlines, trees)
    all_stems = data.census.neighbors.drop_duplicates("stem_code")
    other_stems = all_stems[~all_stems["stem_code"].isin(trees["stem_code"])]
    partial_outlines = _infer_partial_outlines(data.census.records)
    marker_area = _compute_marker_area(all_stems["plot"], len(axes))
    for plot, panel in axes.items():
        _fill_shape(panel, outlines[plot], facecolor=(ORANGE, 0.25), edgecolor="black", linewidth=0.8)
        _fill_shape(panel, outlines[plot].buffer(-data.radius_m), facecolor="white")
        for outline in partial_outlines.get(plot, []):
            _fill_shape(panel, outline, zorder=4, **_PARTIAL_CENSUS_STYLE)
        for table, color in ((other_stems, GREY), (trees, BLUE)):
            stems = _subsample_plot(table, plot)
            areas = marker_area * np.clip(stems["dbh_cm"] / trees["dbh_cm"].mean(), 0.4, 4)
            panel.scatter(
                stems["x"], stems["y"], areas, color, alpha=0.7, linewidths=0, rasterized=True, zorder=3
            )
    handles = [
        Line2D([], [], marker="o", linestyle="", color=BLUE, label="Focal"),
        Line2D([], [], marker="o", linestyle="", color=GREY, label="Other stems"),
        Patch(facecolor=(ORANGE, 0.25), edgecolor="black", label=f"Edge buffer, {data.radius_m:g} m"),
    ]
    if partial_outlines.keys() & axes.keys():
        handles.append(Patch(label="A partial census", **_PARTIAL_CENSUS_STYLE))
    figure.legend(handles=handles, loc="outside upper left", ncols=4)
    return figure


def plot_residual_map(data: MapData) -> Figure:
    trees = data.tables["predictions"].dropna(subset="ensemble")
    trees = trees.assign(residual=trees["growth_mm"] - trees["ensemble"])
    figure, axes = _create_plot_panels(data.census.outlines, trees)
    limit = trees["residual"].abs().quantile(0.95)
    marker_area, norm = 1.5 * _compute_marker_area(trees["plot"], len(axes)), Normalize(-limit, limit)
    for plot, panel in axes.items():
        _fill_shape(panel, data.census.outlines[plot], facecolor="#DDDDDD", edgecolor="black", linewidth=0.8)
        x, y, residuals = _subsample_plot(trees, plot)[["x_m", "y_m", "residual"]].to_numpy().T
        markers = panel.scatter(
            x, y, marker_area, residuals, cmap=DIVERGING, norm=norm, linewidths=0, rasterized=True
        )
    label = "Observed − predicted growth (mm a year)"
    figure.colorbar(markers, ax=list(axes.values()), label=label, shrink=0.7, extend="both")
    return figure


def plot_thinning_map(data: TableData) -> Figure:
    stems = data.tables["thinning_trees"]
    stems = stems.assign(change=100 * stems["growth_difference_mm"] / stems["growth_without_mm"])
    has_prediction = stems["change"].notna()
    figure, axes = _create_plot_panels(stems["plot"].unique(), stems[has_prediction])
    limit = np.fmax(stems["change"].abs().quantile(0.98), 1)
    marker_area, norm = _compute_marker_area(stems["plot"], len(axes)), Normalize(-limit, limit)
    layers: list[tuple[pd.Series, dict[str, Any]]] = [
        (
            ~has_prediction & ~stems["removed"],
            {"color": "#999999", "linewidths": 0, "label": "No prediction"},
        ),
        (stems["removed"], {"color": "black", "marker": "x", "linewidths": 0.4, "label": "Removed"}),
        (
            stems["more_open"].fillna(False),
            {
                "facecolors": "none",
                "edgecolors": ORANGE,
                "linewidths": 0.9,
                "zorder": 4,
                "label": "More open than fitted",
            },
        ),
    ]
    for plot, panel in axes.items():
        panel.set_facecolor("#E4E4E4")
        for mask, style in layers:
            x, y = _subsample_plot(stems[mask], plot)[["x_m", "y_m"]].to_numpy().T
            panel.scatter(x, y, marker_area * (3 if "edgecolors" in style else 1), rasterized=True, **style)
        x, y, changes = _subsample_plot(stems[has_prediction], plot)[["x_m", "y_m", "change"]].to_numpy().T
        markers = panel.scatter(
            x, y, 2.5 * marker_area, changes, cmap=DIVERGING, norm=norm, linewidths=0, rasterized=True
        )
    figure.colorbar(
        markers, ax=list(axes.values()), label="Change in diameter growth (%)", shrink=0.7, extend="both"
    )
    scale = np.sqrt(14 / marker_area)
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper left", ncols=3, markerscale=scale)
    return figure
