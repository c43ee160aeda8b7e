"""The survival stage: tests, withheld predictions and the saved mortality models."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from woodcast.exceptions import InputError
from woodcast.messages import format_truncated_list
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.extensions.survival_performance import (
    predict_withheld_deaths,
    tabulate_survival_calibration,
    tabulate_survival_performance,
)
from woodcast.neighborhood.evaluation.extensions.survival_tests import (
    assess_survival_effects,
    build_survival_design,
)
from woodcast.neighborhood.evaluation.neighbor_tests import add_q_values
from woodcast.neighborhood.models.crowding_sums import compute_crowding_sums
from woodcast.neighborhood.models.response import MortalityFit
from woodcast.neighborhood.models.saved_fit import FitExtensions
from woodcast.neighborhood.models.survival.fitting import GLM_SUMS, fit_mortality_model
from woodcast.neighborhood.models.survival.mortality_model import define_terms
from woodcast.neighborhood.preprocessing.columns import STEM_KEYS
from woodcast.neighborhood.preprocessing.neighbor_search import build_neighborhoods
from woodcast.neighborhood.preprocessing.neighborhoods import POOLED_CLASS, Neighborhoods
from woodcast.progress import track_progress


def generate_group_neighborhoods(
    intervals: pd.DataFrame, neighbors: pd.DataFrame, settings: NeighborhoodSettings
) -> Iterator[tuple[str, Neighborhoods]]:
    """Yield each species, and last the pooled ones, with the neighbors at the start of each interval."""
    for group in sorted(intervals["group"].unique(), key=lambda name: name == POOLED_CLASS):
        yield group, build_neighborhoods(intervals[intervals["group"] == group], neighbors, settings)


def _tabulate_counts(intervals: pd.DataFrame) -> pd.DataFrame:
    """A stem that died was at risk for half of its interval."""
    intervals = intervals.assign(years_at_risk=intervals["years"] * (1 - intervals["died"] / 2))
    table = intervals.groupby("species", observed=True, as_index=False).agg(
        group=("group", "first"),
        stems=("stem_code", "nunique"),
        intervals=("died", "size"),
        deaths=("died", "sum"),
        years_at_risk=("years_at_risk", "sum"),
    )
    hazards = table["deaths"] / table.pop("years_at_risk")
    return table.assign(annual_mortality=-np.expm1(-hazards)).astype({"species": "str"})


def analyze_survival(
    intervals: pd.DataFrame, neighbors: pd.DataFrame, settings: NeighborhoodSettings, seed: int
) -> tuple[dict[str, pd.DataFrame], FitExtensions]:
    """Return the tables of the rule `fit_survival`, and the models of all intervals."""
    parts, fits = [], {}
    groups = generate_group_neighborhoods(intervals, neighbors, settings)
    for group, neighborhoods in track_progress(groups, "species", intervals["group"].nunique()):
        rows, sums = neighborhoods.trees, compute_crowding_sums(neighborhoods)
        design = build_survival_design(neighborhoods, settings.uncertainty.block_size_m)
        if model := fit_mortality_model(rows, sums, "glm"):
            fits[group] = MortalityFit(list(rows["species"].unique()), model, design.estimate_response(sums))
        predictions = rows[[*STEM_KEYS, "species", "group", "dbh_cm", "start", "years", "died"]]
        predictions = predictions.assign(split=rows["test_set"]).join(predict_withheld_deaths(rows, sums))
        parts.append(
            assess_survival_effects(group, design, settings, seed) | {"survival_predictions": predictions}
        )
    tables = {name: pd.concat((part[name] for part in parts), ignore_index=True) for name in parts[0]}
    predictions = tables["survival_predictions"].astype({"species": "str"})
    coefficients = [(group, *item) for group, fit in fits.items() for item in fit.model.coefficients.items()]
    tables |= {
        "survival_tests": add_q_values(tables["survival_tests"]),
        "survival_predictions": predictions,
        "survival_performance": tabulate_survival_performance(predictions),
        "survival_calibration": tabulate_survival_calibration(predictions),
        "survival_coefficients": pd.DataFrame(coefficients, columns=["species", "term", "coefficient"]),
        "survival_counts": _tabulate_counts(intervals),
    }
    return tables, FitExtensions(mortality=fits)


def tabulate_survival_rows(
    intervals: pd.DataFrame, neighbors: pd.DataFrame, group: str, settings: NeighborhoodSettings
) -> pd.DataFrame:
    """Return `died`, `years` and the terms of one group's fit in `survival_coefficients`."""
    rows = intervals[intervals["group"] == group]
    if rows.empty:
        names = format_truncated_list(intervals["group"].unique(), 30)
        raise InputError(f"There is no survival model for '{group}'. Choose from: {names}.")
    sums = compute_crowding_sums(build_neighborhoods(rows, neighbors, settings))[GLM_SUMS]
    design = define_terms(rows, sums).build_design(rows, sums)
    return rows[["died", "years"]].astype({"died": int}).join(design).reset_index(drop=True)
