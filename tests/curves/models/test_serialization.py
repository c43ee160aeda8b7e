from pathlib import Path

import numpy as np
import pandas as pd

from woodcast.curves.config import PredictionSettings
from woodcast.curves.evaluation.ensemble import Ensemble
from woodcast.curves.models.serialization import load_posterior, load_posteriors, save_posteriors
from woodcast.curves.pipeline.predict import predict_new_species

# Written by the first release, from simulate(1, 6, 150, site_sd=0.1): MONOD2 with a site effect, two numeric
# traits and a category, and that release's predictions for NEW_SPECIES with seed 100. Never regenerate these.
RELEASE_DIRECTORY = Path(__file__).with_name("release_format_1")
NEW_SPECIES = pd.DataFrame(
    {"sla": [9.0, 40.0, 7.0], "stem_density": [0.6, 0.5, None], "habit": ["Tree", "Shrub", "Tree"]},
    index=pd.Index(["Typical", "Outside", "Incomplete"], name="species"),
)
MODEL = ("MONOD2", "all")


def test_released_posterior_gives_the_released_predictions():
    posterior = load_posterior(RELEASE_DIRECTORY / "posterior.nc")
    ensemble = Ensemble(NEW_SPECIES, {MODEL: posterior}, [MODEL], {MODEL: 1.0}, {MODEL: True})
    curves = predict_new_species(ensemble, NEW_SPECIES, PredictionSettings(), 100)["new_species_heights"]
    expected = pd.read_csv(RELEASE_DIRECTORY / "expected_heights.csv")
    pd.testing.assert_frame_equal(
        curves[list(expected)].iloc[::13].reset_index(drop=True), expected, rtol=1e-9
    )


def test_saved_posterior_gives_the_same_curves(small_results, tmp_path):
    model, age = ("HS3", "all"), np.array([1.0, 9.0])
    original = small_results.fits.posteriors[model]
    save_posteriors({model: original}, tmp_path / "manifest.json", simulated=True)
    expected, actual = (
        [
            posterior.get_species_curve("Shrub 02").predict_log_height(age),
            posterior.draw_new_species_curve("Shrub 02", small_results.data.traits, 1).predict_log_height(
                age
            ),
            posterior.predict_plant_sd(age),
        ]
        for posterior in (original, load_posteriors([tmp_path / "manifest.json"])[model])
    )
    np.testing.assert_array_equal(actual, expected)


def test_saving_deletes_outdated_posteriors_and_keeps_other_files(tmp_path):
    for name in ("specific.nc", "my_copy.nc"):
        (tmp_path / name).touch()
    save_posteriors({}, tmp_path / "manifest.json", simulated=False)
    assert {path.name for path in tmp_path.iterdir()} == {"manifest.json", "my_copy.nc"}
