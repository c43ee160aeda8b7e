import numpy as np
import pytest

from woodcast.curves.evaluation.trajectories import estimate_age_at_height


def test_age_at_height_is_interpolated_and_is_nan_outside_the_grid():
    age, cm_per_year = np.linspace(1, 20, 400), np.linspace(10, 30, 1001)
    log_height = np.log(age[:, None] * cm_per_year)
    inside, above, below = (estimate_age_at_height(age, log_height, target) for target in (100, 500, 5))
    assert [inside[name] for name in ("age_lower_90", "age", "age_upper_90")] == pytest.approx(
        [100 / 29, 5, 100 / 11], rel=1e-3
    )
    assert np.isnan(above["age"]) and above["probability_reached"] == pytest.approx(0.25, abs=0.01)
    assert "median: not reached by 20 years" in above["remark"]
    assert np.isnan(below["age"]) and "median: before 1 years" in below["remark"]
