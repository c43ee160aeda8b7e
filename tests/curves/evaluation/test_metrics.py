"""Metrics and grades, against closed forms and the paper's Table 2."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from woodcast.curves.config import GradeSettings
from woodcast.curves.evaluation.metrics import assign_grades, compute_deviation_metrics, score_rows
from woodcast.curves.models.forecasts import QUANTILE_PROBABILITIES, build_forecast


def test_deviation_metrics_and_their_components():
    rng = np.random.default_rng(0)
    observed = rng.gamma(3, 30, 200)
    predicted = 0.6 * observed + rng.normal(60, 20, 200)
    metrics = compute_deviation_metrics(observed, predicted)
    assert metrics["r2"] == pytest.approx(stats.pearsonr(observed, predicted).statistic ** 2)
    assert metrics["sb"] + metrics["sdsd"] + metrics["lcs"] == pytest.approx(metrics["rmsd"] ** 2)
    assert compute_deviation_metrics(observed, observed + 5) == pytest.approx(
        {"r2": 1, "rmsd": 5, "md": 5, "sb": 25, "sdsd": 0, "lcs": 0}, abs=1e-9
    )
    assert compute_deviation_metrics(observed, np.full(200, 7.0))["r2"] == 0


def test_crps_and_intervals_of_a_normal_forecast():
    z = np.linspace(-3, 3, 13)
    heights = pd.DataFrame({"species": "a", "cell": 0, "height": np.exp(4 + 0.5 * z)})
    forecast = build_forecast([0], np.array([4.0]), stats.norm.ppf(QUANTILE_PROBABILITIES, 4, 0.5)[None])
    rows = score_rows(heights, forecast)
    expected = 0.5 * (z * (2 * stats.norm.cdf(z) - 1) + 2 * stats.norm.pdf(z) - np.pi**-0.5)
    assert rows["crps"].to_numpy() == pytest.approx(expected, rel=2e-3)
    assert np.log(rows["upper_90"].iloc[0]) == pytest.approx(4 + 0.5 * 1.645, abs=1e-3)


@pytest.mark.parametrize(
    ("validation", "r2", "rmsd", "md", "factor", "expected"),
    [
        ("naive", 0.8, 40, -5, 1, "good good good good"),
        ("naive", 0.75, 50, 10, 1, "adequate adequate adequate adequate"),
        ("naive", 0.1, 200, -100, 1, "poor poor poor poor"),
        ("naive", 0.8, 150, -120, 1, "poor good poor bad"),
        ("loso", 0.45, 150, -120, 1, "adequate good adequate poor"),
        ("loso", 0.05, 600, 20, 1, "bad bad bad good"),
        ("loso", 0.45, 150, -120, 2, "adequate adequate good adequate"),
        ("loso", 0.45, 150, -120, 0.5, "poor good poor poor"),
    ],
)
def test_grades_follow_table_2(validation, r2, rmsd, md, factor, expected):
    rows = pd.DataFrame(
        {"validation": validation, "r2": r2, "rmsd": rmsd, "md": md, "converged": [True, False]}
    ).assign(missed_species="")
    grades = assign_grades(rows, GradeSettings(), factor)
    assert grades.to_numpy().tolist() == [expected.split(), ["failed"] * 4]
