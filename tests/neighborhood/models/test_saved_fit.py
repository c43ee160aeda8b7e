"""The format of fit.json. woodcast's first release wrote the files in release_fit/, from simulated data."""

from pathlib import Path

import pandas as pd
import pytest

from tests.neighborhood.forests import IGNORE_NOTES, SIMULATED_SETTINGS
from woodcast.exceptions import InputError
from woodcast.neighborhood import api
from woodcast.neighborhood.models.saved_fit import SavedFit

pytestmark = IGNORE_NOTES

FIXTURE_DIRECTORY = Path(__file__).with_name("release_fit")
FIT_PATH = FIXTURE_DIRECTORY / "fit.json"


@pytest.mark.parametrize("same_plots", [False, True])
def test_released_fit_gives_the_released_predictions(same_plots):
    stems = pd.read_csv(FIXTURE_DIRECTORY / "stems.csv")
    plots = pd.DataFrame(
        [{"plot": "P02", "temperature_c": 6.5, "x_min": 0, "y_min": 0, "x_max": 45, "y_max": 45}]
    )
    expected = pd.read_csv(FIXTURE_DIRECTORY / "predictions.csv", dtype={"tree": "str"})
    expected = expected[expected["known_plot"] == same_plots].reset_index(drop=True)
    actual = api.predict(FIT_PATH, stems, plots, same_plots=same_plots, **SIMULATED_SETTINGS)
    actual = actual.dropna(subset="growth_mm", ignore_index=True)[expected.columns]
    assert len(expected) > 0
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False, rtol=1e-12)


def test_released_fit_round_trips_with_its_version(tmp_path):
    (expected := SavedFit.load(FIT_PATH)).save(tmp_path / "fit.json")
    assert SavedFit.load(tmp_path / "fit.json") == expected and expected.version == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"version": 4}', "format version 4"),
        ("a,b\n1,2", "not a saved"),
        ("{}", "not a saved"),
        (FIT_PATH.read_text().replace('"lasso_tree"', '"unknown_model"'), "not a saved"),
    ],
    ids=["newer version", "CSV", "no fields", "unknown member"],
)
def test_other_file_raises_input_error(content, message, tmp_path):
    (tmp_path / "fit.json").write_text(content)
    with pytest.raises(InputError, match=message):
        SavedFit.load(tmp_path / "fit.json")
