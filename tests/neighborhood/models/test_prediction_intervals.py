"""Prediction intervals where the error of the tape dominates for large trees and short intervals."""

import numpy as np

from woodcast.neighborhood.models.prediction_intervals import fit_prediction_intervals


def simulate_trees(count, rng):
    dbh, years = np.exp(rng.uniform(1, 5, count)), rng.choice([2.0, 30.0], count, p=[0.1, 0.9])
    predicted = rng.uniform(0.5, 3, count)
    return (
        dbh,
        predicted,
        years,
        predicted * rng.gamma(4, 0.25, count) + rng.normal(0, (2 + 0.1 * dbh) / years),
    )


def test_intervals_cover_large_trees_and_short_intervals():
    rng = np.random.default_rng(0)
    intervals = fit_prediction_intervals(*simulate_trees(1500, rng))
    dbh, predicted, years, growth = simulate_trees(20_000, rng)
    lower, upper = intervals.compute_bounds(dbh, predicted, years)
    is_covered = (lower <= growth) & (growth <= upper)
    for mask in (dbh > 100, dbh < 10, years == 2, years == 30):
        assert 0.9 <= is_covered[mask].mean() <= 0.985
    np.testing.assert_equal(
        intervals.compute_bounds(dbh, predicted), intervals.compute_bounds(dbh, predicted, 30)
    )
