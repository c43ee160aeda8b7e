"""Figures of the skill of the survival and similarity models, and of the response to thinning."""

import numpy as np
from matplotlib.figure import Figure

from woodcast.neighborhood.models.registry import MORTALITY_METHOD_LABELS
from woodcast.neighborhood.plotting.axes import draw_interval, set_category_rows
from woodcast.neighborhood.plotting.data import TableData
from woodcast.plotting.layout import create_figure
from woodcast.plotting.style import BLUE, GREY, MARKERS, PALETTE

_STRUCTURE_LABELS = {
    "none": "No neighbors",
    "conspecific": "Own species apart",
    "species": "Each species apart",
    "similarity": "Similarity",
}
_MAX_R2_DIFFERENCE = 0.4
_MAX_PLOT_ROWS = 30
_QUANTITY_LABELS = {"growth": "Change in diameter growth (%)", "mortality": "Change in annual mortality (%)"}


def plot_survival_skill(data: TableData) -> Figure:
    scores, calibration = data.tables["survival_performance"], data.tables["survival_calibration"]
    species = list(scores["species"].unique())
    figure = create_figure(8, max(3.8, 1.2 + 0.3 * len(species)))
    auc_panel, calibration_panel = figure.subplots(1, 2)
    rows = set_category_rows(auc_panel, species)
    for index, (method, label) in enumerate(MORTALITY_METHOD_LABELS.items()):
        style = {
            "marker": MARKERS[index],
            "color": PALETTE[index],
            "linestyle": "",
            "markersize": 5,
            "alpha": 0.85,
        }
        own_scores, classes = (table[table["method"] == method] for table in (scores, calibration))
        auc_panel.plot(
            own_scores["auc"], own_scores["species"].map(rows) + 0.25 * (index - 1), label=label, **style
        )
        calibration_panel.plot(100 * classes["predicted_share"], 100 * classes["observed_share"], **style)
    auc_panel.axvline(0.5, color=GREY, linewidth=0.7)
    auc_panel.set_xlabel("AUC")
    auc_panel.locator_params(axis="x", nbins=4)
    limit = max(calibration_panel.get_xlim()[1], calibration_panel.get_ylim()[1])
    calibration_panel.axline((0, 0), slope=1, color=GREY, linewidth=0.7)
    calibration_panel.set(
        xlim=(0, limit), ylim=(0, limit), aspect="equal", anchor="N",
        xlabel="Predicted deaths in an interval (%)", ylabel="Observed deaths (%)",
    )  # fmt: skip
    figure.legend(loc="outside upper left", ncols=3)
    return figure


def plot_similarity_skill(data: TableData) -> Figure:
    table = data.tables["similarity_performance"]
    scores = table.pivot(index=["species", "split"], columns="structure", values="test_r2")
    species = list(table["species"].unique())
    figure = create_figure(7, 1.4 + 0.45 * len(species))
    panel = figure.subplots()
    rows = scores.index.get_level_values("species").map(set_category_rows(panel, species)).to_numpy(float)
    for index, (structure, label) in enumerate(_STRUCTURE_LABELS.items()):
        x, y = (scores[structure] - scores["equivalent"]).to_numpy(), rows + 0.2 * (index - 1.5)
        is_clipped, color = x < -_MAX_R2_DIFFERENCE, PALETTE[index]
        panel.plot(
            x[~is_clipped], y[~is_clipped], MARKERS[index], color=color, markersize=4, alpha=0.8, label=label
        )
        clipped_x = x[is_clipped].clip(min=-_MAX_R2_DIFFERENCE)
        panel.plot(clipped_x, y[is_clipped], "<", color=color, markersize=5, markerfacecolor="none")
    panel.axvline(0, color=GREY, linewidth=0.7)
    panel.set_xlabel("Test R², less that with all neighbors alike")
    figure.legend(loc="outside upper left", ncols=4)
    return figure


def plot_thinning_effects(data: TableData) -> Figure:
    table = data.tables["thinning_response"]
    if table.empty:
        figure = create_figure(6, 1)
        figure.text(0.5, 0.5, "No remaining tree has a prediction.", ha="center")
        return figure
    if not 1 < table["group"][table["level"] == "plot"].nunique() <= _MAX_PLOT_ROWS:
        table = table[table["level"] != "plot"]
    table = table.sort_values(
        "level", key=lambda levels: levels.map(["all", "species", "plot"].index), kind="stable"
    )
    labels = (
        table["group"]
        .mask(table["level"] == "all", "All trees")
        .mask(table["level"] == "plot", "Plot " + table["group"])
    )
    quantities = [name for name in _QUANTITY_LABELS if name in table["quantity"].to_numpy()]
    figure = create_figure(2 + 3 * len(quantities), 1.2 + 0.26 * labels.nunique())
    for panel, quantity in zip(
        figure.subplots(1, len(quantities), sharey=True, squeeze=False)[0], quantities, strict=True
    ):
        rows = set_category_rows(panel, list(labels.unique()))
        panel.axvline(0, color="black", linewidth=0.7)
        for effect in table[table["quantity"] == quantity].itertuples():
            values = 100 * np.array([effect.change, effect.change_lower, effect.change_upper])
            draw_interval(
                panel, rows[labels[effect.Index]], values, (-100, 200), {"marker": "o", "color": BLUE}
            )
        panel.set_xlabel(_QUANTITY_LABELS[quantity])
    return figure
