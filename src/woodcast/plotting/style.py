"""Colours, markers and Matplotlib settings."""

from typing import Any

from matplotlib.rcsetup import cycler

from woodcast.plotting.fonts import FALLBACK_FAMILY, SUBSET_FAMILY

# Okabe and Ito's palette, which is distinguishable with every common colour vision deficiency.
BLUE, ORANGE, GREEN, VERMILLION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW, GREY = "#56B4E9", "#CC79A7", "#F0E442", "#6E6E6E"
PALETTE = [BLUE, ORANGE, GREEN, VERMILLION, SKY, PURPLE, "#000000", YELLOW]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "*"]
SEQUENTIAL = "viridis"
DIVERGING = "RdBu"

RC_PARAMS: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # automatic positioning measures every tick on every draw
    "figure.titlesize": 11,
    "figure.labelsize": 10,
    "font.family": [SUBSET_FAMILY, FALLBACK_FAMILY],
    "font.size": 9,
    "image.cmap": SEQUENTIAL,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 130,
    "text.hinting": "no_hinting",  # quicker, and text has the same size in PNG and PDF
    "text.parse_math": False,  # a dollar sign in a user's label is literal
}
