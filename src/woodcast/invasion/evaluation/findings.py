"""A study's findings, from its result tables. Ranges in brackets are 95% intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from woodcast.invasion.config import DecisionSettings, ErrorLimits
from woodcast.invasion.evaluation.decision_rules import get_final_thresholds
from woodcast.invasion.evaluation.labels import (
    describe_decision_outcome,
    describe_limit_answer,
    describe_performance,
    describe_rule,
    format_interval,
    format_percent,
    format_rate,
)
from woodcast.invasion.evaluation.lookup import Row, Tables, get_row, select_rows
from woodcast.invasion.evaluation.metrics import assess_limits
from woodcast.invasion.models.decisions import ACCEPT, DECISIONS, REJECT
from woodcast.invasion.models.registry import FOREST, FOREST_WITHOUT_HISTORY, MODELS
from woodcast.invasion.preprocessing.traits import format_trait_label
from woodcast.reporting.findings import Answer, Finding

SIGNIFICANCE_LEVEL = 0.05
USEFUL_CLASSIFICATION_RATE = 0.25
_DECISION_QUESTIONS = {ACCEPT: "accept_outcome", REJECT: "reject_outcome"}
# Each rate, as the subject of a sentence.
_RATE_PHRASES = {
    "classification_rate": "the share of species decided",
    "accepted_naturalizers": "the share of accepted plants that naturalized",
    "missed_naturalizers": "the share of naturalizers accepted",
    "biological_error": "the share of decisions that accepted a naturalizer",
    "horticultural_error": "the share of decisions that rejected a harmless plant",
}


def list_findings(tables: Tables, settings: DecisionSettings) -> Iterator[Finding]:
    """Yield the findings in the order of the report."""
    performance, rule, limits = tables["performance"], settings.rule, settings.limits
    held_out = get_row(performance, model=FOREST.name, rule=rule, validation="cv")
    yield _assess_held_out_limits(held_out, limits)
    for row in select_rows(tables["decision_outcomes"], validation="cv").to_dict("records"):
        question = _DECISION_QUESTIONS.get(row["decision"], "further_analysis_outcome")
        yield _create_finding(question, describe_decision_outcome(row), row, "naturalized_share")
    yield _assess_ranking(held_out)
    yield _list_important_predictors(tables["importance"])
    tuned = get_row(performance, model=FOREST.name, rule="tuned", validation="cv")
    if tuned["classification_rate"] < USEFUL_CLASSIFICATION_RATE:
        yield _estimate_species_needed(tables["sample_size"], tuned)

    thresholds = get_final_thresholds(tables["thresholds"], FOREST.name, rule)
    yield Finding(question="decision_rule", sentence=describe_rule(rule, thresholds))
    other_rule = "published" if rule == "tuned" else "tuned"
    other_scores = get_row(performance, model=FOREST.name, rule=other_rule, validation="cv")
    lead = f"On held-out species, the {other_rule} rule, which is not used for screening,"
    yield _assess_performance("other_rule_within_limits", lead, other_scores, limits)
    if external := get_row(performance, model=FOREST.name, rule=rule, validation="external"):
        yield _assess_performance(
            "external_within_limits", "On the external species, the forest", external, limits
        )
    if reduced := get_row(tables["history"], model=FOREST_WITHOUT_HISTORY.name, rule=rule, validation="cv"):
        sentence = (
            "Without any record of invasion elsewhere, as for a plant new to trade, the forest ranks a "
            f"naturalizer above a harmless plant in {_format_pair_share(reduced)}, against "
            f"{_format_pair_share(held_out)} with it. It decides "
            f"{format_percent(reduced['classification_rate'])} of held-out species, against "
            f"{format_percent(held_out['classification_rate'])}."
        )
        yield _create_finding("auc_without_history", sentence, reduced, "auc")
    yield _assess_model_differences(select_rows(tables["model_tests"], validation="cv"))

    key = get_row(tables["key_agreement"], validation="cv")
    if key["classification_rate"]:
        lead = (
            f"The one-page key gives the forest's decision for {format_percent(key['agreement'])} of "
            f"held-out species, and the opposite one for {format_percent(key['opposite'])}. It"
        )
        yield _assess_performance("printable_key_within_limits", lead, key, limits)
    if len(screened := tables["screening"]["decision"]):
        counts = ", ".join(f"{decision} {(screened == decision).sum():,}" for decision in DECISIONS)
        sentence = f"Plants screened: {len(screened):,} ({counts}). screening.csv ranks them by risk."
        yield Finding(question="plants_screened", estimate=len(screened), sentence=sentence)


def _create_finding(
    question: str, sentence: str, scores: Row, name: str, answer: Answer = "not tested"
) -> Finding:
    """The estimate and interval are the columns of `scores` for `name`."""
    values = (scores[name + suffix] for suffix in ("", "_low", "_high"))
    estimate, lower, upper = (None if np.isnan(value) else value for value in values)
    return Finding(
        question=question, answer=answer, estimate=estimate, lower=lower, upper=upper, sentence=sentence
    )


def _assess_held_out_limits(scores: Row, limits: ErrorLimits) -> Finding:
    """Name the error that is least certain to be within its limit."""
    answer = assess_limits(scores, limits)
    if answer == "not tested":
        sentence = (
            f"The model (a random forest) accepted or rejected none of the {scores['n']:,} species when each "
            "was held out from fitting, so no error could be measured."
        )
    else:
        bound = "low" if answer == "no" else "high"
        name, limit = max(limits, key=lambda item: np.nan_to_num(scores[f"{item[0]}_{bound}"]) / item[1])
        verdict = {
            "yes": "Every error's 95% interval is within its limit. The closest is",
            "no": "An error's 95% interval is above its limit:",
            "not shown": "An error's 95% interval includes its limit:",
        }[answer]
        sentence = (
            "The model (a random forest) accepted or rejected "
            f"{format_percent(scores['classification_rate'])} of {scores['n']:,} species held out from "
            f"fitting. {verdict} {_RATE_PHRASES[name]}, {format_rate(scores, name)}, against a limit of "
            f"{100 * limit:g}%."
        )
    return _create_finding("within_limits", sentence, scores, "classification_rate", answer)


def _assess_performance(question: str, subject: str, scores: Row, limits: ErrorLimits) -> Finding:
    answer = assess_limits(scores, limits)
    sentence = f"{subject} {describe_performance(scores)}. {describe_limit_answer(answer)}".strip()
    return _create_finding(question, sentence, scores, "classification_rate", answer)


def _format_pair_share(scores: Row) -> str:
    interval = "" if np.isnan(scores["auc_low"]) else f" (95% interval {format_interval(scores, 'auc')})"
    return f"{format_percent(scores['auc'])} of pairs{interval}"


def _assess_ranking(scores: Row) -> Finding:
    sentence = (
        "Given one held-out species that naturalized and one that did not, the model ranks the first as "
        f"riskier in {_format_pair_share(scores)}. Guessing gives 50%."
    )
    answer: Answer = "yes" if scores["auc_low"] > 0.5 else "not shown"
    return _create_finding("forest_auc", sentence, scores, "auc", answer)


def _list_important_predictors(importance: pd.DataFrame) -> Finding:
    important = importance[importance["important"]].sort_values("permutation", ascending=False)
    labels = "; ".join(map(format_trait_label, important["predictor"][:5]))
    sentence = (
        f"Of {len(importance)} predictors, {len(important)} improved predictions for unseen species by more "
        f"than chance would. The model relies most on: {labels}."
        if labels
        else "No single predictor is shown to improve predictions for unseen species by more than chance "
        "would, so none is given as a reason for a decision."
    )
    return Finding(
        question="important_predictors",
        answer="yes" if labels else "not shown",
        p_value=importance["p_value"].min(),
        sentence=sentence,
    )


def _estimate_species_needed(sample_sizes: pd.DataFrame, tuned: Row) -> Finding:
    goal = f"decide {format_percent(USEFUL_CLASSIFICATION_RATE)} of species within the error limits"
    counts = sample_sizes["n"][sample_sizes["classification_rate"] >= USEFUL_CLASSIFICATION_RATE]
    count = min(counts[counts > tuned["n"]], default=None)
    if count is None:
        sentence = (
            f"At the forest's present accuracy, not even {max(sample_sizes['n'], default=tuned['n']):,} "
            f"species would be enough to {goal}. That needs better predictors."
        )
    else:
        sentence = (
            f"At the forest's present accuracy, it would take roughly {count:,} species, "
            f"{count - tuned['n']:,} more than now, to {goal}. That accuracy is itself uncertain, and "
            "usually improves with more species."
        )
    return Finding(question="species_needed", estimate=count, sentence=sentence)


def _assess_model_differences(tests: pd.DataFrame) -> Finding:
    """The p-values of the three rates have a Bonferroni correction."""
    overall_tests, clauses = select_rows(tests, model="all"), []
    p_values = (len(overall_tests) * overall_tests["p_value"]).clip(upper=1)
    for rate, p_value in zip(overall_tests["rate"], p_values, strict=True):
        if p_value <= SIGNIFICANCE_LEVEL:
            by_model = select_rows(tests, rate=rate).set_index("model")["excess"].dropna()
            highest, lowest = (MODELS[name].label for name in (by_model.idxmax(), by_model.idxmin()))
            clauses.append(f"{_RATE_PHRASES[rate]} (highest: {highest}; lowest: {lowest}; p = {p_value:.2g})")
    lead = (
        "On held-out species, with the published thresholds for both the forest and the single tree (CART),"
    )
    sentence = (
        f"{lead} the models differ in {', and in '.join(clauses)}."
        if clauses
        else f"{lead} the models are not shown to differ in the share decided or in their errors."
    )
    answer: Answer = "yes" if clauses else "not shown"
    return Finding(question="models_differ", answer=answer, p_value=p_values.min(), sentence=sentence)
