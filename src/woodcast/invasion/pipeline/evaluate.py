"""Stage 3: thresholds, decisions and performance, from the saved predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.evaluation.decision_rules import (
    compute_decisions,
    compute_thresholds,
    get_final_thresholds,
)
from woodcast.invasion.evaluation.tables import EvaluationResults
from woodcast.invasion.models.collection import CrossValidatedModels
from woodcast.invasion.models.keys.key import Key
from woodcast.invasion.models.keys.matrix import Matrix
from woodcast.invasion.models.keys.model import QuestionModel
from woodcast.invasion.models.registry import MODELS
from woodcast.invasion.outputs import TABLES
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.reporting.specs import build_tables


@dataclass(frozen=True)
class Evaluation:
    """The result tables by name, and the exported keys by file stem."""

    tables: dict[str, pd.DataFrame]
    keys: dict[str, Key | Matrix]


def evaluate_models(
    dataset: SpeciesDataset,
    new_species: Sequence[pd.DataFrame],
    fit: CrossValidatedModels,
    importance: pd.DataFrame,
    study: InvasionStudy,
    seed: int,
) -> Evaluation:
    """The external species are those of `dataset` and of the validated tables in `new_species`."""
    settings = study.decisions
    thresholds = compute_thresholds(fit.predictions, settings)
    external_predictions = fit.models.predict(dataset.select_role("external", *new_species))
    decisions = compute_decisions(fit.predictions, external_predictions, thresholds, settings.min_answered)
    results = EvaluationResults(
        dataset, fit.models, fit.predictions, decisions, settings, study.permutations, seed
    )
    tables = build_tables(TABLES, "judge_models", results) | {
        "thresholds": thresholds,
        "importance": importance,
    }
    keys = {
        stem: model.select_rule(settings.rule).export_key(
            get_final_thresholds(thresholds, name, settings.rule)
        )
        for name, model in fit.models.items()
        if (stem := MODELS[name].key_file) and isinstance(model, QuestionModel)
    }
    return Evaluation(tables, keys)
