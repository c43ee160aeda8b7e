"""The figures of the block tests' effect sizes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from woodcast.neighborhood.evaluation.significance import SIGNIFICANCE_LEVEL
from woodcast.neighborhood.plotting.axes import draw_interval, set_category_rows
from woodcast.neighborhood.plotting.data import TableData
from woodcast.plotting.layout import create_figure
from woodcast.plotting.style import BLUE, GREY

_CROWDING_TITLE = "Crowded against\nsparse neighborhood"
_YES_ALONE = "yes alone"
_ANSWER_STYLES: dict[str, dict[str, Any]] = {
    "yes": {"label": "Effect shown", "marker": "o", "color": BLUE},
    _YES_ALONE: {
        "label": "Shown alone; could be chance among the species",
        "marker": "D",
        "color": BLUE,
        "markerfacecolor": "white",
    },
    "not shown": {"label": "Not shown", "marker": "o", "color": GREY, "markerfacecolor": "white"},
    "no": {"label": "Shown to be small", "marker": "s", "color": "black"},
}


def _draw_effects(
    panel: Axes, effects: pd.DataFrame, rows: dict[str, int], limits: tuple[float, float]
) -> None:
    panel.axvline(0, color="black", linewidth=0.7)
    for effect in effects.itertuples():
        if pd.isna(effect.change):
            label = "not tested " if effect.answer == "not tested" else "too few such neighbors "
            panel.text(0, rows[effect.species], label, ha="right", va="center", color=GREY)
        else:
            values = 100 * np.array([effect.change, effect.lower, effect.upper])
            draw_interval(panel, rows[effect.species], values, limits, _ANSWER_STYLES[effect.answer])
    panel.set_xlim(1.03 * limits[0], max(panel.get_xlim()[1], -limits[0] / 4))


def _plot_changes(
    tests: pd.DataFrame,
    effects: pd.DataFrame,
    panels: list[tuple[str, str, str, tuple[float, float]]],
    x_label: str,
) -> Figure:
    """Each of `panels` is a question, a contrast, a title and the axis' limits in percent."""
    is_alone = (tests["answer"] == "yes") & (tests["q_value"] > SIGNIFICANCE_LEVEL)
    tests, species = (
        tests.assign(answer=tests["answer"].mask(is_alone, _YES_ALONE)),
        list(tests["species"].unique()),
    )
    figure = create_figure(8, 1.9 + 0.28 * len(species))
    for panel, (question, contrast, title, limits) in zip(
        figure.subplots(1, 2, sharey=True), panels, strict=True
    ):
        table = tests[tests["question"] == question].merge(
            effects[effects["contrast"] == contrast], "left", "species"
        )
        _draw_effects(panel, table, set_category_rows(panel, species), limits)
        panel.set(title=title, xlabel=x_label)
    handles = [Line2D([], [], **style) for style in _ANSWER_STYLES.values()]
    figure.legend(handles=handles, loc="outside lower center", ncols=2)
    return figure


def plot_effect_sizes(data: TableData) -> Figure:
    effects = data.tables["effect_sizes"]
    effects = effects.assign(change=-effects["growth_lost"], lower=-effects["upper"], upper=-effects["lower"])
    title = "Many against few neighbors\nof the tree's own species"
    panels = [
        ("neighbors_matter", "sparse_to_crowded", _CROWDING_TITLE, (-100.0, 150.0)),
        ("conspecific_effect", "few_to_many_conspecifics", title, (-100.0, 150.0)),
    ]
    return _plot_changes(data.tables["neighbor_tests"], effects, panels, "Change in diameter growth (%)")


def plot_survival_effects(data: TableData) -> Figure:
    effects = data.tables["survival_effects"].rename(columns={"mortality_change": "change"})
    panels = [
        ("neighbors_affect_survival", "sparse_to_crowded", _CROWDING_TITLE, (-100.0, 500.0)),
        (
            "conspecific_survival_effect",
            "one_conspecific",
            "One more neighbor\nof the tree's own species",
            (-40.0, 60.0),
        ),
    ]
    return _plot_changes(data.tables["survival_tests"], effects, panels, "Change in annual mortality (%)")
