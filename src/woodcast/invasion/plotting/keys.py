"""CART as a diagram, and the printable key as one page."""

import math
import textwrap
from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from woodcast.invasion.evaluation.decision_rules import get_final_thresholds
from woodcast.invasion.evaluation.labels import describe_limit_answer, describe_performance, format_percent
from woodcast.invasion.evaluation.lookup import get_row
from woodcast.invasion.evaluation.metrics import assess_limits
from woodcast.invasion.models.decisions import ACCEPT, FURTHER_ANALYSIS, REJECT
from woodcast.invasion.models.keys.key import Key, ScoredKey
from woodcast.invasion.models.keys.model import MAX_PRINTED_REGIONS, SurrogateModel, TreeModel
from woodcast.invasion.models.registry import CART, PRINTABLE_KEY
from woodcast.invasion.plotting.inputs import FigureInputs
from woodcast.invasion.preprocessing.traits import G_VALUE, RECORD_COUNT
from woodcast.plotting.layout import create_figure
from woodcast.plotting.style import GREEN, GREY, ORANGE, VERMILLION

DECISION_COLOURS = {ACCEPT: GREEN, FURTHER_ANALYSIS: ORANGE, REJECT: VERMILLION}
PAGE_WIDTH, PAGE_HEIGHT = 7.4, 10.0  # inches, within the margins of both A4 and US Letter


def _wrap_question(question: str, width: int, max_lines: int) -> str:
    """Wrap a question, and truncate it in the middle if needed, since its end holds the threshold."""
    head, tail = question, ""
    while len(textwrap.wrap(head + tail, width)) > max_lines:
        head, tail = (head[:-1], tail) if tail else (head[:-32], "…" + head[-30:])
    return textwrap.fill(head + tail, width)


def _compute_node_positions(tree: ScoredKey) -> dict[str, tuple[int, float]]:
    """Return each node's (depth, row). Leaves take consecutive rows, and a step its children's mean."""
    positions: dict[str, tuple[int, float]] = {}

    def visit_node(name: str, depth: int) -> float:
        if step := tree.steps.get(name):
            row = (visit_node(step.if_yes, depth + 1) + visit_node(step.if_no, depth + 1)) / 2
        else:
            row = len(positions.keys() & tree.leaves.keys())
        positions[name] = (depth, row)
        return row

    visit_node(tree.root, 0)
    return positions


def plot_cart(inputs: FigureInputs) -> Figure:
    model = inputs.models.get_model(CART, TreeModel)
    leaf_decisions = model.classify_leaves(
        get_final_thresholds(inputs.tables["thresholds"], CART.name, "published")
    )
    tree, positions = model.tree, _compute_node_positions(model.tree)
    max_depth = max(depth for depth, _ in positions.values())
    figure = create_figure(max(4.5, 2.0 * (max_depth + 1)), 0.8 + 0.66 * len(tree.leaves))
    axes = figure.subplots()
    axes.set(xlim=(-0.5, max_depth + 0.5), ylim=(len(tree.leaves) - 0.5, -0.5))
    axes.set_axis_off()
    axes.set_title("CART, published rule" + ("" if tree.steps else ": no split survived pruning"))
    for name, (x, y) in positions.items():
        if step := tree.steps.get(name):
            text, colour = _wrap_question(step.text, 24, 4), GREY
            for answer, target in (("yes", step.if_yes), ("no", step.if_no)):
                target_y = positions[target][1]
                axes.plot([x, x, x + 1], [y, target_y, target_y], color=GREY, linewidth=1)
                axes.text(x + 0.5, target_y - 0.04, answer, ha="center", va="bottom", fontsize=8, color=GREY)
        else:
            leaf, decision = tree.leaves[name], leaf_decisions[name]
            share = format_percent(leaf.probability)
            text = f"{decision.capitalize()}\n{share} of {leaf.species_count} naturalized"
            colour = DECISION_COLOURS[decision]
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": colour, "linewidth": 1 if step else 2}
        axes.text(x, y, text, ha="center", va="center", fontsize=8, bbox=box)
    return figure


class _PageWriter:
    """Writes text down a page. `x` and `y` are in inches from the top left corner."""

    def __init__(self) -> None:
        self.figure = Figure(figsize=(PAGE_WIDTH, PAGE_HEIGHT))
        self.y = 0.0

    def draw_text(self, x: float, text: str, size: float = 9, **style: Any) -> None:
        self.figure.text(x / PAGE_WIDTH, 1 - self.y / PAGE_HEIGHT, text, va="top", fontsize=size, **style)

    def write_line(self, x: float, text: str, size: float = 9, **style: Any) -> None:
        """Draw text, and advance `y` by its height."""
        self.draw_text(x, text, size, **style)
        self.y += (text.count("\n") + 1) * size * 1.25 / 72

    def write_paragraph(self, text: str, **style: Any) -> None:
        self.write_line(0, textwrap.fill(text, 122), 8, **style)
        self.y += 0.08


def plot_printable_key(inputs: FigureInputs) -> Figure:
    """Numbered couplets, with the key's cross-validated performance and, if needed, the region shares."""
    model = inputs.models.get_model(PRINTABLE_KEY, SurrogateModel).select_rule(inputs.settings.rule)
    key = model.export_key(
        get_final_thresholds(inputs.tables["thresholds"], PRINTABLE_KEY.name, inputs.settings.rule)
    )
    scores = get_row(inputs.tables["key_agreement"], validation="cv")
    page = _PageWriter()
    page.write_line(
        0, textwrap.shorten(f"Screening key: {inputs.study_name}", 56, placeholder="…"), 14, weight="bold"
    )
    page.y += 0.08
    if inputs.caveat:
        page.write_paragraph(inputs.caveat, color=VERMILLION)
    sentences = [
        "This key approximates a random forest. On held-out species, keys made this way gave the forest's "
        f"decision for {format_percent(scores['agreement'])} and the opposite one for "
        f"{format_percent(scores['opposite'])}. Such a key {describe_performance(scores)}.",
        describe_limit_answer(assess_limits(scores, inputs.settings.limits)),
        "The screening page gives the forest's own answer, and knows the study's naturalized species.",
    ]
    page.write_paragraph(" ".join(filter(None, sentences)))
    if any(question.column == RECORD_COUNT for question in key.questions):
        text = "For a plant new to trade, the number of regions where it has naturalized is unknown, not 0. "
        page.write_paragraph(text + "Do not accept such a plant with this key.", weight="bold")
    _write_steps(page, key)
    if any(question.column == G_VALUE for question in key.questions):
        _write_region_shares(page, model.region_shares)
    return page.figure


def _write_steps(page: _PageWriter, key: Key) -> None:
    if key.steps:
        page.write_paragraph(
            "Start at 1. If you do not know an answer, follow both branches: unless they agree, the plant "
            "needs further analysis."
        )
    else:
        text = f"No short list of questions changes the outcome. Every plant gets: {key.root}."
        page.write_paragraph(text, weight="bold")
    page.y += 0.05
    step_numbers = {name: number for number, name in enumerate(key.steps, 1)}
    for name, step in key.steps.items():
        page.draw_text(0, f"{step_numbers[name]}.", weight="bold")
        page.draw_text(0.35, _wrap_question(step.text, 64, 2))
        for answer, target in (("Yes", step.if_yes), ("No", step.if_no)):
            page.draw_text(5.1, answer)
            if target in step_numbers:
                page.write_line(5.7, f"go to {step_numbers[target]}")
            else:
                page.draw_text(5.55, "■", color=DECISION_COLOURS[target])
                page.write_line(5.7, target.upper(), weight="bold")
        page.y += 0.1


def _write_region_shares(page: _PageWriter, region_shares: Mapping[str, float]) -> None:
    page.y += 0.1
    if len(region_shares) > MAX_PRINTED_REGIONS:
        page.write_paragraph(
            "Native-range risk: the mean share of the plant's native regions, from the table regions.csv."
        )
        return
    page.write_paragraph(
        "Native-range risk: the mean of these shares over the plant's native regions. Skip a region that is "
        "not listed."
    )
    first_y, row_count = page.y, math.ceil(len(region_shares) / 4)
    for index, (region, share) in enumerate(region_shares.items()):
        column, row = divmod(index, row_count)
        page.y = first_y + row * 0.135
        label = region if len(region) < 25 else f"{region[:14]}…{region[-9:]}"
        page.draw_text(column * 1.87, f"{share:.2f}  {label}", 7.5)
