"""The block test against statsmodels with a dummy for each block, and against known truths."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.genmod.families import Binomial, Poisson, links
from statsmodels.genmod.generalized_linear_model import GLM

from woodcast.neighborhood.evaluation.block_test import run_block_test
from woodcast.neighborhood.evaluation.blocked_model import NotTestableError

FAMILIES = pytest.mark.parametrize("family", [Poisson(), Binomial(links.CLogLog())], ids=["growth", "deaths"])


def simulate_rows(family, effect, seed, block_count=20, block_size=30, slope_sd=0.0):
    """The tested term is correlated with the intercepts. Its slope varies among blocks by `slope_sd`."""
    rng = np.random.default_rng(seed)
    blocks = np.repeat(np.arange(block_count), block_size)
    intercepts, slopes = (rng.normal(0, sd, block_count)[blocks] for sd in (0.3, slope_sd))
    size, offset = rng.normal(size=len(blocks)), rng.uniform(-0.5, 0.5, len(blocks))
    term = rng.normal(size=len(blocks)) + 3 * intercepts
    mean = family.fitted(-0.7 + intercepts + 0.3 * size + (effect + slopes) * term + offset)
    response = rng.poisson(mean) if isinstance(family, Poisson) else rng.random(len(mean)) < mean
    return response.astype(float), size[:, None], term[:, None], blocks, offset


def run_test(family, response, size, terms, blocks, offset):
    rng = np.random.default_rng(0)
    return run_block_test(response, size, terms, blocks, family, offset=offset, flip_count=199, rng=rng)


@FAMILIES
def test_estimate_equals_a_glm_with_block_dummies(family):
    response, size, term, blocks, offset = rows = simulate_rows(family, 0.4, seed=1)
    design = np.column_stack([term, size, np.eye(20)[blocks]])
    expected = GLM(response, design, family, offset=offset).fit().params[0]
    assert run_test(family, *rows).estimate_coefficient(0)[0] == pytest.approx(expected, abs=0.005)


@FAMILIES
@pytest.mark.slow
def test_level_holds_under_dependence_within_blocks(family):
    p_values = [
        run_test(family, *simulate_rows(family, 0, seed, slope_sd=0.3)).p_value for seed in range(200)
    ]
    assert np.sum(np.array(p_values) <= 0.05) <= stats.binom.ppf(0.99, 200, 0.05)


@pytest.mark.parametrize("seed", range(8))
def test_interval_excludes_zero_exactly_if_the_test_rejects(seed):
    test = run_test(Poisson(), *simulate_rows(Poisson(), 0.12, seed))
    estimate, _ = test.estimate_coefficient(0)
    lower, upper = (test.find_confidence_limit(0, estimate, side) for side in (-1, 1))
    assert lower < estimate < upper
    assert (lower > 0 or upper < 0) == (test.p_value <= 0.05)


def test_columns_that_are_constant_within_blocks_change_nothing():
    response, size, term, blocks, offset = rows = simulate_rows(Poisson(), 0.1, seed=2)
    redundant_design = np.column_stack([size, 2 * size, np.sin(blocks)])
    actual = run_test(Poisson(), response, redundant_design, term, blocks, offset)
    np.testing.assert_allclose(actual.statistics, run_test(Poisson(), *rows).statistics, atol=0.01)


def test_block_without_deaths_is_left_out():
    family = Binomial(links.CLogLog())
    response, size, term, blocks, offset = simulate_rows(family, 0, seed=3)
    test = run_test(family, response * (blocks > 0), size, term, blocks, offset)
    assert test.block_count == 19
    np.testing.assert_array_equal(test.is_used, blocks > 0)


@pytest.mark.parametrize(
    ("shape", "message"), [((7, 30), "needs 8 blocks.* has 7"), ((10, 4), r"needs \d+ trees")]
)
def test_too_few_blocks_or_rows_are_not_testable(shape, message):
    response, *others = simulate_rows(Poisson(), 0, 4, *shape)
    with pytest.raises(NotTestableError, match=message):
        run_test(Poisson(), response + 1, *others)


def test_term_that_the_null_model_spans_is_not_testable():
    response, size, _, blocks, offset = simulate_rows(Poisson(), 0, seed=5)
    with pytest.raises(NotTestableError, match="do not differ"):
        run_test(Poisson(), response, size, size + blocks[:, None], blocks, offset)
