"""A score test and confidence intervals for GLM terms, valid under any dependence within spatial blocks.

Each block has its own intercept, so rows are compared only within a block, and differences among plots or
large soil patches cannot pass for an effect. The scores are summed by block, and their null distribution
comes from flipping the signs of those sums at random.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy.optimize import brentq
from statsmodels.genmod.families import Family

from woodcast.neighborhood.evaluation.blocked_model import BlockedModel, NotTestableError, fit_blocked_model
from woodcast.neighborhood.evaluation.significance import SIGNIFICANCE_LEVEL
from woodcast.neighborhood.preprocessing.columns import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class BlockTest:
    """A test that no term has an effect. Its statistic is the largest absolute studentized score.

    is_used: the input rows that lie in informative blocks. All other arrays hold only those rows.
    signs: a row for each sign flip, and a column for each block.
    """

    is_used: BoolArray
    null_model: BlockedModel
    null_predictor: FloatArray
    terms: FloatArray
    signs: FloatArray

    @property
    def block_count(self) -> int:
        return self.signs.shape[1]

    @cached_property
    def statistics(self) -> FloatArray:
        return self.null_model.compute_statistics(self.null_predictor, self.terms, self.signs)

    @property
    def strongest_term(self) -> int:
        return int(np.abs(self.statistics[0]).argmax())

    @property
    def p_value(self) -> float:
        maxima = np.abs(self.statistics).max(axis=1)
        return float(np.mean(maxima >= maxima[0] - 1e-9))

    def select_best_term(self) -> int:
        """Return the significant term with the lowest deviance, or the strongest term if none is significant.

        Studentized scores saturate for large effects, so they cannot rank those.
        """
        terms = np.flatnonzero(np.abs(self.statistics[0]) > _compute_critical_value(self.statistics)).tolist()
        if len(terms) < 2:
            return self.strongest_term
        family, response = self.null_model.family, self.null_model.response
        return int(min(terms, key=lambda term: family.deviance(response, self.estimate_coefficient(term)[1])))

    def estimate_coefficient(self, term: int) -> tuple[float, FloatArray]:
        """Return the coefficient of one term added to the null model, and that model's fitted means."""
        null, scale = self.null_model, self.terms[:, term].std()
        design = np.column_stack([null.design, self.terms[:, term] / scale])
        model = replace(null, design=design)
        predictor, coefficients = model.fit(self.null_predictor)
        return float(coefficients[-1] / scale), null.family.fitted(predictor)

    def compute_rejection_margin(self, term: int, coefficient: float, side: int) -> float:
        """Return a value above 0 if the term's true coefficient is shown to lie below (`side` 1) or above
        (`side` -1) `coefficient`. The critical value allows for the number of terms.
        """
        model, column = self.null_model, self.terms[:, [term]]
        centered = (column - model.compute_stratum_means(column, np.ones(len(column))))[:, 0]
        predictor, _ = model.fit(self.null_predictor + coefficient * centered)
        statistics = model.compute_statistics(predictor, self.terms, self.signs)
        return float(-side * statistics[0, term]) - _compute_critical_value(statistics)

    def find_confidence_limit(self, term: int, estimate: float, side: int) -> float:
        """Return the lower (`side` -1) or upper (`side` 1) 95% limit of a coefficient, or NaN if none exists.

        The limit inverts the test, so a term's interval excludes 0 if the term is significant.
        """

        @cache
        def compute_margin(coefficient: float) -> float:
            return self.compute_rejection_margin(term, coefficient, side)

        scale = self.terms[:, term].std()
        candidates = list(estimate + side * np.array([0.1, 0.3, 1, 2]) / scale)
        if side * estimate < 0:
            candidates.append(0.0)
        inner = estimate
        try:
            for outer in sorted(candidates, key=lambda candidate: side * candidate):
                if compute_margin(inner) <= 0 < compute_margin(outer):
                    return float(brentq(compute_margin, inner, outer, xtol=0.001 / scale))
                inner = outer
        except NotTestableError:
            pass  # The fit diverges at a coefficient this far from the estimate.
        return np.nan


def run_block_test(
    response: FloatArray,
    null_design: FloatArray,
    tested_terms: FloatArray,
    blocks: IntArray,
    family: Family,
    *,
    flip_count: int,
    rng: np.random.Generator,
    offset: FloatArray | None = None,
    strata: IntArray | None = None,
) -> BlockTest:
    """Test whether any column of `tested_terms` adds to a GLM of `response` on `null_design`.

    The arguments of the null model are those of `fit_blocked_model`.

    Raises NotTestableError if too few blocks or rows remain, no term varies, or the fit diverges.
    """
    if (flip_count + 1) * SIGNIFICANCE_LEVEL < 1:
        raise NotTestableError(f"`uncertainty.permutations` is {flip_count}, and the test needs 19")
    model, is_used, predictor = fit_blocked_model(response, null_design, blocks, family, offset, strata)
    signs = rng.choice(np.array([-1.0, 1.0]), (flip_count, model.block_count))
    test = BlockTest(is_used, model, predictor, tested_terms[is_used], signs)
    if not test.statistics.any():
        raise NotTestableError("nearby trees do not differ in the neighbors that the test compares")
    return test


def _compute_critical_value(statistics: FloatArray) -> float:
    maxima = np.abs(statistics).max(axis=1)
    return float(np.quantile(maxima, 1 - SIGNIFICANCE_LEVEL, method="inverted_cdf")) + 1e-9
