"""The forest's arithmetic, its out-of-bag predictions and its file format."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from tests.invasion.conftest import ACCEPT_ALL, fit_quick_screener, validate_tables
from woodcast.exceptions import InputError
from woodcast.invasion.config import ForestSettings
from woodcast.invasion.models.forest import model as forest_module
from woodcast.invasion.models.forest.model import Forest
from woodcast.invasion.models.forest.training import train_forest
from woodcast.invasion.preprocessing.dataset import FOLD_COLUMN, GROUP_COLUMN, REGIONS_COLUMN


def train_seeded_forest(plants, predictors, trees=50, prior=None):
    return train_forest(
        plants, predictors, {}, ForestSettings(trees=trees, prior=prior), np.random.default_rng(0)
    )


def train_on_traits(traits, outcomes, trees):
    columns = {"naturalized": outcomes, GROUP_COLUMN: range(len(traits)), REGIONS_COLUMN: [[]] * len(traits)}
    return train_seeded_forest(traits.assign(**columns), list(traits), trees)


def test_forest_matches_random_forest_classifier():
    rng = np.random.default_rng(0)
    traits = pd.DataFrame(rng.random((400, 5)), columns=list("abcde"))
    outcomes = rng.random(400) < traits["a"] * traits["b"] + 0.2 * traits["c"]
    result = train_on_traits(traits, outcomes, trees=1000)
    reference = RandomForestClassifier(1000, oob_score=True, random_state=0).fit(traits.rank(), outcomes)
    # With 370 out-of-bag trees per species, two independent forests differ by about 0.025.
    assert np.abs(result.out_of_bag.probability - reference.oob_decision_function_[:, 1]).mean() < 0.03
    gini = np.array(result.model.gini_importance)
    assert gini / gini.sum() == pytest.approx(reference.feature_importances_, abs=0.01)
    assert gini.sum() == pytest.approx(400 * 2 * outcomes.mean() * (1 - outcomes.mean()), rel=0.01)


def test_out_of_bag_probability_is_independent_of_own_outcome(dataset):
    plants, perturbed = dataset.training, dataset.training
    perturbed.loc[7, "naturalized"] = 1 - plants["naturalized"][7]
    before, after = (train_seeded_forest(table, dataset.design.predictors) for table in (plants, perturbed))
    assert (before.out_of_bag_mask == after.out_of_bag_mask).all()
    is_changed = before.out_of_bag.probability != after.out_of_bag.probability
    assert is_changed.any() and not is_changed[7]


def test_contributions_sum_to_difference_from_base_rate(screener, dataset):
    forest = screener.model.models.forest
    matrix = forest.encode(dataset.training)
    base_rate = forest.predict_matrix(np.full_like(matrix[:1], np.nan)).probability[0]
    assert base_rate == pytest.approx(
        (forest.naturalized_counts / forest.sample_counts)[forest.roots].mean(), abs=1e-6
    )
    expected = forest.predict_matrix(matrix).probability - base_rate
    assert forest.compute_contributions(matrix).sum(axis=1) == pytest.approx(expected, abs=2e-6)


def test_missingness_correlated_with_outcome_is_not_learned():
    rng = np.random.default_rng(0)
    outcomes = rng.random(400) < 0.5
    is_observed = rng.random(400) < np.where(outcomes, 0.95, 0.2)
    traits = pd.DataFrame({"mass": np.where(is_observed, rng.random(400), np.nan), "height": rng.random(400)})
    probability = train_on_traits(traits, outcomes, trees=200).out_of_bag.probability
    assert probability[~is_observed].mean() == pytest.approx(0.5, abs=0.08)


def test_prior_rescales_odds(dataset):
    plants, base_rate = dataset.training, dataset.training["naturalized"].mean()
    default, with_sample_prior, with_even_prior = (
        train_seeded_forest(plants, dataset.design.predictors, prior=prior).model.predict(plants).probability
        for prior in (None, 1 - base_rate, 0.5)
    )
    assert with_sample_prior == pytest.approx(default, abs=1e-6)
    positive, negative = default / base_rate, (1 - default) / (1 - base_rate)
    assert with_even_prior == pytest.approx(positive / (positive + negative), abs=1e-5)


@pytest.mark.parametrize("group", ["genus", "Family"])
def test_folds_and_bootstrap_samples_do_not_split_groups(simulated, group):
    dataset = validate_tables(simulated.species, folds={"count": 4, "group": group}).dataset
    plants = dataset.training
    labels = plants["family"] if group == "Family" else plants["species"].str.split().str[0]
    assert plants[FOLD_COLUMN].nunique() == 4
    assert (plants.groupby(labels)[FOLD_COLUMN].nunique() == 1).all()
    out_of_bag_mask = train_seeded_forest(plants, dataset.design.predictors).out_of_bag_mask
    assert (pd.DataFrame(out_of_bag_mask.T).groupby(labels).nunique() == 1).all(axis=None)


def test_forest_file_has_open_formats_and_version(screener, tmp_path, monkeypatch):
    screener.model.models.forest.save(path := tmp_path / "forest.npz")
    with zipfile.ZipFile(path) as archive:
        assert all(name.endswith((".npy", ".json")) for name in archive.namelist())
    monkeypatch.setattr(forest_module, "FORMAT_VERSION", 2)
    with pytest.raises(InputError, match="format 1"):
        Forest.load(path)


def test_released_forest_file_gives_same_probabilities():
    """Both files were written by commit b8cb919, from `simulate_flora(60, seed=3)` with 20 trees."""
    directory = Path(__file__).with_name("data")
    forest = Forest.load(directory / "simulated_forest_v1.npz")
    plants = pd.read_json(directory / "simulated_predictions_v1.json", precise_float=True)
    matrix = forest.encode(plants)
    assert np.isnan(matrix).any()
    assert forest.predict(plants).probability == pytest.approx(plants["expected_probability"], abs=1e-9)
    expected_contributions = np.stack(plants["expected_contributions"])
    assert forest.compute_contributions(matrix) == pytest.approx(expected_contributions, abs=1e-9)


def test_smoothed_vote_matches_recursive_shrinkage(screener, dataset):
    forest = screener.model.models.forest
    matrix = np.nan_to_num(forest.encode(dataset.training[:5]))
    shares = forest.naturalized_counts / forest.sample_counts

    def sum_changes(node, row):
        if forest.columns[node] < 0:
            return 0
        child = node + (
            forest.right_offsets[node] if row[forest.columns[node]] > forest.thresholds[node] else 1
        )
        draw_count = forest.sample_counts[node]
        return (shares[child] - shares[node]) * draw_count / (draw_count + 30) + sum_changes(child, row)

    expected = [np.mean([shares[root] + sum_changes(root, row) for root in forest.roots]) for row in matrix]
    assert forest.predict_matrix(matrix).smoothed.probability == pytest.approx(expected, abs=1e-6)


def test_printable_key_asks_only_for_important_predictors(screener):
    questions = screener.model.models["printable_key"].tree.questions
    assert {question.column for question in questions} <= set(screener.model.important_predictors)


@pytest.mark.parametrize("rule", ["published", "tuned"])
def test_printable_key_is_monotonic_in_the_record_count(permissive_screener, rule):
    tree = permissive_screener.model.models["printable_key"].select_rule(rule).tree
    plants = permissive_screener.model.dataset.training.assign(g_value=0.3)
    probabilities = [
        tree.predict_probability(plants.assign(regions_naturalized_elsewhere=count)) for count in range(9)
    ]
    assert np.diff(probabilities, axis=0).min() >= 0
    assert (probabilities[-1] > probabilities[0]).any()


def test_printable_key_without_important_predictor_decides_nothing(simulated):
    screener = fit_quick_screener(simulated.species, predictors=["leaf_habit"], decisions=ACCEPT_ALL)
    assert not screener.model.important_predictors
    assert set(screener.screen(simulated.species)["printable_key"]) == {"further analysis"}
