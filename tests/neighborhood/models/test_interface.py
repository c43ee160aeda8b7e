"""The contract of every model in the registry."""

import json
import pkgutil
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from tests.neighborhood.forests import IGNORE_NOTES, QUICK_SETTINGS, SMALL_DESIGN, simulate_commonest_species
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.models.batch import BatchResult
from woodcast.neighborhood.models.ensemble import parse_predictor
from woodcast.neighborhood.models.registry import MODELS
from woodcast.neighborhood.models.training_sets import generate_training_sets
from woodcast.neighborhood.outputs import TABLES
from woodcast.neighborhood.pipeline.fit import fit_batch
from woodcast.snakemake_support.settings import dump_settings, load_settings

pytestmark = [IGNORE_NOTES, pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)]

SETTINGS = NeighborhoodSettings(**QUICK_SETTINGS)


@pytest.fixture(scope="module")
def neighborhoods():
    return simulate_commonest_species(1, SMALL_DESIGN)[0]


@pytest.fixture(scope="module")
def training_set(neighborhoods):
    return next(generate_training_sets(neighborhoods, "1", SETTINGS, 100))


def fit_model(model, neighborhoods, training_set):
    """Fit with only the settings that the model's rule passes."""
    values = dump_settings(SETTINGS, ["splits", "folds", "pooling", *model.settings])
    settings = load_settings(NeighborhoodSettings, values)
    return pkgutil.resolve_name(model.function)(neighborhoods, training_set, settings)


def test_outputs_match_the_specification(model, neighborhoods, training_set):
    result = fit_model(model, neighborhoods, training_set)
    assert set(result.outputs) == {*model.methods, *model.ensemble_priors}
    assert set(result.tables) <= {spec.name for spec in TABLES}
    for name, output in result.outputs.items():
        assert output.predictions.shape == (len(neighborhoods),) and np.isfinite(output.predictions).all()
        if name in model.ensemble_priors:
            assert output.predictor is not None
            np.testing.assert_array_equal(np.isnan(output.out_of_fold), training_set.is_test)
        if output.predictor is not None:
            predictor = parse_predictor(name, json.loads(json.dumps(asdict(output.predictor))))
            np.testing.assert_allclose(predictor.predict(neighborhoods), output.predictions, rtol=1e-9)


def test_growth_of_test_trees_changes_no_result(model, neighborhoods, training_set):
    growth = neighborhoods.growth + 5 * training_set.is_test
    changed = replace(neighborhoods, trees=neighborhoods.trees.assign(growth_mm=growth))
    expected, actual = (fit_model(model, data, training_set) for data in (neighborhoods, changed))
    for name, output in expected.outputs.items():
        np.testing.assert_equal(asdict(actual.outputs[name]), asdict(output))
    for name, table in expected.tables.items():
        pd.testing.assert_frame_equal(actual.tables[name], table, check_exact=True)


def test_batch_result_round_trips_through_its_files(model, neighborhoods, tmp_path):
    expected = fit_batch(model.function, neighborhoods, "1", SETTINGS, 100)
    expected.save(tmp_path / "manifest.json")
    actual = BatchResult.load(tmp_path / "manifest.json")
    assert actual.parameters == expected.parameters
    pd.testing.assert_frame_equal(actual.predictions, expected.predictions, check_exact=True)
    for name, table in expected.tables.items():
        pd.testing.assert_frame_equal(actual.tables[name], table, check_exact=True)
