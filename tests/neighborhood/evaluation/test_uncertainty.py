"""Coverage of intervals and size of the test, in simulated forests with clumped species and patchy growth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.neighborhood.forests import (
    IGNORE_NOTES,
    SIMULATED_SETTINGS,
    SMALL_DESIGN,
    simulate_commonest_species,
)
from woodcast.neighborhood import api
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.pipeline.uncertainty import assess_uncertainty
from woodcast.neighborhood.simulate import ForestDesign, simulate_forest

pytestmark = IGNORE_NOTES

# As much variance in patches as in trees, so that methods that take trees as independent fail.
PATCHY = ForestDesign(1, 190, 190, species=3, abundances=(1, 1, 1), noise_mm=0.35, patch_mm=0.35)
UNLIKE_PLOTS = ForestDesign(10, 80, 80, species=3, abundances=(1, 1, 1), plot_sd=0.1)


def simulate_intervals(design, seeds, resamples):
    """Return each forest's intervals, with whether they cover the true value, and its identity tests."""
    intervals, tests = [], []
    for seed in seeds:
        tables = simulate_forest(seed, design)
        settings = {"uncertainty": {"resamples": resamples, "permutations": 99}, "likelihood": {"starts": 1}}
        results = api.assess_uncertainty(
            api.prepare(
                tables["trees"],
                plots=tables["plots"].filter(regex="^(?!rain)"),
                **SIMULATED_SETTINGS | settings,
            )
        )
        table = results["competition"].dropna(subset="lower").merge(tables["truth"], on="species")
        conspecific, heterospecific = table["lambda:conspecific"], table["lambda:heterospecific"]
        per_lambda = table["C"] * 2 ** table["alpha"] / 5 ** table["beta"]
        is_growth_lost = table["quantity"] == "growth_lost"
        conspecific, heterospecific = (
            lambdas.mask(is_growth_lost, 1 - np.exp(-per_lambda * lambdas))
            for lambdas in (conspecific, heterospecific)
        )
        is_conspecific = (table["neighbor"] == "conspecific") | (table["neighbor"] == table["species"])
        truth = conspecific.where(is_conspecific, heterospecific).mask(
            table["neighbor"] == "conspecific-heterospecific", conspecific - heterospecific
        )
        truth = truth.mask(table["quantity"] == "alpha", table["alpha"]).mask(
            table["quantity"] == "beta", table["beta"]
        )
        kind = table["quantity"].where(
            table["neighbor"] != "conspecific-heterospecific", "difference in " + table["quantity"]
        )
        intervals.append(table.assign(kind=kind, covered=truth.between(table["lower"], table["upper"])))
        tests.append(results["identity_test"])
    return pd.concat(intervals), pd.concat(tests)


@pytest.fixture(
    scope="module", params=[(PATCHY, 60), (UNLIKE_PLOTS, 24)], ids=["one patchy plot", "unlike plots"]
)
def simulations(request):
    design, forest_count = request.param
    return simulate_intervals(design, range(forest_count), resamples=80)


@pytest.mark.slow
def test_intervals_cover_at_about_95_percent(simulations):
    intervals = simulations[0]
    assert 0.92 <= intervals["covered"].mean() <= 0.985
    # With 72 differences, 0.87 lies three standard errors below 0.95.
    assert intervals.groupby("kind")["covered"].mean().min() >= 0.87


@pytest.mark.slow
def test_identity_test_has_power_and_holds_its_level(simulations):
    rejection_rates = simulations[1].groupby("species")["p_value"].agg(lambda p: (p <= 0.05).mean())
    forest_count = len(simulations[1]) // 3
    assert rejection_rates["Pinus simulata"] <= stats.binom.ppf(0.99, forest_count, 0.05) / forest_count
    assert rejection_rates[["Abies ficta", "Tsuga imaginaria"]].min() >= 0.7


def test_too_few_blocks_give_estimates_but_no_intervals():
    neighborhoods, _ = simulate_commonest_species(1, SMALL_DESIGN)
    settings = NeighborhoodSettings(dbh_unit="cm", uncertainty={"block_size_m": 500})
    results = assess_uncertainty(
        replace(neighborhoods, trees=neighborhoods.trees.reset_index(drop=True)), settings, 1, 1
    )
    assert set(results["competition"]["blocks"]) == {3}
    assert results["competition"]["lower"].isna().all()
    assert results["competition"].query("structure == 'conspecific'")["estimate"].notna().all()
