"""The contract of every model in the registry."""

import pkgutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.invasion.conftest import ALL_MODELS_SETTINGS, QUICK_SETTINGS, create_study
from woodcast.invasion.config import DecisionSettings
from woodcast.invasion.evaluation.decision_rules import compute_thresholds
from woodcast.invasion.evaluation.lookup import select_rows
from woodcast.invasion.models.collection import ModelCollection
from woodcast.invasion.models.cross_validation import cross_validate
from woodcast.invasion.models.interface import Prediction
from woodcast.invasion.models.registry import MODELS
from woodcast.invasion.pipeline.validate import validate_keys
from woodcast.invasion.preprocessing.dataset import FOLD_COLUMN
from woodcast.invasion.reporting.screening_page import render_screening_page
from woodcast.io.serialization import JsonRecord
from woodcast.snakemake_support.settings import dump_settings, load_settings

STUDY = create_study(**QUICK_SETTINGS, **ALL_MODELS_SETTINGS)


def cross_validate_all(dataset, threads=1):
    """Fit with only the settings that the registry declares, as the rules do."""
    setting_names = [name for spec in MODELS.values() for name in spec.settings]
    study = load_settings(type(STUDY), dump_settings(STUDY, setting_names))
    keys, _ = validate_keys(STUDY.key_files, dataset)
    return cross_validate(list(MODELS.values()), dataset, keys, study, seed=1, threads=threads)[1]


@pytest.fixture(params=MODELS)
def name(request):
    return request.param


@pytest.fixture
def model(screener, name):
    return screener.model.models[name]


@pytest.fixture(scope="module")
def predictions(dataset):
    return cross_validate_all(dataset)


@pytest.fixture(scope="module")
def threaded_predictions(dataset):
    return cross_validate_all(dataset, threads=2)


@pytest.fixture(scope="module")
def perturbed_fold(dataset):
    """The predictions with fold 1's outcomes inverted and one species' traits changed, and that species."""
    plants = dataset.plants.copy()
    is_held_out = plants[FOLD_COLUMN] == 1
    plants.loc[is_held_out, "naturalized"] = 1 - plants["naturalized"]
    row = plants.index[is_held_out][0]
    plants.loc[row, ["height_m", "leaf_habit"]] = [1e6, "Unseen level"]
    return cross_validate_all(replace(dataset, plants=plants)), plants["species"][row]


def test_model_has_registered_class(model, name):
    assert type(model) is pkgutil.resolve_name(MODELS[name].model_class)


def test_probability_is_within_its_bounds(predictions, name):
    rows = select_rows(predictions, model=name)
    assert rows["probability"].between(rows["min_probability"] - 1e-12, rows["max_probability"] + 1e-12).all()
    assert rows[["min_probability", "max_probability", "answered_share"]].stack().between(0, 1).all()


def test_tuned_rule_has_out_of_bag_predictions(predictions, name):
    spec = MODELS[name]
    tuning_rows = select_rows(predictions, model=spec.surrogate_of or name, is_out_of_bag=True)
    assert "tuned" not in spec.rules or len(tuning_rows)


def test_prediction_ignores_outcomes_and_other_rows(model, dataset):
    plants = dataset.training
    subset = plants[::-3].assign(naturalized=np.nan)
    assert model.predict(subset).probability == pytest.approx(model.predict(plants).probability[::-3])


def test_empty_table_gives_empty_prediction(model, name, dataset):
    plants = dataset.training[:0]
    assert model.predict(plants).to_frame(name, plants).empty


def test_unseen_level_equals_missing_value(model, dataset):
    plants = dataset.training
    unseen, missing = (
        model.predict(plants.assign(vegetative_spread=pd.Series(level, plants.index, "str")))
        for level in ("Unseen level", None)
    )
    assert np.array_equal(unseen.probability, missing.probability)


def test_serialization_preserves_predictions(model, name, dataset, tmp_path):
    models, forest_path = ModelCollection({name: model}), tmp_path / name / "forest.npz"
    models.save(tmp_path / "models.json", {name: forest_path})
    loaded = ModelCollection.load([tmp_path / "models.json", *[forest_path] * MODELS[name].is_forest])
    pd.testing.assert_frame_equal(
        loaded.predict(dataset.plants), models.predict(dataset.plants), check_exact=True
    )


def test_result_is_independent_of_thread_count(predictions, threaded_predictions, name):
    expected, actual = (select_rows(table, model=name) for table in (predictions, threaded_predictions))
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)


def test_held_out_fold_affects_neither_model_nor_thresholds(predictions, perturbed_fold, name):
    perturbed_predictions, perturbed_species = perturbed_fold

    def select_results(table):
        rows = select_rows(table, fold=1)
        other_species = rows[rows["species"] != perturbed_species].drop(columns="naturalized")
        return [
            select_rows(result, model=name)
            for result in (other_species, compute_thresholds(rows, DecisionSettings()))
        ]

    for expected, actual in zip(
        select_results(predictions), select_results(perturbed_predictions), strict=True
    ):
        assert len(expected)
        pd.testing.assert_frame_equal(actual, expected, check_exact=True)


class ConstantModel(JsonRecord):
    def predict(self, plants):
        return Prediction(np.full(len(plants), 0.3))


def test_screening_page_omits_a_model_without_questions(screener, monkeypatch):
    expected_page = render_screening_page(screener.model, "test", "")
    monkeypatch.setitem(MODELS, "constant", replace(MODELS["cart"], name="constant", label="Constant"))
    monkeypatch.setitem(screener.model.models, "constant", ConstantModel())
    assert render_screening_page(screener.model, "test", "") == expected_page
