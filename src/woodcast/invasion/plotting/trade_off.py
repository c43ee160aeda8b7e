"""The forest's cross-validated rates as a function of each threshold, and of the error limits."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from woodcast.invasion.evaluation.decision_rules import get_final_thresholds
from woodcast.invasion.evaluation.labels import RATE_LABELS
from woodcast.invasion.evaluation.lookup import select_rows
from woodcast.invasion.evaluation.metrics import count_rate_events
from woodcast.invasion.models.decisions import apply_thresholds
from woodcast.invasion.models.registry import FOREST
from woodcast.invasion.plotting.axes import set_percent_format
from woodcast.invasion.plotting.inputs import FigureInputs
from woodcast.plotting.layout import create_figure
from woodcast.plotting.style import BLUE, GREEN, GREY, ORANGE, VERMILLION

_RATE_COLOURS = dict(zip(RATE_LABELS, ("black", VERMILLION, BLUE, ORANGE, GREEN), strict=True))


def plot_trade_off(inputs: FigureInputs) -> Figure:
    decisions = select_rows(inputs.tables["decisions"], model=FOREST.name, rule="tuned", validation="cv")
    accept_below, reject_from = get_final_thresholds(inputs.tables["thresholds"], FOREST.name, "tuned")
    figure = create_figure(10.5, 4.2)
    accept_axes, reject_axes, limit_axes = figure.subplots(1, 3, sharey=True)
    grid = np.linspace(0, 1, 201)
    sweeps = (
        (accept_axes, "Accept below", accept_below, [(x, max(x, reject_from)) for x in grid]),
        (reject_axes, "Reject from", reject_from, [(min(x, accept_below), x) for x in grid]),
    )
    for axes, label, tuned_threshold, threshold_pairs in sweeps:
        _draw_rates(axes, grid, _sweep_thresholds(decisions, threshold_pairs))
        for limit in set(dict(inputs.settings.limits).values()):
            axes.axhline(limit, color=GREY, linestyle="--", linewidth=0.8)
        axes.axvline(min(tuned_threshold, 1), color=GREY, linestyle=":", label="Tuned rule", clip_on=False)
        axes.set(title=f"Moving the {label.split()[0].lower()} threshold", xlabel=f"{label} probability")
    accept_axes.plot([], [], color=GREY, linestyle="--", linewidth=0.8, label="Limits")

    rates = inputs.tables["trade_off"]
    _draw_rates(limit_axes, rates["limit_scale"], rates, marker="o")
    lower, upper = rates["classification_rate_low"], rates["classification_rate_high"]
    limit_axes.fill_between(rates["limit_scale"], lower, upper, color="0.9")
    limit_axes.axvline(1, color=GREY, linestyle=":")
    limit_axes.set(title="Tuning to other limits", xlabel="All limits multiplied by")
    accept_axes.set(ylabel="Cross-validated rate", ylim=(-0.01, 1.01))
    set_percent_format(accept_axes.yaxis)
    figure.legend(*accept_axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _sweep_thresholds(
    decisions: pd.DataFrame, threshold_pairs: Iterable[tuple[float, float]]
) -> pd.DataFrame:
    probability, rows = decisions["probability"].to_numpy(), []
    for thresholds in threshold_pairs:
        counts = count_rate_events(
            apply_thresholds(probability, probability, *thresholds), decisions["naturalized"]
        )
        rows.append({name: count / total if total else np.nan for name, (count, total) in counts.items()})
    return pd.DataFrame(rows)


def _draw_rates(axes: Axes, x: np.ndarray, rates: pd.DataFrame, marker: str = "") -> None:
    for name, label in RATE_LABELS.items():
        axes.plot(x, rates[name], color=_RATE_COLOURS[name], marker=marker, markersize=3, label=label)
