"""Recovery of the simulator's truth, and the error limits on real data and with rare naturalizers."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.invasion_accuracy import judge_studies
from tests.invasion.conftest import create_study, fit_without_warnings, get_forest_scores, validate_tables
from woodcast.invasion.config import ErrorLimits
from woodcast.invasion.evaluation.lookup import select_rows
from woodcast.invasion.evaluation.metrics import estimate_rates
from woodcast.invasion.pipeline.fit import fit_forest
from woodcast.invasion.preprocessing.auc import compute_auc
from woodcast.invasion.simulate import simulate_flora

pytestmark = pytest.mark.slow

SETTINGS = {"forest": {"trees": 200}, "folds": {"count": 5}, "permutations": 99}


def test_simulated_effects_are_recovered():
    simulated = simulate_flora(1000, seed=0)
    screener = fit_without_warnings(simulated.species, simulated.native_ranges, **SETTINGS)
    held_out = select_rows(screener.tables["decisions"], model="forest", rule="tuned", validation="cv")
    held_out = held_out.merge(simulated.truth)
    assert held_out["probability"].corr(held_out["true_probability"]) > 0.8
    oracle_auc = compute_auc(held_out["true_probability"], held_out["naturalized"])
    assert oracle_auc - 0.06 < get_forest_scores(screener)["auc"] < oracle_auc
    importance = screener.tables["importance"].set_index("predictor")["permutation"]
    causes = ["g_value", "quick_maturity", "invades_elsewhere", "fleshy_fruit"]
    assert importance[causes].min() > importance[["leaf_habit", "height_m", "seed_mass_mg"]].max()


def test_florida_errors_are_within_limits(florida_screener):
    tuned = get_forest_scores(florida_screener)
    assert tuned["auc"] >= 0.8
    assert tuned["classification_rate"] >= 0.5
    assert all(tuned[name] <= limit for name, limit in ErrorLimits())
    assert get_forest_scores(florida_screener, rule="published")["horticultural_error"] > 0.2
    assert get_forest_scores(florida_screener, rule="published", validation="training")["auc"] > 0.99


def test_shuffled_outcomes_give_chance_auc_held_out_and_out_of_bag(florida_tables):
    species, ranges = florida_tables
    aucs = []
    for seed in range(6):
        shuffled = species.assign(naturalized=np.random.default_rng(seed).permutation(species["naturalized"]))
        dataset = validate_tables(shuffled, ranges).dataset
        fit, _ = fit_forest("forest", dataset, create_study(forest={"trees": 60}), seed, threads=1)
        predictions = select_rows(fit.predictions, model="forest")
        subsets = (
            predictions.query("fold > 0 and not is_out_of_bag"),
            predictions.query("fold == 0 and is_out_of_bag"),
        )
        aucs.append([compute_auc(subset["probability"], subset["naturalized"]) for subset in subsets])
    assert (np.abs(np.mean(aucs, axis=0) - 0.5) < 0.06).all()


def test_limits_hold_with_five_percent_naturalizers():
    floras = [simulate_flora(800, naturalized_share=0.05, seed=seed) for seed in range(4)]
    screeners = [fit_without_warnings(flora.species, flora.native_ranges, **SETTINGS) for flora in floras]
    decisions = pd.concat([screener.tables["decisions"] for screener in screeners])
    rates = {
        rule: estimate_rates(held_out["decision"], held_out["naturalized"])
        for rule, held_out in select_rows(decisions, model="forest", validation="cv").groupby("rule")
    }
    assert all(rates["tuned"][name] <= limit for name, limit in ErrorLimits())
    assert rates["tuned"]["classification_rate"] > 0.3
    assert rates["published"]["biological_error"] < 0.1
    assert rates["published"]["missed_naturalizers"] > 0.3


def test_limits_hold_on_new_species_and_noise_is_not_named():
    """A true rate of 10% breaks a limit in more than 8 of 40 studies with probability 0.015."""
    studies = select_rows(judge_studies(studies_per_design=10, trees=150), rule="tuned")
    assert studies["broken"].sum() <= 8
    assert studies["decided"].mean() >= 0.15
    assert studies["noise_named"].mean() <= 0.1
