import numpy as np
import pandas as pd
import pytest
from scipy import stats

from woodcast.curves.evaluation.stacking import average_forecasts, select_models, stack_held_out_forecasts
from woodcast.curves.models.forecasts import QUANTILE_PROBABILITIES, build_forecast, get_quantiles


def build_normal_forecast(mean, sd, cell_count=4):
    quantiles = np.tile(stats.norm.ppf(QUANTILE_PROBABILITIES, mean, sd), (cell_count, 1))
    return build_forecast(range(cell_count), np.full(cell_count, mean), quantiles)


def test_average_of_normal_forecasts_has_their_mean_location_and_scale():
    average = average_forecasts([build_normal_forecast(3, 0.2), build_normal_forecast(5, 0.6)])
    assert get_quantiles(average) == pytest.approx(get_quantiles(build_normal_forecast(4, 0.4)))


def test_only_clearly_worse_models_are_dropped():
    difficulty, noise = np.linspace(0.2, 1, 10), np.tile([0.1, -0.1], 5)
    species_crps = np.column_stack([difficulty + 0.02 + noise, difficulty, difficulty + 0.02 + noise / 10])
    assert select_models(species_crps).tolist() == [True, True, False]


def test_species_own_score_does_not_select_its_models():
    """The second model is better only for species d, and by enough to be selected whenever d counts."""
    species_crps = pd.DataFrame(
        {"first": [0.3, 0.3, 0.3, 2.0], "second": [0.4, 0.41, 0.42, 0.1]}, list("abcd")
    )
    forecasts = [build_normal_forecast(3, 1), build_normal_forecast(5, 1)]
    stacked = stack_held_out_forecasts(forecasts, species_crps, pd.DataFrame({"species": list("abcd")}))
    assert stacked["median"].tolist() == [4, 4, 4, 3]
