"""Rates and intervals, against the paper's arithmetic and independent implementations."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from woodcast.invasion.evaluation.metrics import estimate_auc, estimate_proportion, estimate_rates
from woodcast.invasion.models.decisions import apply_thresholds


@pytest.mark.parametrize(
    ("classified", "biological", "horticultural", "published"),
    [(26, 3, 10, (89.7, 11.5, 38.5)), (18, 3, 2, (62.1, 16.7, 11.1))],
    ids=["continental tree", "CART"],
)
def test_rates_reproduce_the_papers_29_validation_species(classified, biological, horticultural, published):
    correct = classified - biological - horticultural
    cases = (
        [("accept", 1)] * biological
        + [("reject", 0)] * horticultural
        + [("reject", 1)] * 8
        + [("accept", 0)] * (correct - 8)
        + [("further analysis", 0)] * (29 - classified)
    )
    estimates = estimate_rates(*zip(*cases, strict=True))
    names = ("classification_rate", "biological_error", "horticultural_error")
    assert tuple(round(100 * estimates[name], 1) for name in names) == published
    assert estimates["missed_naturalizers"] == pytest.approx(3 / 11)
    interval = proportion_confint(horticultural, classified, method="beta")
    assert (estimates["horticultural_error_low"], estimates["horticultural_error_high"]) == pytest.approx(
        interval
    )


def test_errors_are_empty_when_nothing_is_classified():
    estimates = estimate_rates(["further analysis"] * 4, [0, 1, 0, 1])
    assert estimates["classification_rate"] == estimates["missed_naturalizers"] == 0
    assert np.isnan([estimates["biological_error"], estimates["horticultural_error"]]).all()


def test_published_rule_at_its_boundaries():
    probability = [0.119, 0.12, 0.279, 0.28]
    assert apply_thresholds(probability, probability, 0.12, 0.28).tolist() == [
        "accept",
        "further analysis",
        "further analysis",
        "reject",
    ]


def test_auc_matches_scikit_learn_and_interval_matches_bootstrap():
    rng = np.random.default_rng(0)
    outcome = rng.random(400) < 0.3
    score = (outcome + rng.normal(size=400)).round(1)
    estimates = estimate_auc(score, outcome)
    assert estimates.value == pytest.approx(roc_auc_score(outcome, score))
    resampled = [
        estimate_auc(score[rows], outcome[rows]).value for rows in rng.integers(400, size=(2000, 400))
    ]
    assert [estimates.lower, estimates.upper] == pytest.approx(
        np.quantile(resampled, [0.025, 0.975]), abs=0.01
    )


@pytest.mark.parametrize(("count", "total"), [(0, 1), (0, 30), (5, 94), (30, 30), (700, 20000)])
def test_proportion_interval_equals_scipy(count, total):
    assert estimate_proportion(count, total)[1:] == pytest.approx(binomtest(count, total).proportion_ci())
