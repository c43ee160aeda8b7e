"""From saved predictions to thresholds and decisions. Nothing here fits a model."""

import numpy as np
import pandas as pd

from woodcast.invasion.config import DecisionSettings
from woodcast.invasion.evaluation.tuning import NEVER_REJECT, RiskCurve
from woodcast.invasion.models.decisions import (
    FIXED_THRESHOLDS,
    FURTHER_ANALYSIS,
    Thresholds,
    apply_thresholds,
)
from woodcast.invasion.models.interface import FINAL_FOLD, PROBABILITY_COLUMNS, SMOOTHED_PREFIX
from woodcast.invasion.models.registry import MODELS, DecisionRule, list_with_surrogates
from woodcast.validation.names import match_names

CASE_COLUMNS = ["model", "rule", "validation"]
VALIDATIONS = ("training", "cv", "external")


def fit_risk_curve(predictions: pd.DataFrame, min_answered: float) -> RiskCurve | None:
    """Fit one model and fold's out-of-bag species that have enough answers, or return None if none has."""
    rows = predictions[predictions["is_out_of_bag"] & (predictions["answered_share"] >= min_answered)]
    columns = f"{SMOOTHED_PREFIX}probability", "naturalized", "group"
    return RiskCurve.fit(*(rows[name].to_numpy(float) for name in columns)) if len(rows) else None


def _select_thresholds(
    rule: DecisionRule, predictions: pd.DataFrame, settings: DecisionSettings
) -> Thresholds:
    match rule:
        case "fixed":
            return FIXED_THRESHOLDS
        case "published":
            return Thresholds(settings.accept_below, settings.reject_from)
        case "tuned":
            if curve := fit_risk_curve(predictions, settings.min_answered):
                return curve.tune_thresholds(settings.limits, settings.confidence)
            return Thresholds(0, NEVER_REJECT)


def compute_thresholds(predictions: pd.DataFrame, settings: DecisionSettings) -> pd.DataFrame:
    """Return a row per model, rule and fold. A fold is tuned on its own training species, out of bag."""
    rows = []
    for (name, fold), fold_predictions in predictions.groupby(["model", "fold"]):
        if not MODELS[name].surrogate_of:
            by_rule = {
                rule: _select_thresholds(rule, fold_predictions, settings) for rule in MODELS[name].rules
            }
            rows += [
                (spec.name, rule, fold, *thresholds)
                for spec in list_with_surrogates(name)
                for rule, thresholds in by_rule.items()
            ]
    return pd.DataFrame(rows, columns=["model", "rule", "fold", *Thresholds._fields])


def apply_rules(predictions: pd.DataFrame, thresholds: pd.DataFrame, min_answered: float) -> pd.DataFrame:
    """Return a row per prediction and rule, with that rule's probabilities and decision.

    Only the tuned rule uses the smoothed probabilities, and applies `min_answered`.
    """
    rows = predictions.merge(thresholds, on=["model", "fold"])
    for name in PROBABILITY_COLUMNS:
        rows[name] = rows[name].mask(rows["rule"] == "tuned", rows.pop(SMOOTHED_PREFIX + name))
    decisions = apply_thresholds(
        rows["min_probability"], rows["max_probability"], rows["accept_below"], rows["reject_from"]
    )
    has_too_few_answers = (rows["rule"] == "tuned") & (rows["answered_share"] < min_answered)
    return rows.assign(decision=np.where(has_too_few_answers, FURTHER_ANALYSIS, decisions))


def compute_decisions(
    predictions: pd.DataFrame,
    external_predictions: pd.DataFrame,
    thresholds: pd.DataFrame,
    min_answered: float,
) -> pd.DataFrame:
    """Return every model's decision on every training, cross-validated and external species.

    An external species that is also a training species keeps its external outcome, but takes its
    predictions from the fold that held it out.
    """
    internal = predictions[~predictions["is_out_of_bag"]]
    internal = internal.assign(validation=np.where(internal["fold"] == FINAL_FOLD, "training", "cv"))
    training_names = match_names(external_predictions["species"], internal["species"].unique())
    held_out = internal[internal["validation"] == "cv"].drop(columns="naturalized")
    overlapping = (
        external_predictions[["model", "naturalized"]].assign(species=training_names).merge(held_out)
    )
    external = pd.concat([external_predictions[training_names.isna()].assign(fold=FINAL_FOLD), overlapping])
    rows = apply_rules(
        pd.concat([internal, external.assign(validation="external")]), thresholds, min_answered
    )

    ranks = {name: rank for rank, name in enumerate([*MODELS, *VALIDATIONS])}
    rows = rows.sort_values(["model", "validation"], key=lambda names: names.map(ranks), kind="stable")
    columns = [*CASE_COLUMNS, "fold", "species", "naturalized", "probability", "decision"]
    return rows[columns].astype({"naturalized": bool}).reset_index(drop=True)


def select_rule(table: pd.DataFrame, rule: str) -> pd.DataFrame:
    """Return the rows of this rule, and those of the models that have only one rule."""
    single_rule_models = [name for name, spec in MODELS.items() if len(spec.rules) == 1]
    return table[(table["rule"] == rule) | table["model"].isin(single_rule_models)]


def get_final_thresholds(thresholds: pd.DataFrame, model_name: str, rule: str) -> Thresholds:
    """Return the thresholds of the model that was fitted to all training species."""
    row = select_rule(thresholds, rule).set_index(["model", "fold"]).loc[model_name, FINAL_FOLD]
    return Thresholds(float(row["accept_below"]), float(row["reject_from"]))
