"""The tables of `judge_models`. The registry in outputs.py names each `build_*` function."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from woodcast.invasion.config import DecisionSettings, ErrorLimits
from woodcast.invasion.evaluation.decision_rules import (
    CASE_COLUMNS,
    apply_rules,
    compute_thresholds,
    fit_risk_curve,
    select_rule,
)
from woodcast.invasion.evaluation.labels import (
    RATE_LABELS,
    VALIDATION_LABELS,
    format_model_label,
    format_percent,
)
from woodcast.invasion.evaluation.lookup import select_rows
from woodcast.invasion.evaluation.metrics import (
    assess_limits,
    estimate_auc,
    estimate_proportion,
    estimate_rates,
)
from woodcast.invasion.evaluation.significance import compare_models, compare_species_sets
from woodcast.invasion.models.collection import ModelCollection
from woodcast.invasion.models.decisions import ACCEPT, DECISIONS, FURTHER_ANALYSIS, REJECT
from woodcast.invasion.models.interface import FINAL_FOLD
from woodcast.invasion.models.registry import (
    COMPARED_MODEL_NAMES,
    FOREST,
    FOREST_WITHOUT_HISTORY,
    PRINTABLE_KEY,
)
from woodcast.invasion.preprocessing.dataset import REGIONS_COLUMN, SpeciesDataset
from woodcast.invasion.preprocessing.training_species import MAX_SPECIES
from woodcast.random_state import create_rng

LIMIT_SCALES = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
SAMPLE_SCALES = (1, 1.5, 2, 3, 5, 10, 20, 50, 100, 200)


@dataclass(frozen=True)
class EvaluationResults:
    """The argument of each table's function. `decisions` and `scores` include every model."""

    dataset: SpeciesDataset
    models: ModelCollection
    predictions: pd.DataFrame
    decisions: pd.DataFrame
    settings: DecisionSettings
    permutation_count: int
    seed: int

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per model, rule and validation."""
        rows = [
            dict(zip(CASE_COLUMNS, case, strict=True)) | _score_decisions(decisions, self.settings.limits)
            for case, decisions in self.decisions.groupby(CASE_COLUMNS, sort=False)
        ]
        return pd.DataFrame(rows)


def _score_decisions(decisions: pd.DataFrame, limits: ErrorLimits) -> dict[str, object]:
    """Return one row of the performance table. A key's AUC ranks species by its three decisions."""
    outcomes = decisions["naturalized"]
    estimates = estimate_rates(decisions["decision"], outcomes)
    estimates |= estimate_auc(decisions["probability"], outcomes).to_columns("auc")
    return {
        "n": len(decisions),
        **{name: estimates[name] for name in [*RATE_LABELS, "auc"]},
        "within_limits": {"yes": True, "no": False}.get(assess_limits(estimates, limits)),
        "naturalizers": int(outcomes.sum()),
        "accepted": int((decisions["decision"] == ACCEPT).sum()),
        "rejected": int((decisions["decision"] == REJECT).sum()),
        **estimates,
    }


def _select_compared(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["model"].isin(COMPARED_MODEL_NAMES)].reset_index(drop=True)


def build_performance(results: EvaluationResults) -> pd.DataFrame:
    return _select_compared(results.scores)


def build_decisions(results: EvaluationResults) -> pd.DataFrame:
    decisions = _select_compared(results.decisions)
    return decisions.assign(probability=decisions["probability"].mask(decisions["rule"] == "fixed"))


def build_table2(results: EvaluationResults) -> pd.DataFrame:
    """Format the rates and their intervals in the layout of the paper's Table 2."""
    rows = []
    for validation, title in VALIDATION_LABELS.items():
        for scores in select_rows(build_performance(results), validation=validation).to_dict("records"):
            row = {
                "Species": f"{title} ({scores['n']})",
                "Model": format_model_label(scores["model"], scores["rule"]),
            }
            for name, label in RATE_LABELS.items():
                interval = f" ({100 * scores[f'{name}_low']:.0f}–{100 * scores[f'{name}_high']:.0f})"
                row[label] = format_percent(scores[name], 1) + ("" if np.isnan(scores[name]) else interval)
            answer = assess_limits(scores, results.settings.limits)
            rows.append(row | {"AUC": round(scores["auc"], 2), "Within limits": answer})
    return pd.DataFrame(rows)


def build_model_tests(results: EvaluationResults) -> pd.DataFrame:
    """Run the Cochran-Mantel-Haenszel tests under the published rule, which CART and the forest share."""
    rule, rows = "published", []
    for validation, decisions in select_rule(_select_compared(results.decisions), rule).groupby(
        "validation", sort=False
    ):
        # The permutations depend on the order of species, so restore it after the pivot.
        outcomes = decisions.groupby("species", sort=False)["naturalized"].first()
        table = decisions.pivot(index="species", columns="model", values="decision")
        table = table.loc[outcomes.index, decisions["model"].unique()]
        rng = create_rng(results.seed, rule, validation)
        tests = compare_models(table, outcomes.to_numpy(), results.permutation_count, rng)
        rows += [{"rule": rule, "validation": validation, **test} for test in tests]
    return pd.DataFrame(rows)


def build_decision_outcomes(results: EvaluationResults) -> pd.DataFrame:
    """Return the share of held-out and external species that naturalized, by the forest's decision."""
    decisions, rows = select_rows(results.decisions, model=FOREST.name, rule=results.settings.rule), []
    for validation, species in decisions[decisions["validation"] != "training"].groupby("validation"):
        for decision in DECISIONS:
            outcomes = species["naturalized"][species["decision"] == decision]
            count, total = int(outcomes.sum()), len(outcomes)
            row = {"validation": validation, "decision": decision, "n": total, "naturalizers": count}
            rows.append(row | estimate_proportion(count, total).to_columns("naturalized_share"))
    return pd.DataFrame(rows)


def build_sample_size(results: EvaluationResults) -> pd.DataFrame:
    """Project the share that the tuned rule would classify with more species, at the same skill."""
    settings, species_count = results.settings, len(results.dataset.training)
    predictions = select_rows(results.predictions, model=FOREST.name, fold=FINAL_FOLD, is_out_of_bag=True)
    answered_share = (predictions["answered_share"] >= settings.min_answered).mean()
    rows = []
    if curve := fit_risk_curve(predictions, settings.min_answered):
        for scale in (scale for scale in SAMPLE_SCALES if scale * species_count <= MAX_SPECIES):
            thresholds = curve.scale_sample(scale).tune_thresholds(settings.limits, settings.confidence)
            rows.append(
                (round(scale * species_count), answered_share * curve.compute_classified_share(thresholds))
            )
    return pd.DataFrame(rows, columns=["n", "classification_rate"])


def build_fisher_tests(results: EvaluationResults) -> pd.DataFrame:
    """Compare each model's rates on external species with those on its training species."""
    rows = []
    for (model_name, rule), decisions in _select_compared(results.decisions).groupby(
        ["model", "rule"], sort=False
    ):
        by_validation = dict(list(decisions.groupby("validation")))
        for validation in ("training", "cv") if "external" in by_validation else ():
            tests = compare_species_sets(by_validation[validation], by_validation["external"])
            rows += [{"model": model_name, "rule": rule, "validation": validation, **test} for test in tests]
    count_columns = ["count", "total", "external_count", "external_total"]
    return pd.DataFrame(rows, columns=[*CASE_COLUMNS, "rate", *count_columns, "p_value"])


def build_misclassified(results: EvaluationResults) -> pd.DataFrame:
    """List the held-out and external species that at least two models misclassify."""
    decisions = select_rule(_select_compared(results.decisions), results.settings.rule)
    decisions = decisions[decisions["validation"] != "training"]
    errors = decisions[decisions["decision"] == np.where(decisions["naturalized"], ACCEPT, REJECT)]
    errors = errors.assign(error=np.where(errors["naturalized"], "biological", "horticultural"))
    table = errors.groupby(["species", "validation", "error"], as_index=False).agg(
        n_models=("model", "size"), models=("model", ", ".join)
    )
    table = table[table["n_models"] > 1]
    return table.sort_values(["n_models", "error"], ascending=[False, True], kind="stable", ignore_index=True)


def build_history(results: EvaluationResults) -> pd.DataFrame:
    """Compare the forest with and without the history predictors. The table is empty if there are none."""
    names = [FOREST.name, FOREST_WITHOUT_HISTORY.name] if results.dataset.design.history_predictors else []
    scores = results.scores
    return scores[scores["model"].isin(names) & (scores["validation"] != "training")].reset_index(drop=True)


def build_trade_off(results: EvaluationResults) -> pd.DataFrame:
    """Return the tuned forest's cross-validated rates with all limits multiplied by each of LIMIT_SCALES."""
    predictions = select_rows(results.predictions, model=FOREST.name)
    predictions = predictions[predictions["fold"] != FINAL_FOLD]
    rows = []
    for scale in LIMIT_SCALES:
        limits = {name: min(1.0, limit * scale) for name, limit in results.settings.limits}
        settings = results.settings.model_copy(update={"limits": ErrorLimits(**limits)})
        thresholds = select_rows(compute_thresholds(predictions, settings), rule="tuned")
        decisions = apply_rules(predictions[~predictions["is_out_of_bag"]], thresholds, settings.min_answered)
        rows.append(
            {"limit_scale": scale}
            | {f"{name}_limit": limit for name, limit in limits.items()}
            | estimate_rates(decisions["decision"], decisions["naturalized"])
        )
    return pd.DataFrame(rows)


def build_key_agreement(results: EvaluationResults) -> pd.DataFrame:
    """Return how often the printable key gives the forest's decision or its opposite, and the key's rates."""
    rule = results.settings.rule
    key, forest = (
        select_rows(results.decisions, model=spec.name, rule=rule).set_index(["validation", "species"])[
            "decision"
        ]
        for spec in (PRINTABLE_KEY, FOREST)
    )
    forest = forest.reindex(key.index)
    is_opposite = (key != forest) & (key != FURTHER_ANALYSIS) & (forest != FURTHER_ANALYSIS)
    comparison = pd.DataFrame({"agreement": key == forest, "opposite": is_opposite})
    key_scores = select_rows(results.scores, model=PRINTABLE_KEY.name, rule=rule).drop(columns="model")
    return comparison.groupby("validation", sort=False).mean().reset_index().merge(key_scores)


def build_regions(results: EvaluationResults) -> pd.DataFrame:
    """Return each native region's counts of training species, and its share."""
    design = results.dataset.design
    outcomes = results.dataset.training.explode(REGIONS_COLUMN).groupby(REGIONS_COLUMN)["naturalized"]
    table = pd.DataFrame({"species": outcomes.size(), "naturalized": outcomes.sum()})
    table = table.reindex(pd.Index(design.regions, name="region"), fill_value=0).astype(int).reset_index()
    return table.assign(
        share=table["region"].map(results.models.forest.region_shares),
        borrowed_from=table["region"].map(design.neighbors).where(table["species"] == 0),
    )
