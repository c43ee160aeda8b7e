"""Figures of the models' scores and predictive accuracy."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from woodcast.curves.evaluation.labels import GRADED_METRICS, STACK, TRAIT_SET_LABELS, format_model_name
from woodcast.curves.evaluation.queries import (
    Tables,
    list_forms,
    list_ranked_models,
    select_model_rows,
)
from woodcast.curves.plotting.elements import (
    METRIC_LABELS,
    StudyPlotData,
    Style,
    add_legend,
    create_placeholder,
    set_log_height_scale,
)
from woodcast.plotting.layout import create_figure, create_panels, set_log_scale, wrap_label
from woodcast.plotting.style import BLUE, GREY, ORANGE

TRAIT_SET_STYLES: dict[str, Style] = {
    "none": {"color": GREY, "marker": "s"},
    "all": {"color": ORANGE, "marker": "^"},
    "specific": {"color": BLUE, "marker": "o"},
}
_NAIVE_STYLE: Style = {"markerfacecolor": "white"}
_FAILED_STYLE: Style = {"marker": "x"}


def plot_performance(data: StudyPlotData) -> Figure:
    table = data.tables["performance"]
    forms, trait_sets = list_forms(table), list(table["trait_set"].unique())
    figure = create_figure(9, 1.6 + len(forms) * (0.12 + 0.12 * len(trait_sets)))
    panels = figure.subplots(1, 3, sharey=True)
    for panel, metric in zip(panels, GRADED_METRICS, strict=True):
        for (form, trait_set), rows in table.groupby(["form", "trait_set"]):
            style = TRAIT_SET_STYLES[trait_set]
            y = forms.index(form) + 0.26 * (trait_sets.index(trait_set) - (len(trait_sets) - 1) / 2)
            panel.plot(rows[metric], [y] * len(rows), color=style["color"], linewidth=0.6)
            for row in rows.to_dict("records"):
                fill_style = _NAIVE_STYLE if row["validation"] == "naive" else {}
                panel.plot(
                    row[metric],
                    y,
                    markersize=5,
                    **style | (fill_style if row["converged"] else _FAILED_STYLE),
                )
        for index in range(0, len(forms), 2):
            panel.axhspan(index - 0.5, index + 0.5, color="0.95", zorder=0)
        panel.set_xlabel(METRIC_LABELS[metric])
    r2_panel, rmsd_panel, md_panel = panels
    r2_panel.set(xlim=(-0.02, 1), ylim=(len(forms) - 0.5, -0.5), yticks=range(len(forms)), yticklabels=forms)
    if table["rmsd"].max() > 20 * table["rmsd"].min():
        set_log_scale(rmsd_panel, "x")
    else:
        rmsd_panel.set_xlim(left=0)
    md_panel.axvline(0, color="black", linewidth=0.6)
    neutral_style: Style = {"color": "black", "marker": "o"}
    styles = {TRAIT_SET_LABELS[name]: TRAIT_SET_STYLES[name] for name in trait_sets}
    styles["naive (open)"] = neutral_style | _NAIVE_STYLE
    if (table["validation"] != "naive").any():
        styles["held out (filled)"] = neutral_style
    if not table["converged"].all():
        styles["did not converge"] = neutral_style | _FAILED_STYLE
    add_legend(figure, styles, 6)
    return figure


def plot_ranking(data: StudyPlotData) -> Figure:
    table = data.tables["ranking"]
    if table.empty:
        return create_placeholder("No model has a full set of converged held-out fits, so none is ranked.")
    figure = create_figure(7, 1.1 + 0.22 * len(table))
    axes = figure.subplots()
    for y, row in enumerate(table.itertuples()):
        style = TRAIT_SET_STYLES[row.trait_set]
        axes.errorbar(row.behind_best, y, xerr=2 * row.behind_best_se, markersize=5, linewidth=1, **style)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_yticks(
        range(len(table)), [format_model_name(model) for model in list_ranked_models(data.tables)]
    )
    axes.set(ylim=(len(table) - 0.4, -0.6), xlabel="Held-out CRPS behind the best (log height), ± 2 SE")
    probability_axis = axes.secondary_yaxis("right")
    probability_axis.set_yticks(range(len(table)), [f"{p_best:.0%}" for p_best in table["p_best"]])
    probability_axis.set_ylabel("Ranks first in resamples")
    return figure


def _draw_predictions(axes: Axes, cells: pd.DataFrame, title: str) -> None:
    marker_sizes = 8 + 40 * cells["n"] / cells["n"].max()
    axes.scatter(cells["predicted"], cells["observed"], s=marker_sizes, alpha=0.55, linewidths=0)
    axes.axline((1, 1), (10, 10), color="black", linewidth=0.6)
    set_log_height_scale(axes, pd.concat([cells["observed"], cells["predicted"]]), "xy")
    axes.set(
        xlabel="Predicted height (cm)", ylabel="Observed geometric mean (cm)", title=title, aspect="equal"
    )


def plot_observed_predicted(data: StudyPlotData) -> Figure:
    criteria, predictions = data.tables["information_criteria"], data.tables["predictions"]
    if not criteria["converged"].any():
        return create_placeholder()
    model = criteria["form"].iloc[0], criteria["trait_set"].iloc[0]
    groups = {
        f"Fitted: {format_model_name(model)}": select_model_rows(predictions, model).query(
            "validation == 'naive'"
        )
    }
    if len(held_out := select_model_rows(predictions, (STACK, STACK))):
        groups["Species held out: average of models"] = held_out
    figure, panels = create_panels(len(groups), 2, (3.8, 3.5))
    for (title, cells), panel in zip(groups.items(), panels, strict=True):
        _draw_predictions(panel, cells, title)
    return figure


def plot_external_predictions(tables: Tables) -> Figure:
    groups = tables["external_predictions"].groupby("data_set", sort=False)
    if not len(groups):
        return create_placeholder()
    r2 = tables["external_performance"].set_index(["form", "data_set"]).loc[STACK, "r2"]
    figure, panels = create_panels(len(groups), 3, (3.8, 3.5))
    for (name, cells), panel in zip(groups, panels, strict=True):
        _draw_predictions(panel, cells, f"{wrap_label(name, 40)}: r² {r2[name]:.2f}")
    return figure
