"""The tests of neighbor effects and their findings, in forests whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import neighborhood_calibration as calibration
from tests.neighborhood.forests import IGNORE_NOTES, SIMULATED_SETTINGS
from woodcast.neighborhood import api
from woodcast.neighborhood.evaluation.neighbor_tests import add_q_values
from woodcast.neighborhood.simulate import ForestDesign, simulate_forest

pytestmark = IGNORE_NOTES

SINGLE_PLOT = ForestDesign(1, 220, 220, species=3, abundances=(1, 1, 1))


@pytest.fixture(scope="module")
def trees():
    return simulate_forest(3, SINGLE_PLOT)["trees"]


@pytest.fixture(scope="module")
def forest(trees):
    return api.prepare(trees, **SIMULATED_SETTINGS)


@pytest.fixture(scope="module")
def tables(forest):
    return api.run_neighbor_tests(forest)


def list_indexed_findings(tables):
    return api.list_findings(tables).set_index(["question", "subject"]).sort_index()


def test_single_plot_gives_the_planted_effects(tables):
    findings = list_indexed_findings(tables)
    assert len(findings) == 3 * (3 + 1) and findings.index.is_unique
    crowding, conspecific = findings.loc["neighbors_matter"], findings.loc["conspecific_effect"]
    assert set(crowding["answer"]) == {"yes"} and (crowding["lower"].drop("") > 0).all()
    assert crowding.loc["", "estimate"] == 3 and "3 of 3 species tested" in crowding.loc["", "sentence"]
    assert conspecific.loc["Abies ficta", "lower"] > 0 > conspecific.loc["Tsuga imaginaria", "upper"]


def test_precise_growth_without_competition_gives_no(forest):
    trees = forest.pairs.trees
    growth = np.sqrt(trees["dbh_cm"]) * np.random.default_rng(0).gamma(400, 1 / 400, len(trees))
    tables = api.run_neighbor_tests(
        replace(forest, pairs=replace(forest.pairs, trees=trees.assign(growth_mm=growth)))
    )
    tests = tables["neighbor_tests"].query("question == 'neighbors_matter' and p_value > 0.05")
    assert set(tests["answer"]) == {"no"}
    assert tables["effect_sizes"][["lower", "upper"]].abs().max(axis=None) < 0.1


def test_mistyped_diameter_is_listed_and_changes_no_answer(trees, forest, tables):
    tree = forest.pairs.trees.query("species == 'Pinus simulata'")["tree"].iloc[0]
    is_mistyped = (trees["tree"].astype(str) == tree) & (trees["year"] == trees["year"].max())
    mistyped = trees.assign(dbh=trees["dbh"] + 40 * is_mistyped)
    actual = api.run_neighbor_tests(api.prepare(mistyped, **SIMULATED_SETTINGS))
    assert tree in set(actual["influential_records"]["tree"]) - set(tables["influential_records"]["tree"])
    assert actual["neighbor_tests"]["answer"].equals(tables["neighbor_tests"]["answer"])
    np.testing.assert_allclose(
        actual["effect_sizes"]["growth_lost"], tables["effect_sizes"]["growth_lost"], atol=0.03
    )


@pytest.mark.parametrize(
    ("uncertainty", "reason"),
    [({"block_size_m": 100}, "needs 8 blocks"), ({"permutations": 0}, "`uncertainty.permutations` is 0")],
)
def test_untested_finding_gives_the_reason(trees, uncertainty, reason):
    forest = api.prepare(trees, uncertainty=uncertainty, **SIMULATED_SETTINGS)
    findings = list_indexed_findings(api.run_neighbor_tests(forest))
    assert len(findings) == 12 and set(findings["answer"]) == {"not tested"}
    assert findings["sentence"].str.contains(reason).all()


def test_monoculture_tests_crowding_but_not_species(trees):
    tests = api.run_neighbor_tests(api.prepare(trees.assign(species="oak"), **SIMULATED_SETTINGS))[
        "neighbor_tests"
    ]
    assert tests["answer"].tolist() == ["yes", "not tested", "not tested"]


def test_study_answer_controls_the_false_discovery_rate(tables):
    tests = tables["neighbor_tests"].query("question == 'identity_matters'").drop(columns="q_value")
    tests = add_q_values(tests.assign(p_value=[0.03, 0.5, 0.9], answer=["yes", "not shown", "not shown"]))
    assert tests["q_value"].tolist() == pytest.approx([0.09, 0.75, 0.9])
    findings = api.list_findings(tables | {"neighbor_tests": tests})
    assert findings["answer"].tolist() == ["not shown", "yes", "not shown", "not shown"]
    assert "could be a chance finding" in findings["sentence"][1]


@pytest.fixture(scope="module")
def rainier(shared):
    return calibration.prepare_rainier(shared / "sources" / "rainier")


@pytest.mark.slow
def test_level_and_power_on_the_rainier_map(rainier):
    """A small run of the benchmark. Each bound is the 1% tail of a rate that just meets its target."""
    worlds = [calibration.WORLDS[1], calibration.BLIND_WORLD, calibration.CONSPECIFIC_WORLD]
    rates = calibration.measure_test_rates(rainier.pairs, rainier.settings, worlds, 120, seed=1)
    assert rates["tests"].min() >= 114
    yes_counts = (rates["yes"] * 120).droplevel("soil_m")
    assert yes_counts.pop((calibration.BLIND_WORLD.name, "neighbors_matter")) >= stats.binom.ppf(
        0.01, 120, 0.8
    )
    assert yes_counts[calibration.CONSPECIFIC_WORLD.name, "conspecific_effect"] >= stats.binom.ppf(
        0.01, 120, 0.5
    )
    assert yes_counts.drop(calibration.CONSPECIFIC_WORLD.name).max() <= stats.binom.ppf(0.99, 120, 0.05)


@pytest.mark.slow
def test_prediction_intervals_cover_every_class_on_the_rainier_map(rainier):
    coverage = calibration.measure_prediction_coverage(rainier.pairs, rainier.settings, 20, seed=1)
    assert len(coverage) == 10 and coverage["mean"].min() >= 0.9


def test_q_value_of_species_that_all_have_the_lowest_p_value_equals_it():
    for species_count in range(1, 30):
        tests = pd.DataFrame({"question": "neighbors_matter", "p_value": [0.05] * species_count})
        assert (add_q_values(tests)["q_value"] <= 0.05).all()
