"""The notebook entry. test_workflow.py compares its results with the workflow's."""

import arviz as az
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

from tests.conftest import read_first_code_block
from tests.curves.models.test_serialization import RELEASE_DIRECTORY
from woodcast.curves.api import fit_curves, open_posterior
from woodcast.curves.models.serialization import load_posterior, save_posteriors
from woodcast.curves.simulate import TRUE_SIGMA, simulate
from woodcast.exceptions import InputError


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_documented_example_runs():
    namespace = {}
    exec(read_first_code_block("curves.md", "python"), namespace)
    assert len(namespace["ages"]) == 3 and namespace["ranking"]["trait_set"].iloc[0] == "all"


def test_predict_warns_of_a_wrong_trait_unit_and_of_excluded_rows(small_results, small_survey):
    row = small_survey.traits.head(1)
    with pytest.warns(UserWarning) as record:
        small_results.predict(pd.concat([row, row]).assign(stem_density=600))
    assert [str(warning.message) for warning in record] == [
        "Excluded from new_species (repeats another row): row 2.",
        "New species with a trait outside the fitted range, and so extrapolated: Shrub 01.",
    ]
    assert record[0].filename == __file__


def test_arviz_compares_and_checks_saved_posteriors(small_results, tmp_path):
    save_posteriors(small_results.fits.posteriors, tmp_path / "manifest.json", simulated=True)
    trees = {name: open_posterior(tmp_path / f"{name}.nc") for name in ("none", "all")}
    expected = small_results.tables["information_criteria"].set_index("trait_set")["elpd_loo"]
    assert az.compare(trees, round_to="none")["elpd"].to_dict() == pytest.approx(expected.to_dict(), abs=1)
    xr.testing.assert_allclose(trees["all"], small_results.posterior("HS3", "all"))
    predicted, observed = (
        trees["all"][group]["log_height"] for group in ("posterior_predictive", "observed_data")
    )
    assert np.std(predicted.mean(["chain", "draw"]) - observed) == pytest.approx(TRUE_SIGMA, rel=0.2)
    assert az.plot_ppc_dist(trees["all"], num_samples=5, backend="none") is not None


@pytest.mark.filterwarnings("ignore:Estimated shape parameter")
def test_released_posterior_needs_its_heights_for_arviz():
    path, heights = RELEASE_DIRECTORY / "posterior.nc", simulate(1, 6, 150, site_sd=0.1).heights
    with pytest.raises(InputError, match="Pass them as `heights`"):
        open_posterior(path)
    tree = open_posterior(path, heights)
    assert "site" in tree["posterior"]
    row, draw = heights.iloc[0], tree["posterior"].to_dataset().isel(chain=1, draw=2).sel(species="Shrub 01")
    x = row["age"] / np.exp(load_posterior(path).scaling.log_reference_age)
    curve = np.exp(draw["alpha"]) * x / (np.exp(draw["beta"]) + x)
    expected = stats.norm.logpdf(np.log(row["height"]), curve, np.hypot(draw["sigma"], draw["site_sd"]))
    assert tree["log_likelihood"]["log_height"][1, 2, 0].item() == pytest.approx(expected)
    assert az.loo(tree).n_data_points == len(heights)


def test_invalid_arguments_raise_input_errors(small_results, unconverged_results, small_survey):
    heights, traits = small_survey.heights, small_survey.traits
    with pytest.raises(InputError, match="Did you mean 'forms'"):
        fit_curves(heights, height_unit="cm", form="HS3")
    with pytest.raises(InputError, match="Remove new_species"):
        fit_curves(heights, height_unit="cm", new_species=traits)
    with pytest.raises(InputError, match="Did you mean 'target_heights_cm'"):
        small_results.predict(traits, target_heights=50)
    with pytest.raises(InputError, match="no column 'sla'"):
        small_results.predict(traits.drop(columns="sla"))
    with pytest.raises(InputError, match="age_unit"):
        small_results.validate(heights, traits, height_unit="cm", age_unit="weeks")
    with pytest.raises(InputError, match="No fit converged"):
        unconverged_results.predict(traits)
