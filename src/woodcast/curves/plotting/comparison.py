"""The paper's Figures 3, 4 and 5, across all curve studies of a run."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from woodcast.curves.evaluation.labels import FAILED, GRADED_METRICS, TRAIT_SET_LABELS, format_number
from woodcast.curves.evaluation.queries import Tables, list_forms, select_focal_trait_set
from woodcast.curves.plotting.elements import METRIC_LABELS, add_legend, create_placeholder
from woodcast.plotting.layout import create_figure, create_panels, set_log_scale, wrap_label
from woodcast.plotting.style import GREEN, MARKERS, ORANGE, PALETTE, YELLOW

GRADE_COLORS = {"good": GREEN, "adequate": YELLOW, "poor": ORANGE, "bad": "0.65", FAILED: "white"}


def _draw_grade_grid(axes: Axes, grades: pd.DataFrame, texts: pd.DataFrame) -> None:
    """Draw `texts` on cells colored by `grades`. A missing value leaves its cell blank."""
    colors = [[to_rgb(GRADE_COLORS.get(grade, "white")) for grade in row] for row in grades.to_numpy()]
    axes.pcolormesh(np.array(colors), edgecolors="white", linewidth=1)
    for (y, x), text in np.ndenumerate(texts.fillna("").to_numpy()):
        axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", fontsize=8)
    column_labels = [wrap_label(name, 11) for name in grades.columns]
    axes.set_xticks(np.arange(grades.shape[1]) + 0.5, column_labels, fontsize=8)
    axes.set_yticks(np.arange(len(grades)) + 0.5, grades.index)
    axes.set_ylim(len(grades), 0)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _add_grade_legend(figure: Figure) -> None:
    patch_style = {"marker": "s", "markersize": 10, "markeredgecolor": "0.5"}
    styles = {
        "failed to converge" if grade == FAILED else grade: patch_style | {"color": color}
        for grade, color in GRADE_COLORS.items()
    }
    add_legend(figure, styles, 5)


def plot_grades(tables: Tables) -> Figure:
    table = tables["performance"]
    forms, studies = list_forms(table), table["study"].unique()
    trait_sets = [name for name in ("specific", "all", "none") if name in set(table["trait_set"])]
    validation_labels = np.where(table["validation"] == "naive", "naive", "held out")
    column_labels = list(dict.fromkeys(validation_labels))
    width = max(5.5, len(column_labels) * (1.3 + 0.85 * len(studies)))
    figure = create_figure(width, 0.5 + len(trait_sets) * (0.9 + 0.21 * len(forms)))
    panels = figure.subplots(len(trait_sets), len(column_labels), squeeze=False)
    for (row, column), panel in np.ndenumerate(panels):
        rows = table[(table["trait_set"] == trait_sets[row]) & (validation_labels == column_labels[column])]
        grades = rows.pivot(index="form", columns="study", values="grade").reindex(
            index=forms, columns=studies
        )
        _draw_grade_grid(panel, grades, texts=grades)
        panel.set_title(f"{TRAIT_SET_LABELS[trait_sets[row]].capitalize()}, {column_labels[column]}")
    _add_grade_legend(figure)
    return figure


def plot_held_out_metrics(tables: Tables) -> Figure:
    table = select_focal_trait_set(tables["performance"]).query("validation != 'naive'")
    if table.empty:
        return create_placeholder("No study holds species out.")
    forms, groups = list_forms(table), table.groupby("study", sort=False)
    figure, panels = create_panels(len(groups), 4, (2.7, 0.6 + 0.25 * len(forms)), sharey=True)
    formatters = {"r2": "{:.2f}".format, "rmsd": format_number, "md": lambda value: format_number(value, "+")}
    for (study, rows), panel in zip(groups, panels, strict=True):
        grades, texts, by_form = {}, {}, rows.set_index("form")
        for metric in GRADED_METRICS:
            grades[METRIC_LABELS[metric]] = by_form[f"{metric}_grade"]
            texts[metric] = by_form[metric].map(formatters[metric]).where(by_form["converged"], FAILED)
        _draw_grade_grid(panel, pd.DataFrame(grades).reindex(forms), pd.DataFrame(texts).reindex(forms))
        panel.set_title(f"{wrap_label(study, 30)}\n{TRAIT_SET_LABELS[rows['trait_set'].iloc[0]]}")
    _add_grade_legend(figure)
    return figure


def plot_metric_relations(tables: Tables) -> Figure:
    table = select_focal_trait_set(tables["performance"]).query("converged")
    if table.empty:
        return create_placeholder()
    table = table.assign(md=table["md"].abs().clip(lower=0.01))
    axis_labels = METRIC_LABELS | {"md": "Absolute MD (cm)"}
    styles = {
        study: {"color": color, "marker": marker}
        for study, color, marker in zip(table["study"].unique(), cycle(PALETTE[:7]), cycle(MARKERS))
    }
    groups = table.groupby(np.where(table["validation"] == "naive", "Naive", "Held out"), sort=False)
    figure = create_figure(9.5, 0.6 + 2.8 * len(groups))
    for (title, rows), panels in zip(groups, figure.subplots(len(groups), 3, squeeze=False), strict=True):
        r_squared = np.log(rows[["rmsd", "md"]]).assign(r2=rows["r2"]).corr(min_periods=3) ** 2
        for panel, (x, y) in zip(panels, [("r2", "rmsd"), ("r2", "md"), ("rmsd", "md")], strict=True):
            for study, points in rows.groupby("study", sort=False):
                panel.plot(points[x], points[y], linestyle="none", markersize=5, alpha=0.8, **styles[study])
            panel.set_ylim(rows[y].min() / 1.7, rows[y].max() * 1.7)
            if x == "r2":
                panel.locator_params(axis="x", nbins=4)
            else:
                panel.set_xlim(rows[x].min() / 1.7, rows[x].max() * 1.7)
            set_log_scale(panel, "y" if x == "r2" else "xy")
            suffix = "" if np.isnan(r_squared.loc[x, y]) else f": R² {r_squared.loc[x, y]:.2f}"
            panel.set(xlabel=axis_labels[x], ylabel=axis_labels[y], title=title + suffix)
    add_legend(figure, {wrap_label(study, 30): style for study, style in styles.items()})
    return figure
