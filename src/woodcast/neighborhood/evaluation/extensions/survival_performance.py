"""Predictions of death for withheld trees, and their scores."""

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score

from woodcast.neighborhood.models.registry import BASELINE_METHOD, MORTALITY_METHOD_LABELS
from woodcast.neighborhood.models.survival.fitting import fit_mortality_model
from woodcast.neighborhood.models.survival.mortality_model import (
    MIN_LEVEL_OUTCOMES,
    compute_death_probability,
)

_METHODS = list(MORTALITY_METHOD_LABELS)
_RISK_CLASS_COUNT = 10


def predict_withheld_deaths(intervals: pd.DataFrame, sums: pd.DataFrame) -> pd.DataFrame:
    """Return each method's probability of death in each interval, from the split that withholds the tree.

    It is NaN where the training set has too few deaths or survivals, or the fit did not converge.
    """
    probabilities = pd.DataFrame(np.nan, intervals.index, _METHODS)
    for _, test in intervals[intervals["test_set"] > 0].groupby("test_set"):
        training = intervals.drop(test.index)
        if min(training["died"].sum(), (~training["died"]).sum()) < MIN_LEVEL_OUTCOMES:
            continue
        for method in _METHODS:
            if model := fit_mortality_model(training, sums.loc[training.index], method):
                hazard = model.predict_hazard(test, sums.loc[test.index])
                probabilities.loc[test.index, method] = compute_death_probability(hazard, test["years"])
    return probabilities


def tabulate_survival_performance(predictions: pd.DataFrame) -> pd.DataFrame:
    """Score each group's methods on the intervals that every method predicts."""
    records = []
    for group, rows in predictions.groupby("group", sort=False):
        scored = rows.dropna(subset=_METHODS)
        for method in _METHODS:
            record = {
                "species": group,
                "method": method,
                "intervals": len(scored),
                "unscored": len(rows) - len(scored),
                "deaths": scored["died"].sum(),
                "expected_deaths": scored[method].sum(),
                "log_loss": np.nan,
                "auc": np.nan,
            }
            if scored["died"].nunique() == 2:
                record["log_loss"] = log_loss(scored["died"], scored[method])
                record["auc"] = roc_auc_score(scored["died"], scored[method])
            records.append(record)
    table = pd.DataFrame(records)
    baseline = table["log_loss"].where(table["method"] == BASELINE_METHOD).groupby(table["species"])
    return table.assign(gain_over_baseline=baseline.transform("max") - table["log_loss"])


def tabulate_survival_calibration(predictions: pd.DataFrame) -> pd.DataFrame:
    """Return the predicted and observed share of deaths in each tenth of each method's predictions."""
    scored = predictions.dropna(subset=_METHODS).melt("died", _METHODS, "method", "probability")
    ranks = scored.groupby("method")["probability"].rank(pct=True)
    scored["risk_class"] = np.ceil(ranks * _RISK_CLASS_COUNT).astype(int)
    return scored.groupby(["method", "risk_class"], as_index=False).agg(
        intervals=("died", "size"), predicted_share=("probability", "mean"), observed_share=("died", "mean")
    )
