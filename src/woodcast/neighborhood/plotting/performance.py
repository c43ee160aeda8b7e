"""Figures of predictive skill and of residuals."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from woodcast.neighborhood.models.registry import METHOD_LABELS
from woodcast.neighborhood.plotting.axes import set_category_rows
from woodcast.neighborhood.plotting.data import TableData
from woodcast.plotting.layout import create_figure, create_panels, set_log_scale, wrap_label
from woodcast.plotting.style import BLUE, GREY, MARKERS, PALETTE, VERMILLION

MIN_PLOTTED_R2 = -0.5
MAX_POINTS_PER_PANEL = 5000


def _draw_scores(panel: Axes, table: pd.DataFrame, column: str, species: list[str]) -> None:
    """Draw a row per species, with an offset per method. Scores below MIN_PLOTTED_R2 become arrows."""
    rows = set_category_rows(panel, species)
    offsets = np.linspace(-0.34, 0.34, len(METHOD_LABELS))
    for (method, label), offset, color, marker in zip(
        METHOD_LABELS.items(), offsets, cycle(PALETTE), cycle(MARKERS)
    ):
        scores = table[table["method"] == method]
        x, y = scores[column], scores["species"].map(rows) + offset
        is_clipped = x < MIN_PLOTTED_R2
        panel.plot(x[~is_clipped], y[~is_clipped], marker, color=color, markersize=4, alpha=0.8, label=label)
        clipped_x = np.full(is_clipped.sum(), MIN_PLOTTED_R2)
        panel.plot(clipped_x, y[is_clipped], "<", color=color, markersize=5, markerfacecolor="none")
    panel.axvline(0, color=GREY, linewidth=0.7)


def _plot_scores(species: list[str], panels: list[tuple[str, pd.DataFrame, str]]) -> Figure:
    """Each of `panels` is a title, a table and its column of R2."""
    figure = create_figure(2 + 2.3 * len(panels), 1.6 + 0.48 * len(species))
    axes = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for panel, (title, table, column) in zip(axes, panels, strict=True):
        _draw_scores(panel, table, column, species)
        panel.set(title=title, xlabel="R²")
    column_count = 6 if len(panels) > 3 else 3
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper left", ncols=column_count)
    return figure


def plot_performance(data: TableData) -> Figure:
    scores = data.tables["performance"]
    panels = [
        (f"{subset} trees\n{scale_label}", scores[scores["scale"] == scale], column)
        for scale, scale_label in (("growth", "Growth"), ("transformed", "√(growth / first DBH)"))
        for subset, column in (("Training", "train_r2"), ("Test", "test_r2"))
    ]
    return _plot_scores(list(scores["species"].unique()), panels)


def plot_extrapolation(data: TableData) -> Figure:
    scores = data.tables["extrapolation"]
    all_trees, new_climates = (scores[scores["trees"] == subset] for subset in ("all", "new_climates"))
    if all_trees.empty:
        figure = create_figure(6, 1)
        figure.text(0.5, 0.5, "No species has enough trees in two plots to leave one out.", ha="center")
        return figure
    panels = [
        ("The study's own test sets", all_trees, "r2_in_splits"),
        ("Whole plot left out", all_trees, "r2_plots_left_out"),
    ]
    if len(new_climates):
        panels.append(("Plots beyond the training climates", new_climates, "r2_plots_left_out"))
    return _plot_scores(list(all_trees["species"].unique()), panels)


def _create_species_panels(
    table: pd.DataFrame, x_label: str, y_label: str
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """Return a figure, and each species' panel with its rows of `table`."""
    groups = table.groupby("species", sort=False)
    figure, axes = create_panels(len(groups), columns=3 if len(groups) <= 6 else 5)
    panels = []
    for panel, (species, rows) in zip(axes, groups, strict=True):
        panel.set_title(wrap_label(species))
        panel.locator_params(nbins=4)
        panels.append((panel, rows))
    figure.supxlabel(x_label)
    figure.supylabel(y_label)
    return figure, panels


def _draw_scatter(panel: Axes, x: pd.Series, y: pd.Series) -> None:
    step = len(x) // MAX_POINTS_PER_PANEL + 1
    alpha = float(np.clip(15 / np.sqrt(len(x) / step + 1), 0.15, 0.7))
    panel.plot(
        x[::step], y[::step], ".", color=BLUE, markersize=4, markeredgewidth=0, alpha=alpha, rasterized=True
    )


def plot_observed_predicted(data: TableData) -> Figure:
    predictions = data.tables["predictions"].dropna(subset="ensemble")
    figure, panels = _create_species_panels(
        predictions, "Predicted growth (mm a year)", "Observed growth (mm a year)"
    )
    for panel, rows in panels:
        _draw_scatter(panel, rows["ensemble"], rows["growth_mm"])
        panel.axline((rows["ensemble"].mean(),) * 2, slope=1, color="black", linewidth=0.8)
    return figure


def plot_residual_spread(data: TableData) -> Figure:
    predictions = data.tables["predictions"].dropna(subset="ensemble")
    figure, panels = _create_species_panels(predictions, "DBH (cm)", "Observed − predicted (mm a year)")
    for panel, rows in panels:
        dbh, residuals = rows["dbh_cm"], rows["growth_mm"] - rows["ensemble"]
        _draw_scatter(panel, dbh, residuals)
        size_classes = dbh.rank(method="first").sub(1) * np.clip(len(rows) // 30, 1, 8) // len(rows)
        for sign in (-1, 1):
            limits = sign * 2 * residuals.groupby(size_classes).std()
            panel.plot(dbh.groupby(size_classes).median(), limits, color=VERMILLION, marker=".")
        panel.axhline(0, color="black", linewidth=0.8)
        set_log_scale(panel, "x")
    return figure


def plot_radius(data: TableData) -> Figure:
    figure, panels = _create_species_panels(
        data.tables["radius"], "Radius (m)", "Test R² of the likelihood model"
    )
    for panel, rows in panels:
        best = rows[rows["delta_aicc"] == 0]
        panel.plot(rows["radius_m"], rows["test_r2"], "o-", color=BLUE, markersize=4)
        handles = panel.plot(
            best["radius_m"], best["test_r2"], "o", color=VERMILLION, markersize=11, fillstyle="none"
        )
        panel.set_xticks(rows["radius_m"])
        panel.margins(0.12)
    figure.legend(handles, ["Lowest AICc"], loc="outside upper left")
    return figure
