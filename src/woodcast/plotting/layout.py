"""Figures, panels, labels and axes. Importing this module applies the style."""

import math
import textwrap

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from woodcast.plotting.fonts import register_font_subsets
from woodcast.plotting.style import RC_PARAMS

register_font_subsets()
mpl.rcParams.update(RC_PARAMS)


def create_figure(width: float = 7.0, height: float = 4.5) -> Figure:
    """Return an empty figure with a size in inches. It is independent of pyplot and needs no closing."""
    return Figure(figsize=(width, height), layout="constrained")


def create_panels(
    count: int,
    columns: int = 4,
    size: tuple[float, float] = (2.5, 2.1),
    sharex: bool = False,
    sharey: bool = False,
) -> tuple[Figure, list[Axes]]:
    """Return a figure with `count` panels of `size` inches each, and their axes."""
    columns = max(1, min(count, max(columns, math.ceil(math.sqrt(count / 1.6)))))
    rows = math.ceil(count / columns)
    figure = create_figure(max(5.0, columns * size[0] + 0.5), rows * size[1] + 0.7)
    axes = list(figure.subplots(rows, columns, sharex=sharex, sharey=sharey, squeeze=False).flat)
    for index in range(count, len(axes)):
        axes[index].remove()
        axes[index - columns].tick_params(labelbottom=True)
    return figure, axes[:count]


def wrap_label(label: object, width: int = 26) -> str:
    """Wrap a label to at most three lines of `width` characters."""
    return textwrap.fill(str(label), width, max_lines=3, placeholder="…")


def set_log_scale(axes: Axes, which: str = "y") -> None:
    """Make the axes in `which` ("x", "y" or "xy") logarithmic, with plain numbers as tick labels."""
    for name in which:
        getattr(axes, f"set_{name}scale")("log")
        axis = getattr(axes, f"{name}axis")
        lower, upper = axis.get_view_interval()
        ratio = upper / lower * (1 if name == "y" else 4)  # horizontal labels need wider spacing
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if ratio < 60 else (1, 3) if ratio < 2000 else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axis.set_minor_locator(NullLocator())
