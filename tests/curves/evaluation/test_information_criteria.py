import arviz as az
import numpy as np
import pytest
import xarray as xr

from woodcast.curves.evaluation.information_criteria import compute_log_likelihood
from woodcast.curves.models.forecasts import iterate_species_blocks


def test_information_criteria_equal_arviz(small_results):
    posterior, blocks = (
        small_results.fits.posteriors["HS3", "none"],
        iterate_species_blocks(small_results.data.heights),
    )
    log_likelihood = np.vstack([compute_log_likelihood(posterior, *block) for block in blocks])
    group = xr.Dataset({"y": (("chain", "draw", "row"), log_likelihood.T[None])})
    loo = az.loo(xr.DataTree.from_dict({"log_likelihood": group}), reff=1.0)
    row = small_results.tables["information_criteria"].set_index("trait_set").loc["none"]
    assert row[["elpd_loo", "elpd_loo_se", "p_loo"]].tolist() == pytest.approx(
        [loo.elpd, loo.se, loo.p], rel=1e-6
    )
    assert row["elpd_waic"] == pytest.approx(loo.elpd, abs=2)
