"""A GLM with an intercept for each spatial block, whose blocks are the replicates."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import orth
from statsmodels.genmod.families import Family
from statsmodels.genmod.generalized_linear_model import GLM

from woodcast.neighborhood.preprocessing.columns import BoolArray, FloatArray, IntArray

MIN_BLOCKS = 8
MIN_RESIDUAL_DEGREES_OF_FREEDOM = 30
_MAX_ITERATIONS = 25
# On the link scale. Projecting the scores removes the first-order effect of the remaining error.
_TOLERANCE = 0.02
# Beyond this range a probability is 0 or 1 in effect, as where no tree of some size died, or all did.
_PREDICTOR_RANGE = (-12, 6)


class NotTestableError(Exception):
    """The data cannot support the test. The message is the reason, as a clause for a sentence."""


@dataclass(frozen=True, eq=False)
class BlockedModel:
    """A GLM with an intercept for each stratum: a block, or a part of one. Both are numbered without gaps."""

    response: FloatArray
    design: FloatArray
    blocks: IntArray
    strata: IntArray
    family: Family

    @property
    def block_count(self) -> int:
        return int(self.blocks.max()) + 1

    @cached_property
    def block_indicator(self) -> sparse.csr_array:
        return _build_indicator(self.blocks)

    @cached_property
    def stratum_indicator(self) -> sparse.csr_array:
        return _build_indicator(self.strata)

    def compute_stratum_means(self, columns: FloatArray, weights: FloatArray) -> FloatArray:
        """Return, for each row, the weighted mean of `columns` in its stratum."""
        sums = self.stratum_indicator @ (columns * weights[:, None])
        return (sums / (self.stratum_indicator @ weights)[:, None])[self.strata]

    def orthogonalize_design(self) -> BlockedModel:
        """Return the same model with columns of unit variance, and without redundant ones."""
        design = self.design / (np.linalg.norm(self.design, axis=0) + 1e-12)
        design -= self.compute_stratum_means(design, np.ones(len(design)))
        basis, singular_values, _ = np.linalg.svd(design, full_matrices=False)
        return replace(self, design=basis[:, singular_values > 1e-7] * np.sqrt(len(design)))

    @np.errstate(over="ignore")
    def fit(self, start: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the fitted linear predictor, and the change in each coefficient from the predictor `start`.

        The intercepts are updated in turns with the coefficients, so that time and memory do not grow with
        the number of blocks. A part of `start` that the design does not span acts as an offset.
        """
        predictor, coefficients = start, np.zeros(self.design.shape[1])
        for _ in range(_MAX_ITERATIONS):
            mean = self.family.fitted(predictor)
            working_residuals = (self.response - mean) * self.family.link.deriv(mean)
            columns = np.column_stack([working_residuals, self.design])
            stratum_means = self.compute_stratum_means(columns, self.family.weights(mean))
            offset = predictor + stratum_means[:, 0].clip(-1, 1)
            centered = self.design - stratum_means[:, 1:]
            step = _fit_coefficients(self.response, centered, self.family, offset)
            previous, predictor, coefficients = predictor, offset + centered @ step, coefficients + step
            changes = predictor.clip(*_PREDICTOR_RANGE) - previous.clip(*_PREDICTOR_RANGE)
            if np.abs(changes).max() < 5 * _TOLERANCE:
                return predictor.clip(max=_PREDICTOR_RANGE[1]), coefficients
        raise NotTestableError("the model did not converge")

    def adjust_terms(
        self, predictor: FloatArray, terms: FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return the weighted working residuals and `terms`, both without their projection on the model, and
        an orthonormal basis of the weighted design.
        """
        mean = self.family.fitted(predictor)
        weights = self.family.weights(mean)

        def center_and_weight(columns: FloatArray) -> FloatArray:
            return (columns - self.compute_stratum_means(columns, weights)) * np.sqrt(weights)[:, None]

        basis = orth(center_and_weight(self.design), rcond=1e-8)
        working_residuals = (self.response - mean) * self.family.link.deriv(mean)
        columns = center_and_weight(np.column_stack([working_residuals, terms]))
        columns -= basis @ (basis.T @ columns)
        return columns[:, 0], columns[:, 1:], basis

    def compute_block_products(self, columns: FloatArray) -> FloatArray:
        """Return each block's matrix of cross-products of `columns`."""
        return np.stack([self.block_indicator @ (columns * column[:, None]) for column in columns.T], axis=1)

    def compute_statistics(self, predictor: FloatArray, terms: FloatArray, signs: FloatArray) -> FloatArray:
        """Return each term's studentized score (columns): observed in row 0, then for each row of `signs`."""
        residuals, adjusted_terms, basis = self.adjust_terms(predictor, terms)
        weights = self.family.weights(self.family.fitted(predictor))
        is_estimable = np.sum(adjusted_terms**2, axis=0) > 1e-12 * (weights @ terms**2)
        corrected_residuals = self._correct_for_leverage(residuals, basis)
        block_scores = self.block_indicator @ (adjusted_terms * corrected_residuals[:, None])
        sums = np.vstack([residuals @ adjusted_terms, signs @ block_scores])
        return sums * is_estimable / (np.linalg.norm(block_scores, axis=0) + 1e-12)

    def _correct_for_leverage(self, residuals: FloatArray, basis: FloatArray) -> FloatArray:
        """Multiply each block's residuals by (I - H)^(-1/2), where H is its part of the hat matrix (CR2).

        The fit absorbs part of a large block's errors. Uncorrected, the test rejects too often.
        """
        if not basis.size:
            return residuals
        leverages, directions = np.linalg.eigh(self.compute_block_products(basis))
        leverages = leverages.clip(1e-9, 0.98)
        loadings = np.vecmat(self.block_indicator @ (basis * residuals[:, None]), directions)
        corrections = np.matvec(directions, loadings * ((1 - leverages) ** -0.5 - 1) / leverages)
        return residuals + np.vecdot(basis, corrections[self.blocks])


def fit_blocked_model(
    response: FloatArray,
    design: FloatArray,
    blocks: IntArray,
    family: Family,
    offset: FloatArray | None = None,
    strata: IntArray | None = None,
) -> tuple[BlockedModel, BoolArray, FloatArray]:
    """Return the model of the informative rows, the mask of those rows, and their fitted linear predictor.

    `design` has no intercept. `family` is a statsmodels family with a positive mean, such as Poisson or
    Binomial. `strata` divide the blocks, as censuses do, and each has an intercept. A stratum is left out
    if it holds one row, or if its mean response is outside the family's range (no growth, no deaths or only
    deaths), because its intercept then leaves nothing to compare.

    Raises NotTestableError if too few blocks or rows remain, or the fit diverges.
    """
    strata = _renumber(blocks if strata is None else strata)
    row_counts = np.bincount(strata)
    means = np.bincount(strata, response) / row_counts
    is_informative = (row_counts > 1) & (means > 0) & (family.variance(means) > 1e-10)
    is_used = is_informative[strata]
    if (block_count := len(np.unique(blocks[is_used]))) < MIN_BLOCKS:
        raise NotTestableError(
            f"the test needs {MIN_BLOCKS} blocks of ground with trees to compare, and has {block_count}"
        )
    required_rows = is_informative.sum() + design.shape[1] + MIN_RESIDUAL_DEGREES_OF_FREEDOM
    if is_used.sum() < required_rows:
        raise NotTestableError(f"the test needs {required_rows} trees to compare, and has {is_used.sum()}")

    model = BlockedModel(
        response[is_used], design[is_used], _renumber(blocks[is_used]), _renumber(strata[is_used]), family
    ).orthogonalize_design()
    start = family.link(means[strata[is_used]])
    if offset is not None:
        start += offset[is_used] - offset[is_used].mean()
    return model, is_used, model.fit(start)[0]


def _renumber(groups: IntArray) -> IntArray:
    return np.unique(groups, return_inverse=True)[1]


def _build_indicator(groups: IntArray) -> sparse.csr_array:
    """Multiplying by this matrix sums rows by group."""
    return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))


def _fit_coefficients(
    response: FloatArray, design: FloatArray, family: Family, offset: FloatArray
) -> FloatArray:
    start = np.zeros(design.shape[1])
    if not design.any():
        return start
    # statsmodels warns of exact fits and of collinear columns, which both leave the fitted means valid.
    with warnings.catch_warnings(action="ignore"):
        model = GLM(response, design, family, offset=offset, hasconst=False)
        with suppress(ValueError):  # Non-finite weights.
            result = model.fit(start, _MAX_ITERATIONS, scale=1.0, tol=_TOLERANCE, tol_criterion="params")
            if result.deviance <= result.fit_history["deviance"][1] + 1e-6:
                return result.params
        # IRLS has no line search, and can diverge from a poor start.
        try:
            return model.fit(start, 100, "bfgs", scale=1.0, max_start_irls=0, skip_hessian=True).params
        except (ValueError, np.linalg.LinAlgError) as error:
            raise NotTestableError("the model did not converge") from error
