import arviz as az
import numpy as np
import pytest

from woodcast.curves.models.convergence import compute_rhat_and_ess


@pytest.mark.parametrize("length", [200, 201])
def test_rhat_and_ess_equal_arviz(length):
    rng = np.random.default_rng(0)
    autocorrelation = np.array([0.0, 0.5, 0.97, -0.6, 0.3, 0.3, 0.3])[:, None]
    draws = rng.standard_normal((len(autocorrelation), 4, length))
    for step in range(1, length):
        draws[:, :, step] += autocorrelation * draws[:, :, step - 1]
    draws[4, 0] += 3  # a chain in another mode
    draws[5, 0] *= 4  # a chain with another variance
    draws[6] = draws[6].round()  # ties
    rhat, ess = compute_rhat_and_ess(draws)
    assert rhat == pytest.approx([float(az.rhat(quantity)) for quantity in draws], rel=1e-9)
    assert ess == pytest.approx([float(az.ess(quantity, method="bulk")) for quantity in draws], rel=1e-9)
