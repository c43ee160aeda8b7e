"""Figures of the models' rates, ROC curves and calibration."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from woodcast.invasion.evaluation.decision_rules import select_rule
from woodcast.invasion.evaluation.labels import RATE_LABELS, VALIDATION_LABELS, format_model_label
from woodcast.invasion.evaluation.lookup import select_rows
from woodcast.invasion.evaluation.metrics import estimate_proportion
from woodcast.invasion.models.decisions import DECISION_SCORES, DECISIONS
from woodcast.invasion.models.registry import FOREST, MODELS
from woodcast.invasion.plotting.axes import VALIDATION_STYLES, set_percent_format
from woodcast.invasion.plotting.inputs import FigureInputs
from woodcast.plotting.layout import create_figure
from woodcast.plotting.style import MARKERS, PALETTE, SKY, VERMILLION

MIN_CALIBRATION_SPECIES = 20
SPECIES_PER_BIN = 25


def plot_decision_outcomes(inputs: FigureInputs) -> Figure:
    """The share of species that naturalized, by the forest's decision."""
    validations = list(inputs.tables["decision_outcomes"].groupby("validation", sort=False))
    figure = create_figure(7.5, 2.4 + 0.6 * len(validations))
    axes = figure.subplots()
    for index, (validation, rows) in enumerate(validations):
        colour, marker = VALIDATION_STYLES[validation]
        y = np.arange(len(rows)) + 0.3 * (index - (len(validations) - 1) / 2)
        axes.hlines(y, rows["naturalized_share_low"], rows["naturalized_share_high"], color=colour)
        label = VALIDATION_LABELS[validation]
        axes.plot(rows["naturalized_share"], y, marker, color=colour, label=label, clip_on=False)
        for row_y, row in zip(y, rows.itertuples(), strict=True):
            text = f"{row.naturalizers:,} of {row.n:,}" if row.n else "no species"
            axes.text(1.03, row_y, text, va="center", color=colour)
    limit = inputs.settings.limits.accepted_naturalizers
    axes.vlines(limit, -0.45, 0.45, color=VERMILLION, linestyle="--", label="Limit for accepted plants")
    axes.set_yticks(range(len(DECISIONS)), [decision.capitalize() for decision in DECISIONS])
    axes.set(xlim=(0, 1), ylim=(len(DECISIONS) - 0.5, -0.5), xlabel="Species that naturalized")
    set_percent_format(axes.xaxis)
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def plot_performance(inputs: FigureInputs) -> Figure:
    performance = inputs.tables["performance"]
    cases = list(dict.fromkeys(zip(performance["model"], performance["rule"], strict=True)))
    figure = create_figure(11.5, 1.6 + 0.52 * len(cases))
    panels = figure.subplots(1, len(RATE_LABELS), sharey=True)
    validations = list(performance.groupby("validation", sort=False))
    for axes, (rate, title) in zip(panels, RATE_LABELS.items(), strict=True):
        for index, (validation, scores) in enumerate(validations):
            colour, marker = VALIDATION_STYLES[validation]
            y = np.array([cases.index(case) for case in zip(scores["model"], scores["rule"], strict=True)])
            y = y + 0.24 * (index - (len(validations) - 1) / 2)
            axes.hlines(y, scores[f"{rate}_low"], scores[f"{rate}_high"], color=colour, linewidth=1)
            label = f"{VALIDATION_LABELS[validation]} (n = {scores['n'].iloc[0]:,})"
            axes.plot(scores[rate], y, marker, color=colour, markersize=4.5, label=label, clip_on=False)
        if limit := dict(inputs.settings.limits).get(rate):
            axes.axvline(limit, color=VERMILLION, linestyle="--", linewidth=1, label="Limit")
        for row in range(0, len(cases), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="0.95", zorder=0)
        axes.set(
            title=title.replace(" ", "\n", 1), xlim=(0, 1 if limit is None else min(1, axes.get_xlim()[1]))
        )
        axes.locator_params(axis="x", nbins=3, steps=[1, 2, 5, 10])
        set_percent_format(axes.xaxis)
    panels[0].set_yticks(range(len(cases)), [format_model_label(*case) for case in cases])
    panels[0].set_ylim(len(cases) - 0.5, -0.5)
    figure.legend(*panels[1].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def plot_roc(inputs: FigureInputs) -> Figure:
    """Held-out ROC curves. A key has two points: its rejections, and everything that it does not accept."""
    performance = inputs.tables["performance"].dropna(subset="auc")
    validations = [name for name in ("cv", "external") if name in performance["validation"].to_numpy()]
    figure = create_figure(0.4 + 4.4 * len(validations), 4.4)
    for axes, validation in zip(
        figure.subplots(1, len(validations), squeeze=False)[0], validations, strict=True
    ):
        model_scores = select_rule(select_rows(performance, validation=validation), inputs.settings.rule)
        for index, row in enumerate(model_scores[::-1].itertuples()):
            decisions = select_rows(
                inputs.tables["decisions"], model=row.model, rule=row.rule, validation=validation
            )
            scores = decisions["probability"].fillna(decisions["decision"].map(DECISION_SCORES))
            counts = pd.crosstab(scores, decisions["naturalized"])[::-1].cumsum()
            x, y = (np.r_[0, counts[outcome] / counts[outcome].iloc[-1]] for outcome in (False, True))
            style = {"marker": MARKERS[index], "linestyle": ":"} if row.rule == "fixed" else {}
            label = f"{MODELS[row.model].label}, AUC {row.auc:.2f}"
            axes.plot(x, y, color=PALETTE[index], markersize=4, markevery=slice(1, -1), label=label, **style)
        axes.plot([0, 1], [0, 1], color="0.8", linewidth=1, zorder=0)
        axes.set(
            title=VALIDATION_LABELS[validation],
            xlabel="Non-naturalizers flagged",
            ylabel="Naturalizers flagged",
        )
        axes.legend(loc="lower right")
        set_percent_format(axes.xaxis, axes.yaxis)
    return figure


def plot_calibration(inputs: FigureInputs) -> Figure:
    """The forest's reliability diagram, and the histogram of its cross-validated probabilities."""
    figure = create_figure(8.8, 4)
    curve_axes, histogram_axes = figure.subplots(1, 2)
    forest_decisions = select_rows(inputs.tables["decisions"], model=FOREST.name, rule=inputs.settings.rule)
    for validation in ("cv", "external"):
        decisions = select_rows(forest_decisions, validation=validation)
        if len(decisions) < MIN_CALIBRATION_SPECIES:
            continue
        bin_count = int(np.clip(len(decisions) // SPECIES_PER_BIN, 2, 10))
        bins = decisions.groupby(pd.qcut(decisions["probability"], bin_count, duplicates="drop").cat.codes)
        x = bins["probability"].mean()
        shares = pd.DataFrame(map(estimate_proportion, bins["naturalized"].sum(), bins.size(), strict=True))
        colour, marker = VALIDATION_STYLES[validation]
        curve_axes.vlines(x, shares["lower"], shares["upper"], color=colour)
        curve_axes.plot(x, shares["value"], marker, color=colour, label=VALIDATION_LABELS[validation])
    curve_axes.plot([0, 1], [0, 1], color="0.8", linewidth=1, zorder=0)
    curve_axes.set(xlabel="Forest's probability", ylabel="Species that naturalized", title="Calibration")
    curve_axes.legend(loc="upper left")
    set_percent_format(curve_axes.yaxis)

    held_out = select_rows(forest_decisions, validation="cv")
    histogram_axes.hist(
        [held_out["probability"][held_out["naturalized"] == outcome] for outcome in (False, True)],
        np.linspace(0, 1, 21),
        color=[SKY, VERMILLION],
        label=["Not naturalized", "Naturalized"],
    )
    histogram_axes.yaxis.get_major_locator().set_params(integer=True)
    histogram_axes.set(xlabel="Forest's probability", ylabel="Species", title="Cross-validated probabilities")
    histogram_axes.legend()
    return figure
