"""Keys and matrices: their files, their decisions, and the fitted trees that become keys."""

import numpy as np
import pandas as pd
import pytest

from woodcast.exceptions import InputError
from woodcast.invasion.config import EXAMPLE_KEY_DIRECTORY, KeyFiles
from woodcast.invasion.evaluation.lookup import select_rows
from woodcast.invasion.models.cart import fit_pruned_tree
from woodcast.invasion.models.decisions import ACCEPT, FURTHER_ANALYSIS, REJECT, Thresholds
from woodcast.invasion.models.g_values import assign_g_values, cross_fit_g_values
from woodcast.invasion.models.keys.files import read_key_file, write_key_file
from woodcast.invasion.models.keys.key import Key
from woodcast.invasion.models.keys.matrix import Matrix
from woodcast.invasion.models.keys.training import fit_matrix, refit_worst_branch
from woodcast.invasion.models.registry import MODELS
from woodcast.invasion.models.trees import ImputedSample
from woodcast.invasion.pipeline.validate import validate_keys
from woodcast.invasion.preprocessing.dataset import GROUP_COLUMN, REGIONS_COLUMN
from woodcast.invasion.preprocessing.traits import G_VALUE

PUBLISHED_THRESHOLDS = Thresholds(0.12, 0.28)
TWO_STEP_KEY = Key.model_validate(
    {
        "title": "Two steps",
        "steps": {
            "1": {"column": "invades", "is": True, "if_yes": REJECT, "if_no": "2"},
            "2": {"column": "height", "at_least": 5, "if_yes": REJECT, "if_no": ACCEPT},
        },
    }
)


@pytest.fixture
def training_with_g_values(screener, dataset):
    return assign_g_values(dataset.training, screener.model.models["cart"].region_shares)


@pytest.fixture
def two_cause_plants():
    """Species whose outcome depends on `invades` and `wings`, and not on `height` or `noise`."""
    rng = np.random.default_rng(0)
    causes = {name: rng.random(600) < 0.4 for name in ("invades", "wings")}
    probability = np.select(list(causes.values()), [0.97, 0.8], 0.01)
    columns = {"height": 1.0, "noise": rng.random(600), GROUP_COLUMN: range(600), REGIONS_COLUMN: [[]] * 600}
    outcomes = (rng.random(600) < probability).astype(float)
    return pd.DataFrame(causes, dtype="boolean").assign(naturalized=outcomes, **columns)


def compute_accuracy(decisions, plants):
    return (decisions == np.where(plants["invades"] | plants["wings"], REJECT, ACCEPT)).mean()


@pytest.mark.parametrize(
    ("invades", "height", "expected"),
    [
        (True, np.nan, REJECT),
        (False, 5, REJECT),
        (False, 4.9, ACCEPT),
        (None, 9, REJECT),
        (None, 1, FURTHER_ANALYSIS),
        (False, np.nan, FURTHER_ANALYSIS),
    ],
)
def test_missing_value_decides_only_if_both_branches_agree(invades, height, expected):
    plants = pd.DataFrame({"invades": pd.array([invades], "boolean"), "height": [height]})
    assert TWO_STEP_KEY.classify(plants).item() == expected


@pytest.mark.parametrize(
    ("fleshy_fruit", "g_value", "key_decision", "expected"),
    [
        (True, 0.35, FURTHER_ANALYSIS, REJECT),
        (False, 0.19, FURTHER_ANALYSIS, ACCEPT),
        (False, 0.2, FURTHER_ANALYSIS, FURTHER_ANALYSIS),
        (None, 0.9, FURTHER_ANALYSIS, FURTHER_ANALYSIS),
        (True, 0.9, ACCEPT, ACCEPT),
    ],
)
def test_matrix_reassesses_only_undecided_species(fleshy_fruit, g_value, key_decision, expected):
    matrix = read_key_file(EXAMPLE_KEY_DIRECTORY / "simulated-matrix.yaml", Matrix)
    plants = pd.DataFrame({"fleshy_fruit": pd.array([fleshy_fruit], "boolean"), "g_value": [g_value]})
    assert matrix.reassess(plants, np.array([key_decision])).item() == expected


def test_modified_key_replaces_only_its_branch(dataset, training_with_g_values):
    keys, _ = validate_keys(
        KeyFiles(key="example:simulated", modified_key="example:simulated-modified"), dataset
    )
    plants = training_with_g_values.dropna(subset=dataset.design.predictors)
    in_branch = (
        ~plants["invades_elsewhere"] & (plants["vegetative_spread"] != "Rapid") & plants["quick_maturity"]
    )
    conditions = [plants["g_value"] >= 0.3, plants["fleshy_fruit"].to_numpy(bool)]
    branch_decisions = np.select(conditions, [REJECT, FURTHER_ANALYSIS], ACCEPT)
    assert in_branch.sum() > 5
    expected = np.where(in_branch.to_numpy(bool), branch_decisions, keys.key.classify(plants))
    assert (keys.modified_key.classify(plants) == expected).all()


@pytest.mark.parametrize("path", sorted(EXAMPLE_KEY_DIRECTORY.glob("*.yaml")), ids=lambda path: path.stem)
def test_example_keys_are_labelled_as_examples(path):
    key = read_key_file(path, Matrix if "matrix" in path.stem else Key)
    assert key.title.startswith("Example")
    assert "not" in key.note and "published" in key.note


@pytest.mark.parametrize(
    ("steps", "expected_message"),
    [
        ("a: {column: fleshy_fruit, is: yes, if_yes: rejected, if_no: accept}", "neither a step nor"),
        ("a: {column: fleshy_fruit, is: yes, if_yes: a, if_no: accept}", "cycle"),
        ("a: {column: fleshy_frut, is: yes, END}", "Did you mean 'fleshy_fruit'"),
        ("a: {column: leaf_habit, is: Evergren, END}", "Did you mean 'Evergreen'"),
        ("a: {column: leaf_habit, above: 2, END}", "holds categories"),
        ("a: {column: height_m, is: 2, END}", "holds numbers"),
        ("a: {column: fleshy_fruit, is: often, END}", "holds yes and no"),
        ("a: {column: height_m, above: 2, below: 4, END}", "exactly one"),
        ("a: {column: height_m, above: 2, END}, a: {column: height_m, above: 3, END}", "occurs twice"),
        ("a: {column: height_m, above: 2, END}, b: {column: height_m, above: 3, END}", "no answer leads"),
        ("a: [", "not valid YAML"),
    ],
)
def test_invalid_key_raises_input_error(dataset, tmp_path, steps, expected_message):
    path = tmp_path / "invalid.yaml"
    path.write_text(f"title: Test\nsteps: {{{steps.replace('END', 'if_yes: reject, if_no: accept')}}}")
    with pytest.raises(InputError, match=f"invalid.yaml.*{expected_message}"):
        validate_keys(KeyFiles(key=str(path)), dataset)


def test_numbered_steps_and_variant_spellings_are_parsed(dataset, tmp_path):
    path = tmp_path / "key.yaml"
    path.write_text(
        "title: Test\nsteps:\n  1: {column: Fleshy Fruit, is: 1, if_yes: 2, if_no: accept}\n"
        "  2: {column: vegetative spread, is: [None, SLOW], if_yes: accept, if_no: reject}"
    )
    plants = dataset.plants.dropna(subset="vegetative_spread")
    decisions = validate_keys(KeyFiles(key=str(path)), dataset)[0].key.classify(plants)
    assert (
        (decisions == REJECT) == (plants["fleshy_fruit"] & (plants["vegetative_spread"] == "Rapid"))
    ).all()


@pytest.mark.parametrize("name", [name for name, spec in MODELS.items() if spec.key_file])
def test_exported_key_round_trips(screener, tmp_path, name):
    key = screener.model.models[name].export_key(PUBLISHED_THRESHOLDS)
    write_key_file(key, path := tmp_path / "key.yaml", simulated=True)
    assert read_key_file(path, type(key)) == key


def test_exported_cart_gives_same_decisions(screener, training_with_g_values):
    key = screener.model.models["cart"].export_key(PUBLISHED_THRESHOLDS)
    expected = select_rows(screener.tables["decisions"], model="cart", validation="training")["decision"]
    assert key.classify(training_with_g_values).tolist() == expected.tolist()


def test_pruned_tree_splits_only_on_causes(two_cause_plants):
    tree = fit_pruned_tree(two_cause_plants, ["invades", "noise", "wings"], {}, np.random.default_rng(0))
    assert [step.column for step in tree.steps.values()] == ["invades", "wings"]


def test_tree_does_not_learn_the_fold_from_g_values():
    """One region, and a large genus that naturalized: its fold gets the lowest cross-fitted G-value."""
    rng, is_large_genus = np.random.default_rng(0), np.arange(300) < 100
    columns = {GROUP_COLUMN: np.where(is_large_genus, 0, np.arange(300)), REGIONS_COLUMN: [["Asia"]] * 300}
    plants = pd.DataFrame(columns).assign(
        naturalized=(is_large_genus | (rng.random(300) < 0.2)).astype(float)
    )
    plants, _ = cross_fit_g_values(plants, {}, rng)
    assert plants[G_VALUE].corr(plants["naturalized"]) < -0.5
    regressor = ImputedSample.from_plants(plants, [G_VALUE], rng).fit_tree(plants["naturalized"].to_numpy())
    assert regressor.get_n_leaves() == 1


def test_leaf_probability_is_its_share_of_naturalizers_despite_the_constraint():
    g_values, has_wings = np.repeat([0.2, 0.8], 100), np.tile(np.arange(100) < 10, 2)
    outcomes = ((g_values > 0.5) != has_wings).astype(float)
    plants = pd.DataFrame(
        {G_VALUE: g_values, "wings": pd.array(has_wings, "boolean"), "naturalized": outcomes}
    )
    sample = ImputedSample.from_plants(plants, [G_VALUE, "wings"], np.random.default_rng(0))
    tree = sample.convert_to_key(sample.fit_tree(outcomes), "Test", outcomes)
    leaves = sorted((leaf.species_count, leaf.probability) for leaf in tree.leaves.values())
    assert leaves == [(10, 0), (10, 1), (90, 0), (90, 1)]


def test_refitted_branch_improves_accuracy(two_cause_plants):
    plants = two_cause_plants
    modified_key = refit_worst_branch(TWO_STEP_KEY, plants, ["noise", "wings"], np.random.default_rng(0))
    assert modified_key.steps["1"] == TWO_STEP_KEY.steps["1"]
    assert len(modified_key.steps) <= 12
    assert compute_accuracy(TWO_STEP_KEY.classify(plants), plants) < 0.8
    assert compute_accuracy(modified_key.classify(plants), plants) > 0.9


def test_fitted_matrix_selects_causal_trait(two_cause_plants):
    plants = two_cause_plants.assign(height=np.nan)
    matrix = fit_matrix(TWO_STEP_KEY, plants, ["noise", "wings"], np.random.default_rng(0))
    assert matrix.traits[0].column == "wings"
    assert compute_accuracy(matrix.reassess(plants, TWO_STEP_KEY.classify(plants)), plants) > 0.95
