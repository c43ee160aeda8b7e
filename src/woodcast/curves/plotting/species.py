"""Figures of the measured species' ages at the target heights, and of the traits' effects on growth."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from woodcast.curves.evaluation.labels import format_years
from woodcast.curves.evaluation.queries import Tables, select_trait_effects
from woodcast.curves.plotting.elements import AGE_LABEL, MAX_PANELS, create_placeholder
from woodcast.plotting.layout import create_figure, create_panels, set_log_scale, wrap_label
from woodcast.plotting.style import BLUE, GREY
from woodcast.reporting.labels import format_column_label

_AGE_COLUMNS = {"age": "median", "age_lower_90": "lower limit", "age_upper_90": "upper limit"}


def _clip_ages(rows: pd.DataFrame) -> pd.DataFrame:
    """Replace each age outside the search range by the end of the range that it exceeds."""
    ages = {}
    for column, label in _AGE_COLUMNS.items():
        is_early = rows["remark"].str.contains(f"{label}: before")
        ages[column] = rows[column].fillna(rows["youngest_age"].where(is_early, rows["oldest_age"]))
    return pd.DataFrame(ages)


def _draw_ages(axes: Axes, rows: pd.DataFrame) -> None:
    ages, y = _clip_ages(rows), np.arange(len(rows))
    axes.hlines(y, ages["age_lower_90"], ages["age_upper_90"], color=BLUE, linewidth=1.2)
    face_colors = np.where(rows["remark"].str.contains("extrapolated"), "white", BLUE)
    axes.scatter(rows["age"], y, s=28, c=face_colors, edgecolors=BLUE, zorder=3)
    for column, limit, marker in (("age_lower_90", "youngest_age", "<"), ("age_upper_90", "oldest_age", ">")):
        is_beyond = (ages[column] == rows[limit]).to_numpy()
        axes.plot(rows[limit][is_beyond], y[is_beyond], marker, color=BLUE, markersize=6)
    min_age, max_age = rows[["youngest_age", "oldest_age"]].iloc[0]
    axes.set(xlim=(min_age / 1.15, max_age * 1.15), xlabel=AGE_LABEL)
    set_log_scale(axes, "x")
    axes.grid(axis="y", color="0.92")
    axes.set_axisbelow(True)


def plot_species_ages(tables: Tables) -> Figure:
    table = tables["species_ages"]
    if table.empty:
        return create_placeholder()
    targets = table.groupby("target_height", sort=False)
    first_rows = next(iter(targets))[1].set_index("species")
    species = _clip_ages(first_rows).sort_values(list(_AGE_COLUMNS), kind="stable").index[:MAX_PANELS]
    width = 6.5 if len(targets) == 1 else 4.2 if len(targets) == 2 else 3.3
    figure, panels = create_panels(len(targets), 3, (width, 1.1 + 0.24 * len(species)), sharey=True)
    for (target_cm, rows), panel in zip(targets, panels, strict=True):
        _draw_ages(panel, rows.set_index("species").loc[species])
        panel.set_title(f"Reaches {target_cm:g} cm")
        panel.set_yticks(range(len(species)), [wrap_label(name, 60) for name in species], style="italic")
        panel.set_ylim(len(species) - 0.4, -0.6)
    if len(species) < len(first_rows):
        figure.supxlabel(f"The earliest {len(species)} of {len(first_rows)} species; the table has them all")
    return figure


def plot_trait_effects(tables: Tables) -> Figure:
    effects = select_trait_effects(tables)
    if effects.empty:
        return create_placeholder("No converged model uses traits.")
    traits = effects["trait"].map(format_column_label)
    category_labels = traits + ": " + effects["level"] + " vs " + effects["reference_level"]
    effects = effects.assign(label=traits.where(effects["level"] == "", category_labels))
    terms = list(effects["label"].unique())
    labels = [wrap_label(term, 34) for term in terms]
    line_count = max(label.count("\n") for label in labels) + 1
    figure = create_figure(8.6, 1.3 + (0.16 + 0.12 * line_count) * len(terms))
    panels = figure.subplots(1, 3, sharex=True, sharey=True)
    for (_, rows), panel in zip(effects.groupby("quantity", sort=False), panels, strict=True):
        y, colors = rows["label"].map(terms.index), np.where(rows["excludes_one"], BLUE, GREY)
        panel.hlines(y, rows["ratio_lower_90"] - 1, rows["ratio_upper_90"] - 1, colors=colors)
        panel.scatter(rows["ratio"] - 1, y, c=colors, zorder=3)
        panel.axvline(0, color="black", linewidth=0.6)
        panel.locator_params(axis="x", nbins=5)
        panel.xaxis.set_major_formatter(PercentFormatter(1))
        age = rows["age"].iloc[0]
        panel.set_title("Maximum growth rate" if pd.isna(age) else f"Height at {format_years(age)}")
    panels[0].set(yticks=range(len(terms)), yticklabels=labels, ylim=(len(terms) - 0.5, -0.5))
    figure.supxlabel(
        "Change per standard deviation of the trait" + (", or between categories" * effects["level"].any())
    )
    return figure
