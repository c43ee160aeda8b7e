"""The tuned rule, on populations whose error rates are known exactly."""

import numpy as np
import pytest
from scipy.special import expit, ndtri

from woodcast.invasion.config import ErrorLimits
from woodcast.invasion.evaluation.tuning import NEVER_REJECT, RiskCurve

GRID = (np.arange(10_000) + 0.5) / 10_000
# The probability of naturalizing, given a uniformly distributed score.
RISKS = {
    "logistic": lambda score: expit(-1.5 + 1.8 * ndtri(score)),
    "with a floor": lambda score: 0.06 + 0.9 * expit(-2.5 + 3 * ndtri(score)),
    "rare": lambda score: expit(-3.7 + 1.3 * ndtri(score)),
    "no skill": lambda score: np.full_like(score, 0.05),
}


def simulate_curve(risk, seed, species_count=300, copies=1):
    rng = np.random.default_rng(seed)
    score = rng.random(species_count)
    columns = score, (rng.random(species_count) < risk(score)).astype(float), np.arange(species_count)
    return RiskCurve.fit(*(np.repeat(column, copies) for column in columns))


def breaks_limit(risk, thresholds):
    is_accepted, is_rejected = thresholds.accept_below > GRID, thresholds.reject_from <= GRID
    missed, classified = risk(GRID)[is_accepted].sum(), is_accepted.sum() + is_rejected.sum()
    falsely_rejected = (1 - risk(GRID))[is_rejected].sum()
    return missed > 0.1 * min(risk(GRID).sum(), is_accepted.sum()) or falsely_rejected > 0.2 * classified


@pytest.mark.parametrize("risk", RISKS.values(), ids=RISKS)
def test_limits_hold_together_in_nine_studies_of_ten(risk):
    """A true rate of 10% gives more than 17 of 100 with probability 0.01."""
    thresholds = [simulate_curve(risk, seed).tune_thresholds(ErrorLimits(), 0.9) for seed in range(100)]
    assert sum(breaks_limit(risk, pair) for pair in thresholds) <= 17


def test_large_sample_approaches_the_population_optimum():
    risk = RISKS["logistic"]
    thresholds = simulate_curve(risk, 0, 20_000).tune_thresholds(ErrorLimits(), 0.9)
    optimum = GRID[risk(GRID).cumsum() <= 0.1 * risk(GRID).sum()].max()
    assert optimum - 0.05 < thresholds.accept_below <= optimum


def test_identical_relatives_are_no_more_evidence_than_one_species():
    single, tripled = (simulate_curve(RISKS["logistic"], 0, copies=copies) for copies in (1, 3))
    assert tripled.species_counts.sum() == pytest.approx(single.species_counts.sum(), rel=0.01)


def test_limit_on_accepted_plants_stops_accepts_where_most_naturalize():
    curve = simulate_curve(lambda score: 0.3 + 0.6 * score, 0, 1000)
    assert curve.tune_thresholds(ErrorLimits(), 0.9).accept_below == 0
    assert curve.tune_thresholds(ErrorLimits(accepted_naturalizers=1), 0.9).accept_below > 0


def test_constant_probability_decides_nothing():
    curve = RiskCurve.fit(np.full(100, 0.3), (np.arange(100) < 30).astype(float), np.arange(100))
    assert curve.tune_thresholds(ErrorLimits(), 0.9) == (0, NEVER_REJECT)


def test_projected_share_matches_larger_samples():
    def compute_share(curve):
        return curve.compute_classified_share(curve.tune_thresholds(ErrorLimits(), 0.9))

    projected = [
        compute_share(simulate_curve(RISKS["logistic"], seed, 200).scale_sample(5)) for seed in range(20)
    ]
    actual = [compute_share(simulate_curve(RISKS["logistic"], seed, 1000)) for seed in range(20)]
    assert np.median(projected) == pytest.approx(np.median(actual), abs=0.1)
