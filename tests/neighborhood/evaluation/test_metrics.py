import numpy as np
import pytest
from sklearn.metrics import r2_score

from woodcast.neighborhood.evaluation.metrics import compute_r_squared


@pytest.mark.parametrize("bias", [0, 5])
def test_r_squared_equals_scikit_learn(bias):
    observed, noise = np.random.default_rng(1).normal(3, 1, (2, 50))
    predicted = observed + bias + noise - 3
    assert compute_r_squared(observed, predicted) == pytest.approx(r2_score(observed, predicted), abs=1e-12)


@pytest.mark.parametrize(
    ("observed", "predicted"), [([1, 2], [1, 2]), ([2, 2, 2], [1, 2, 3]), ([1, 2, 3], [1, 2, np.nan])]
)
def test_r_squared_is_nan_where_it_is_undefined(observed, predicted):
    assert np.isnan(compute_r_squared(np.array(observed), np.array(predicted)))
