"""Selections from result tables that findings, figures and predictions share."""

from collections.abc import Mapping

import pandas as pd

from woodcast.curves.evaluation.labels import WEIGHTED
from woodcast.curves.models.forms import FORMS
from woodcast.curves.models.specification import MODEL_COLUMNS, ModelKey

type Tables = Mapping[str, pd.DataFrame]  # by their names in `outputs.TABLES`


def list_ranked_models(tables: Tables) -> list[ModelKey]:
    """Return the models by held-out rank or, if none is ranked, the converged fits by PSIS-LOO."""
    criteria = tables["information_criteria"]
    rows = tables["ranking"] if len(tables["ranking"]) else criteria[criteria["converged"].astype(bool)]
    return list(zip(rows["form"], rows["trait_set"], strict=True))


def find_best_model(tables: Tables) -> ModelKey | None:
    return next(iter(list_ranked_models(tables)), None)


def get_convergence_flags(tables: Tables) -> pd.Series:
    """Return whether each model's fit to all species converged, indexed by model."""
    return tables["information_criteria"].set_index(MODEL_COLUMNS)["converged"]


def select_model_rows(table: pd.DataFrame, model: ModelKey) -> pd.DataFrame:
    return table[(table[MODEL_COLUMNS] == list(model)).all(axis=1)]


def select_trait_effects(tables: Tables) -> pd.DataFrame:
    """Return the weighted fit's effects for all traits or, if those were not fitted, for specific traits."""
    rows = tables["trait_effects"][tables["trait_effects"]["form"] == WEIGHTED]
    rows = rows[rows["trait_set"].isin(rows["trait_set"].head(1))]
    return rows.assign(excludes_one=(rows["ratio_lower_90"] > 1) | (rows["ratio_upper_90"] < 1))


def select_focal_trait_set(performance: pd.DataFrame) -> pd.DataFrame:
    """Return each study's rows for one trait set: specific (the paper's focus), else all, else none."""
    priority = performance["trait_set"].map({"specific": 0, "all": 1, "none": 2})
    return performance[priority == priority.groupby(performance["study"]).transform("min")]


def list_forms(table: pd.DataFrame) -> list[str]:
    """Return the forms in `table`, in the order of the registry."""
    return [form for form in FORMS if form in set(table["form"])]
