"""The data, labels, styles and drawing functions that the figures share."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from woodcast.curves.evaluation.queries import Tables
from woodcast.plotting.layout import create_figure, create_panels, set_log_scale, wrap_label
from woodcast.plotting.style import BLUE

type Style = dict[str, Any]  # keyword arguments of a Matplotlib line

MAX_PANELS = 60
AGE_LABEL, HEIGHT_LABEL = "Age (years)", "Height (cm)"
METRIC_LABELS = {"r2": "r²", "rmsd": "RMSD (cm)", "md": "MD (cm)"}


@dataclass(frozen=True)
class StudyPlotData:
    """The argument of each figure function of the rule `plot_curves`."""

    heights: pd.DataFrame
    tables: Tables
    example_species: str


def create_placeholder(text: str = "No fit converged, so there is nothing to draw.") -> Figure:
    figure = create_figure(6, 1.2)
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure


def add_legend(figure: Figure, styles: dict[str, Style], column_count: int = 4) -> None:
    """Add a legend above the panels, with an entry for each label in `styles`."""
    default_style: Style = {"linestyle": "none"}
    handles = [Line2D([], [], label=label, **default_style | style) for label, style in styles.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=column_count)


def create_species_panels(species: pd.Series) -> tuple[Figure, dict[str, Axes]]:
    """Return a titled panel for each of the `MAX_PANELS` most frequent species in the column."""
    counts = species.value_counts(sort=False)
    most_frequent = set(counts.sort_values(ascending=False, kind="stable").index[:MAX_PANELS])
    names = [name for name in species.unique() if name in most_frequent]
    size = (2.2, 1.8) if len(names) > 3 else (3.2, 2.8)
    figure, panels = create_panels(len(names), 4, size, sharex=True, sharey=True)
    for name, panel in zip(names, panels, strict=True):
        panel.set_title(wrap_label(name), fontsize=9, style="italic")
    footnote = f"\n{len(names)} of {len(counts)} species are shown; the tables have them all"
    figure.supxlabel(AGE_LABEL + (footnote if len(names) < len(counts) else ""))
    figure.supylabel(HEIGHT_LABEL)
    return figure, dict(zip(names, panels, strict=True))


def draw_heights(axes: Axes, heights: pd.DataFrame) -> None:
    style: Style = {"color": "0.25", "alpha": 0.6, "markersize": 5, "markeredgewidth": 0, "zorder": 3}
    axes.plot(heights["age"], heights["height"], ".", **style)


def draw_curve(axes: Axes, curve: pd.DataFrame, color: str = BLUE) -> None:
    """Draw the median height with its 90% band. The line is dotted where `extrapolated` is true."""
    age, height = curve["age"], curve["height"]
    axes.fill_between(
        age, curve["height_lower_90"], curve["height_upper_90"], color=color, alpha=0.22, linewidth=0
    )
    is_extrapolated = curve.get("extrapolated", pd.Series(False, curve.index))
    axes.plot(age, height.mask(is_extrapolated), color=color)
    if is_extrapolated.any():
        axes.plot(age, height, ":", color=color, linewidth=1)


def set_log_height_scale(axes: Axes, heights: pd.Series, which: str = "y") -> None:
    """Set a log scale with limits from `heights`, so that a wide interval does not compress the data."""
    axes.set(**{f"{axis}lim": (heights.min() / 1.6, heights.max() * 1.6) for axis in which})
    set_log_scale(axes, which)
