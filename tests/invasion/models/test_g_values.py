import numpy as np
import pandas as pd
import pytest

from woodcast.invasion.models.g_values import RangeIndex, assign_g_values
from woodcast.invasion.preprocessing.dataset import REGIONS_COLUMN


def test_g_values_match_manual_calculation():
    ranges = RangeIndex.from_lists([["A"], ["A", "B"], ["A", "B"], ["C"], []], {"D": "B", "C": "A", "B": "A"})
    outcomes = np.array([1.0, 0, 1, 0, 1])
    shares = ranges.compute_shares(outcomes)
    assert shares == pytest.approx({"A": 2 / 3, "B": 1 / 2, "C": 0, "D": 1 / 2})
    new_species = pd.DataFrame({REGIONS_COLUMN: [["A", "C"], ["D"], ["A", "unseen"], ["unseen"], []]})
    g_values = assign_g_values(new_species, shares)["g_value"].tolist()
    assert g_values == pytest.approx([1 / 3, 1 / 2, 2 / 3, np.nan, np.nan], nan_ok=True)
    # Without its only species, region C takes the share of A.
    leave_one_out = ranges.cross_fit(outcomes, folds=np.arange(5))
    assert leave_one_out == pytest.approx([1 / 2, 1, 1 / 4, 2 / 3, np.nan], nan_ok=True)


def test_cross_fit_equals_refit_without_each_fold():
    rng = np.random.default_rng(0)
    regions = pd.Series(
        [sorted(set(rng.choice(list("ABCDEFG"), 3))) for _ in range(600)], name=REGIONS_COLUMN
    )
    outcomes = rng.integers(2, size=600).astype(float)
    g_values = RangeIndex.from_lists(regions, {}).cross_fit(outcomes, np.arange(600))
    for row in (0, 255, 256, 599):
        shares = RangeIndex.from_lists(regions.drop(row), {}).compute_shares(np.delete(outcomes, row))
        assert g_values[row] == pytest.approx(assign_g_values(regions.to_frame(), shares)["g_value"][row])
