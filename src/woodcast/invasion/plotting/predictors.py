"""Figures of the species table, and of the predictors' importance."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from woodcast.invasion.plotting.axes import set_percent_format
from woodcast.invasion.preprocessing.dataset import REGIONS_COLUMN, ROLE_COLUMN, SpeciesDataset
from woodcast.invasion.preprocessing.traits import G_VALUE, format_trait_label
from woodcast.plotting.layout import create_figure, wrap_label
from woodcast.plotting.style import BLUE, ORANGE

if TYPE_CHECKING:
    from woodcast.invasion.plotting.inputs import FigureInputs

MAX_PREDICTORS_SHOWN = 30


def plot_overview(dataset: SpeciesDataset) -> Figure:
    """Species counts by role and outcome, and the completeness of each predictor."""
    plants, training = dataset.plants, dataset.training
    training = training.assign(
        **{G_VALUE: training[REGIONS_COLUMN].map(lambda regions: len(regions) or None)}
    )
    completeness = training[dataset.design.predictors].notna().mean().sort_values().head(MAX_PREDICTORS_SHOWN)
    figure = create_figure(9, max(3, 1 + 0.26 * len(completeness)))
    count_axes, completeness_axes = figure.subplots(1, 2)
    outcome_labels = plants["naturalized"].map({1: ", naturalized", 0: ", not naturalized"}).fillna(" status")
    counts = (
        (plants[ROLE_COLUMN].str.capitalize() + outcome_labels).value_counts().sort_index(ascending=False)
    )
    count_axes.bar_label(count_axes.barh(counts.index, counts, height=0.5), padding=3)
    count_axes.set(xlabel="Species", xmargin=0.15)
    labels = [wrap_label(format_trait_label(name), 40) for name in completeness.index]
    completeness_axes.barh(range(len(completeness)), completeness, tick_label=labels)
    completeness_axes.set(xlabel="Training species with an answer", xlim=(0, 1), ymargin=0.02)
    set_percent_format(completeness_axes.xaxis)
    return figure


def plot_importance(inputs: FigureInputs) -> Figure:
    importance = inputs.tables["importance"]
    top = importance.head(MAX_PREDICTORS_SHOWN)
    labels = [
        wrap_label(format_trait_label(name) + " *" * is_important, 40)
        for name, is_important in zip(top["predictor"], top["important"], strict=True)
    ]
    row_height = 0.27 + 0.1 * max(label.count("\n") for label in labels)
    figure = create_figure(8.5, 1.3 + row_height * len(top))
    gini_axes, permutation_axes = figure.subplots(1, 2, sharey=True)
    y, is_history = np.arange(len(top)), top["history"].to_numpy(bool)
    for mask, colour, label in (
        (~is_history, BLUE, "Other predictors"),
        (is_history, ORANGE, "Invasion history"),
    ):
        gini_axes.barh(y[mask], top["gini"][mask], color=colour, label=label)
        permutation_axes.barh(
            y[mask], top["permutation"][mask], xerr=top["permutation_sd"][mask], color=colour
        )
    gini_axes.set_yticks(y, labels)
    gini_axes.set(title="Gini importance", xlabel="Mean decrease in Gini impurity", ylim=(len(y) - 0.4, -0.6))
    permutation_axes.set(title="Permutation importance", xlabel="Fall in out-of-bag AUC when shuffled")
    permutation_axes.axvline(0, color="black", linewidth=0.8)
    permutation_axes.locator_params(axis="x", nbins=5)
    if is_history.any():
        figure.legend(loc="outside lower center", ncols=2)
    if len(importance) > len(top):
        figure.suptitle(f"The {len(top)} most important of {len(importance)} predictors")
    return figure
