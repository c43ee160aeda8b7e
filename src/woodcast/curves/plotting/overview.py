"""The figure of the check page."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from woodcast.curves.plotting.elements import AGE_LABEL, HEIGHT_LABEL, set_log_height_scale
from woodcast.plotting.layout import create_figure
from woodcast.plotting.style import PALETTE


def plot_overview(heights: pd.DataFrame) -> Figure:
    figure = create_figure(7, 4.2)
    axes = figure.subplots()
    for (_, rows), color in zip(heights.groupby("species", sort=False), cycle(PALETTE[:7])):
        axes.plot(rows["age"], rows["height"], ".", color=color, alpha=0.4, markeredgewidth=0)
        axes.plot(rows.groupby("age")["height"].median(), color=color, linewidth=0.8)
    set_log_height_scale(axes, heights["height"])
    title = f"{len(heights):,} heights of {heights['species'].nunique()} species; lines join their medians"
    axes.set(xlabel=AGE_LABEL, ylabel=HEIGHT_LABEL, title=title)
    return figure
