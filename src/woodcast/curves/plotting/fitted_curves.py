"""Figures of fitted and predicted curves, and of growth rates."""

from itertools import cycle, product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from woodcast.curves.evaluation.labels import STACK, TRAIT_SET_LABELS, WEIGHTED
from woodcast.curves.evaluation.queries import Tables, list_forms, select_model_rows
from woodcast.curves.models.forms import FORMS
from woodcast.curves.plotting.elements import (
    AGE_LABEL,
    HEIGHT_LABEL,
    StudyPlotData,
    Style,
    add_legend,
    create_placeholder,
    create_species_panels,
    draw_curve,
    draw_heights,
    set_log_height_scale,
)
from woodcast.plotting.layout import create_figure, create_panels, set_log_scale, wrap_label
from woodcast.plotting.style import BLUE, GREY, PALETTE, VERMILLION

MAX_INTERVALS_PER_PANEL = 20
_SPECIES_LINE_STYLES = list(product(["-", "--", ":"], PALETTE[:7]))


def plot_fitted_curves(data: StudyPlotData) -> Figure:
    curves = select_model_rows(data.tables["fitted_curves"], (WEIGHTED, WEIGHTED))
    if curves.empty:
        return create_placeholder()
    held_out = select_model_rows(data.tables["predictions"], (STACK, STACK))
    figure, panels = create_species_panels(data.heights["species"])
    for species, panel in panels.items():
        draw_heights(panel, data.heights[data.heights["species"] == species])
        draw_curve(panel, curves[curves["species"] == species])
        cells = held_out[held_out["species"] == species]
        by_age = cells.set_index("age")
        by_age = by_age.iloc[:: 1 + len(by_age) // MAX_INTERVALS_PER_PANEL]
        panel.vlines(
            by_age.index, by_age["lower_90"], by_age["upper_90"], color=VERMILLION, linewidth=0.7, alpha=0.6
        )
        panel.plot(by_age["predicted"], "_--", color=VERMILLION, linewidth=1)
    set_log_height_scale(panel, data.heights["height"])
    min_age, max_age = data.heights["age"].agg(["min", "max"])
    if 0 < 10 * min_age < max_age:  # on a linear scale, the young ages would overlap
        panel.set_xlim(min_age / 1.2, max_age * 1.2)
        set_log_scale(panel, "x")
    styles = {"Fitted": {"color": BLUE, "linestyle": "-"}}
    if len(held_out):
        styles["Predicted with the species held out"] = {"color": VERMILLION, "linestyle": "--"}
    add_legend(figure, styles, 2 if len(panels) > 1 else 1)
    return figure


def plot_forms(data: StudyPlotData) -> Figure:
    curves, heights = (
        table[table["species"] == data.example_species]
        for table in (data.tables["fitted_curves"], data.heights)
    )
    if curves.empty:
        return create_placeholder()
    forms = list_forms(curves)
    figure, panels = create_panels(len(forms), 4, (2.3, 2.0), sharex=True, sharey=True)
    for form, panel in zip(forms, panels, strict=True):
        curve = curves[curves["form"] == form]
        draw_heights(panel, heights)
        draw_curve(panel, curve)
        panel.plot(curve["age"], curve["height_mean"], "--", color="black", linewidth=0.8)
        trait_set_label = TRAIT_SET_LABELS[curve["trait_set"].iloc[0]]
        panel.set_title(f"{FORMS[form].title}\n{form}, {trait_set_label}", fontsize=9)
    max_observed = heights["height"].max()
    panels[0].set_ylim(0, np.clip(curves["height"].max(), max_observed, 3 * max_observed) * 1.1)
    figure.supxlabel(AGE_LABEL)
    figure.supylabel(HEIGHT_LABEL)
    styles = {
        wrap_label(data.example_species, 40): {"color": GREY, "marker": "."},
        "Median": {"color": BLUE, "linestyle": "-"},
        "Mean": {"color": "black", "linestyle": "--"},
    }
    add_legend(figure, styles)
    return figure


def plot_growth_rates(data: StudyPlotData) -> Figure:
    curves = select_model_rows(data.tables["fitted_curves"], (WEIGHTED, WEIGHTED))
    if curves.empty:
        return create_placeholder()
    curves = curves.query("not extrapolated")
    groups = curves.groupby("species", sort=False)
    has_legend = len(groups) <= len(_SPECIES_LINE_STYLES)
    figure = create_figure(10, max(4.0, 0.3 * len(groups))) if has_legend else create_figure(8, 4.0)
    agr_panel, rgr_panel = figure.subplots(1, 2, sharex=True)
    line_styles = cycle(_SPECIES_LINE_STYLES if has_legend else [("-", BLUE)])
    for (species, curve), (linestyle, color) in zip(groups, line_styles, strict=False):
        style: Style = {"linestyle": linestyle, "color": color, "linewidth": 1.2}
        style |= {"marker": "." if len(curve) == 1 else "", "alpha": 1 if has_legend else 0.35}
        agr_panel.plot(curve["age"], curve["agr"], label=wrap_label(species, 36), **style)
        rgr_panel.plot(curve["age"], curve["rgr"], **style)
    set_log_scale(agr_panel, "x")
    agr_panel.set(xlabel=AGE_LABEL, ylabel="Absolute growth rate (cm per year)")
    rgr_panel.set(xlabel=AGE_LABEL, ylabel="Relative growth rate (per year)")
    if has_legend:
        lines = agr_panel.get_lines()
        labels = [line.get_label() for line in lines]
        figure.legend(lines, labels, loc="outside right center", prop={"style": "italic", "size": 8})
    return figure


def plot_new_species(tables: Tables) -> Figure:
    curves, ages = tables["new_species_heights"], tables["new_species_ages"]
    if curves.empty:
        return create_placeholder()
    figure, panels = create_species_panels(curves["species"])
    for species, panel in panels.items():
        curve = curves[curves["species"] == species]
        draw_curve(panel, curve, color=VERMILLION if curve["traits_outside_range"].iloc[0] else BLUE)
        for row in ages[ages["species"] == species].itertuples():
            panel.axhline(row.target_height, color="black", linewidth=0.6, linestyle=":")
            panel.plot(row.age, row.target_height, "o", color="black", markersize=4)
    set_log_height_scale(
        panel, pd.concat([curves["height"] * 1.5, curves["height"] / 1.5, ages["target_height"]])
    )
    styles = {"Predicted from traits": {"color": BLUE, "linestyle": "-"}}
    if curves["traits_outside_range"].any():
        styles["A trait is outside the fitted range"] = {"color": VERMILLION, "linestyle": "-"}
    styles["Target height"] = {"color": "black", "linestyle": ":"}
    add_legend(figure, styles, 3 if len(panels) > 2 else 1)
    return figure
