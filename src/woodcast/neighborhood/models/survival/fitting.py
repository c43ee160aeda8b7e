"""Binomial fits with a complementary log-log link and the log of the interval as offset."""

import warnings

import numpy as np
import pandas as pd
from glmnet import GLMNet
from glmnet.family import GLMFamilySpec
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.families.links import CLogLog
from statsmodels.genmod.generalized_linear_model import GLM

from woodcast.neighborhood.models.crowding_sums import TESTED_EXPONENTS, format_sum_name
from woodcast.neighborhood.models.survival.mortality_model import MortalityModel, define_terms

GLM_SUMS = [format_sum_name(TESTED_EXPONENTS[0], name) for name in ("all", "larger", "conspecific")]
LAMBDA_COUNT, LAMBDA_MIN_RATIO = 8, 0.03
# A fit that diverges can reach a constant deviance, which statsmodels reports as convergence.
_MAX_COEFFICIENT = 1e4


def _fit_glm(intervals: pd.DataFrame, design: pd.DataFrame) -> pd.Series | None:
    """Return the coefficients, or None if the fit does not converge."""
    model = GLM(intervals["died"].astype(float), design, Binomial(CLogLog()), np.log(intervals["years"]))
    try:
        # The result's `converged` covers what statsmodels warns of.
        with warnings.catch_warnings(action="ignore"):
            result = model.fit(tol=1e-12, rtol=1e-14)
    except ValueError:  # Non-finite weights.
        return None
    return result.params if result.converged and result.params.abs().max() < _MAX_COEFFICIENT else None


def _fit_lasso(intervals: pd.DataFrame, design: pd.DataFrame, sum_names: list[str]) -> pd.Series:
    """Penalize only `sum_names`, and return the coefficients at the penalty with the lowest AIC."""
    predictors = design.drop(columns="intercept")
    path = GLMNet(
        family=GLMFamilySpec(Binomial(CLogLog())),
        nlambda=LAMBDA_COUNT,
        lambda_min_ratio=LAMBDA_MIN_RATIO,
        penalty_factor=predictors.columns.isin(sum_names).astype(float),
        response_id="died",
        offset_id="offset",
    )
    path.fit(
        predictors.to_numpy(),
        pd.DataFrame({"died": intervals["died"] * 1.0, "offset": np.log(intervals["years"])}),
    )
    deviances = path.null_deviance_ * (1 - path.summary_["Fraction Deviance Explained"].to_numpy())
    best = np.argmin(deviances + 2 * np.count_nonzero(path.coefs_, axis=1))
    return pd.Series([path.intercepts_[best], *path.coefs_[best]], design.columns)


def fit_mortality_model(intervals: pd.DataFrame, sums: pd.DataFrame, method: str) -> MortalityModel | None:
    """Fit `baseline`, `glm` or `lasso` to `intervals` and their crowding sums. None means no convergence."""
    sums = sums[{"baseline": [], "glm": GLM_SUMS, "lasso": list(sums)}[method]]
    terms = define_terms(intervals, sums)
    design = terms.build_design(intervals, sums)
    if method == "lasso" and design.columns.isin(sums.columns).any():
        coefficients = _fit_lasso(intervals, design, list(sums))
    else:
        coefficients = _fit_glm(intervals, design)
    if coefficients is None or not np.isfinite(coefficients).all():
        return None
    return MortalityModel(terms, coefficients.to_dict())
