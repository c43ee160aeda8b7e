"""Axis formats and marker styles that several figures share."""

from matplotlib.axis import Axis
from matplotlib.ticker import PercentFormatter

from woodcast.plotting.style import BLUE, GREY, ORANGE

VALIDATION_STYLES = {"training": (GREY, "x"), "cv": (BLUE, "o"), "external": (ORANGE, "s")}


def set_percent_format(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
