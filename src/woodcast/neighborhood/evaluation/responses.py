"""Estimation of the response to a change in crowding, from comparisons within blocks."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special
from statsmodels.genmod.families import Family

from woodcast.neighborhood.evaluation.blocked_model import NotTestableError, fit_blocked_model
from woodcast.neighborhood.models.crowding_sums import TESTED_EXPONENTS, format_sum_name, list_sum_names
from woodcast.neighborhood.models.response import OPENNESS_SUM, CrowdingResponse
from woodcast.neighborhood.preprocessing.columns import FloatArray, IntArray

# Together the sums can mimic other exponents, so their covariance includes the uncertainty of those.
_ALL_SUMS = [*list_sum_names("all", "conspecific"), format_sum_name(TESTED_EXPONENTS[0], "larger")]
_MAIN_SUMS = [
    OPENNESS_SUM,
    format_sum_name(TESTED_EXPONENTS[2], "all"),
    format_sum_name(TESTED_EXPONENTS[0], "conspecific"),
]
# The trees (for growth) or deaths (for mortality) that it takes to use _ALL_SUMS.
MIN_COUNT_FOR_ALL_SUMS = 300
_MIN_EFFECTIVE_BLOCKS = 3


def estimate_response(
    response: FloatArray,
    baseline: FloatArray,
    sums: pd.DataFrame,
    blocks: IntArray,
    family: Family,
    offset: FloatArray | None = None,
    strata: IntArray | None = None,
) -> CrowdingResponse | None:
    """Add crowding sums to the blocked model of `baseline`. Return None if that cannot be fitted.

    The covariance is that of a one-step jackknife of the blocks (CR3). Its degrees of freedom come from
    the effective number of blocks, since a few can hold most of the information.
    """
    try:
        null, is_used, start = fit_blocked_model(response, baseline, blocks, family, offset, strata)
        names = _ALL_SUMS if np.count_nonzero(response) >= MIN_COUNT_FOR_ALL_SUMS else _MAIN_SUMS
        # A sum that varies in one block only has no jackknife variance.
        used_sums = sums.loc[is_used, names]
        varying_block_counts = (used_sums.groupby(null.blocks).std() > 0).sum()
        used_sums = used_sums.loc[:, varying_block_counts > 1]
        if used_sums.columns.empty:
            return None
        scales = used_sums.std().to_numpy()
        terms = used_sums.to_numpy() / scales
        predictor, coefficients = replace(null, design=np.column_stack([null.design, terms])).fit(start)
    except NotTestableError:
        return None
    residuals, adjusted_terms, _ = null.adjust_terms(predictor, terms)
    products = null.compute_block_products(adjusted_terms)
    scores = null.block_indicator @ (adjusted_terms * residuals[:, None])
    changes = (
        np.matvec(np.linalg.pinv(products.sum(axis=0) - products, 1e-10, hermitian=True), scores) / scales
    )
    leverages = np.einsum("ij,bji->b", np.linalg.pinv(products.sum(axis=0), 1e-10, hermitian=True), products)
    effective_count = max(leverages.sum() ** 2 / np.sum(leverages**2), _MIN_EFFECTIVE_BLOCKS)
    inflation = (special.stdtrit(effective_count - 1, 0.975) / special.ndtri(0.975)) ** 2
    return CrowdingResponse(
        coefficients=dict(zip(used_sums, (coefficients[-len(scales) :] / scales).tolist(), strict=True)),
        covariance=(inflation * changes.T @ changes).tolist(),
        min_crowding=float(sums[OPENNESS_SUM].min()),
    )
