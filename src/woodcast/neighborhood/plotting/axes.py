"""Axis layouts that several figures share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from woodcast.neighborhood.preprocessing.columns import FloatArray
from woodcast.plotting.layout import wrap_label


def set_category_rows(panel: Axes, names: list[str]) -> dict[str, int]:
    """List `names` down the y axis, on alternating bands, and return each name's y coordinate."""
    panel.set_yticks(range(len(names)), [wrap_label(name) for name in names])
    panel.set_ylim(len(names) - 0.5, -0.5)
    panel.tick_params(axis="y", length=0)
    for row in range(0, len(names), 2):
        panel.axhspan(row - 0.5, row + 0.5, color="#F2F2F2", zorder=0, linewidth=0)
    return {name: row for row, name in enumerate(names)}


def draw_interval(
    panel: Axes, y: float, values: FloatArray, limits: tuple[float, float], style: dict[str, Any]
) -> None:
    """Draw an estimate with its two limits. One that is NaN or beyond `limits` ends in an arrow."""
    ends = np.clip(np.where(np.isnan(values[1:]), limits, values[1:]), *limits)
    panel.plot(ends, [y, y], color=style["color"])
    for end, limit, marker in zip(ends, limits, "<>", strict=True):
        if end == limit:
            panel.plot(end, y, marker, color=style["color"], markersize=4)
    if limits[0] < values[0] < limits[1]:
        panel.plot(values[0], y, markersize=5, **style)
