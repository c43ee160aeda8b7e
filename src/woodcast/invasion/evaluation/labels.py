"""Display labels and text fragments, which the tables, figures, report and screening page share."""

import math

from woodcast.invasion.evaluation.lookup import Row
from woodcast.invasion.models.decisions import ACCEPT, REJECT, Thresholds
from woodcast.invasion.models.registry import MODELS
from woodcast.reporting.findings import Answer

RATE_LABELS = {
    "classification_rate": "Classification rate",
    "biological_error": "Biological error",
    "horticultural_error": "Horticultural error",
    "missed_naturalizers": "Missed naturalizers",
    "accepted_naturalizers": "Naturalizers among accepted",
}
VALIDATION_LABELS = {"training": "Training species", "cv": "Cross-validated", "external": "External"}


def format_model_label(model_name: str, rule: str) -> str:
    label = MODELS[model_name].label
    return label if rule == "fixed" else f"{label}, {rule} rule"


def format_percent(fraction: float, digits: int = 0) -> str:
    return "–" if math.isnan(fraction) else f"{fraction:.{digits}%}"


def format_interval(scores: Row, name: str) -> str:
    return f"{100 * scores[f'{name}_low']:.0f}–{format_percent(scores[f'{name}_high'])}"


def format_rate(scores: Row, name: str) -> str:
    """Return a share with its 95% interval, such as "4% (1–9%)"."""
    return f"{format_percent(scores[name])} ({format_interval(scores, name)})"


def describe_performance(scores: Row) -> str:
    """Describe a row of the performance table, as the predicate of a sentence about its model."""
    if not scores["classification_rate"]:
        return f"decided none of {scores['n']:,} species"
    text = (
        f"decided {format_percent(scores['classification_rate'])} of {scores['n']:,} species "
        f"(95% interval {format_interval(scores, 'classification_rate')}). "
    )
    if not scores["accepted"]:
        text += "It accepted none."
    else:
        share = format_rate(scores, "accepted_naturalizers")
        text += f"Of the {scores['accepted']:,} that it accepted, {share} naturalized"
        if scores["naturalizers"]:
            text += f"; they were {format_rate(scores, 'missed_naturalizers')} of all naturalizers"
        text += "."
    if not scores["rejected"]:
        return f"{text} It rejected none"
    share = format_rate(scores, "horticultural_error")
    return f"{text} Of those decided, {share} were rejected but did not naturalize"


def describe_decision_outcome(row: Row) -> str:
    """Describe a cross-validated row of the table decision_outcomes."""
    participle = {ACCEPT: "accepted", REJECT: "rejected"}.get(row["decision"], "left for further analysis")
    if not row["n"]:
        return f"No held-out species was {participle}, so that decision is untested."
    return (
        f"Of {row['n']:,} held-out species that were {participle}, {row['naturalizers']:,} naturalized: "
        f"{row['naturalized_share']:.0%} (95% interval {format_interval(row, 'naturalized_share')})."
    )


def describe_limit_answer(answer: Answer) -> str:
    return {
        "yes": "The intervals are within all of the study's error limits.",
        "no": "That is outside the study's error limits.",
        "not shown": "The intervals do not show that all of the study's error limits hold.",
        "not tested": "",
    }[answer]


def describe_rule(rule: str, thresholds: Thresholds) -> str:
    accept_below, reject_from = thresholds
    accepts = f"accepts below a probability of {accept_below:g}" if accept_below > 0 else "accepts nothing"
    rejects = f"rejects from {reject_from:g}" if reject_from <= 1 else "rejects nothing"
    return f"The {rule} rule {accepts} and {rejects}; other plants need further analysis."


def format_data_caveat(simulated: bool, stand_in_note: str) -> str:
    """Return the warning for a page or key, which may be distributed without the report."""
    if simulated:
        return "Simulated data. This shows how screening works; it says nothing about real plants."
    return f"Stand-in data. {stand_in_note}" if stand_in_note else ""
