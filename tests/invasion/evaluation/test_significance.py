"""The tests among models, against R, statsmodels and exact enumeration."""

import shutil
import subprocess
from itertools import permutations, product
from math import comb

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import cochrans_q

from tests.conftest import require_resource
from woodcast.invasion.evaluation.significance import compare_models, compare_species_sets, run_cmh_test

NA = np.nan
INCOMPLETE_EVENTS = np.array(
    [[1, 0, 0], [1, NA, 0], [1, 1, 0], [0, 1, NA], [1, 0, 0], [1, 1, 1], [NA, NA, 1], [1, 0, 1], [1, 0, NA]]
)


def run_seeded_test(events, permutation_count=0):
    return run_cmh_test(np.array(events, dtype=float), permutation_count, np.random.default_rng(0))


def test_complete_events_match_cochrans_q():
    events = np.random.default_rng(1).random((60, 5)) < [0.3, 0.4, 0.5, 0.5, 0.7]
    assert run_seeded_test(events).statistic == pytest.approx(cochrans_q(events).statistic)
    assert run_seeded_test(events).df == 4


def test_incomplete_events_match_r_mantelhaen_test(tmp_path):
    require_resource(shutil.which("Rscript"), "R is not on PATH")
    long_table = (
        pd.DataFrame(INCOMPLETE_EVENTS)
        .stack()
        .dropna()
        .rename_axis(["species", "model"])
        .rename("event")
        .reset_index()
    )
    long_table[long_table.duplicated("species", keep=False)].to_csv(tmp_path / "long.csv")
    script = "d <- read.csv('long.csv'); cat(mantelhaen.test(table(d$model, d$event, d$species))$statistic)"
    r_output = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True, capture_output=True).stdout
    assert run_seeded_test(INCOMPLETE_EVENTS).statistic == pytest.approx(float(r_output), rel=1e-6)


def test_p_values_match_exact_enumeration():
    def list_permutations(row):
        for values in set(permutations(row[~np.isnan(row)])):
            permuted = row.copy()
            permuted[~np.isnan(row)] = values
            yield permuted

    totals = np.array(
        [np.nansum(rows, axis=0) for rows in product(*map(list_permutations, INCOMPLETE_EVENTS))]
    )
    excess, observed = (
        totals - totals.mean(axis=0),
        np.nansum(INCOMPLETE_EVENTS, axis=0) - totals.mean(axis=0),
    )
    precision = np.linalg.pinv(np.cov(totals.T, ddof=0), rcond=1e-9)
    statistics = np.einsum("pi,ij,pj->p", excess, precision, excess)

    test = run_seeded_test(INCOMPLETE_EVENTS, 20_000)
    assert test.statistic == pytest.approx(observed @ precision @ observed)
    assert test.model_statistics == pytest.approx(observed**2 / totals.var(axis=0))
    assert test.p_value == pytest.approx((statistics >= test.statistic - 1e-9).mean(), abs=0.01)
    assert test.model_p_values == pytest.approx((abs(excess) >= abs(observed) - 1e-9).mean(axis=0), abs=0.01)


def test_models_that_agree_do_not_differ():
    test = run_seeded_test([[1, 1], [0, 0], [NA, 1]], 99)
    assert (test.statistic, test.df, test.p_value) == (0, 0, 1)


def test_further_analysis_is_missing_value_in_error_tests():
    decisions = pd.DataFrame({"accepting": ["accept"] * 30, "abstaining": ["further analysis"] * 30})
    rows = compare_models(decisions, np.ones(30), 999, np.random.default_rng(0))
    overall = {row["rate"]: row["p_value"] for row in rows if row["model"] == "all"}
    assert overall == {"classification_rate": 0.001, "biological_error": 1, "horticultural_error": 1}


def test_fisher_test_matches_the_hypergeometric_sum():
    def create_decisions(decided, total):
        decisions = ["accept"] * decided + ["further analysis"] * (total - decided)
        return pd.DataFrame({"decision": decisions, "naturalized": False})

    probabilities = [comb(29, k) * comb(100, 91 - k) / comb(129, 91) for k in range(30)]
    expected = sum(value for value in probabilities if value <= probabilities[26])
    assert compare_species_sets(create_decisions(65, 100), create_decisions(26, 29))[0][
        "p_value"
    ] == pytest.approx(expected)
