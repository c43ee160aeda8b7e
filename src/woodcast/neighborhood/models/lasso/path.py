"""Cross-validated LASSO paths from cross-products, solved by glmnet.

A least-squares LASSO depends on its rows only through the cross-products of ``[1, X, y]``. These are additive
over folds, so the cost of a path is independent of the number of rows.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg.lapack import dpstrf

from woodcast.neighborhood.models.lasso.glmnet_adapter import solve_gaussian_path
from woodcast.neighborhood.preprocessing.columns import STEM_KEYS, FloatArray, IntArray


@dataclass(frozen=True)
class LassoPath:
    """Solutions for decreasing penalties. `coefficients` has a column per lambda; row 0 is the intercept."""

    lambdas: FloatArray
    coefficients: FloatArray

    def interpolate_coefficients(self, lambdas: FloatArray) -> FloatArray:
        """Interpolate linearly between the path's own lambdas, as R's glmnet does."""
        positions = np.interp(-lambdas, -self.lambdas, np.arange(len(self.lambdas)))
        left = positions.astype(int)
        right = np.minimum(left + 1, len(self.lambdas) - 1)
        fractions = positions - left
        return self.coefficients[:, left] * (1 - fractions) + self.coefficients[:, right] * fractions


@dataclass(frozen=True)
class PathValidation:
    """The results of R's cv.glmnet: the mean squared error at each lambda, lambda.min and lambda.1se."""

    errors: FloatArray
    standard_errors: FloatArray
    fold_coefficients: list[FloatArray]

    @property
    def index_min(self) -> int:
        return int(np.argmin(self.errors))

    @property
    def index_1se(self) -> int:
        threshold = self.errors[self.index_min] + self.standard_errors[self.index_min]
        return int(np.argmax(self.errors <= threshold))


def fit_path(cross_products: FloatArray) -> LassoPath:
    """Return glmnet's default path for the rows with these cross-products of [1, X, y]."""
    row_count, term_count = cross_products[0, 0], len(cross_products) - 2
    means = cross_products[0, 1:] / row_count
    second_moments = cross_products[1:, 1:] / row_count
    covariance = second_moments - np.outer(means, means)
    has_variance = np.diag(covariance) > 1e-11 * np.diag(second_moments)
    intercept_only = LassoPath(np.zeros(1), np.concatenate([means[-1:], np.zeros(term_count)])[:, None])
    if not has_variance[-1] or not has_variance[:-1].any():
        return intercept_only

    # If R'R is the correlation matrix, the rows of +R and -R have the moments of the standardized data.
    columns = np.flatnonzero(has_variance)
    sds = np.sqrt(np.diag(covariance)[columns])
    factor, pivots, rank, _ = dpstrf(covariance[np.ix_(columns, columns)] / np.outer(sds, sds))
    pseudo_rows = np.empty((2 * rank, len(columns)), order="F")
    pseudo_rows[:rank, pivots - 1] = np.triu(factor[:rank]) * np.sqrt(rank)
    pseudo_rows[rank:] = -pseudo_rows[:rank]
    lambda_min_ratio = 1e-4 if row_count >= term_count else 1e-2
    lambdas, slopes = solve_gaussian_path(pseudo_rows[:, :-1], pseudo_rows[:, -1] * sds[-1], lambda_min_ratio)
    if len(lambdas) < 3 or not lambdas[2] > 0:
        return intercept_only
    coefficients = np.zeros((term_count + 1, len(lambdas)))
    coefficients[1 + columns[:-1]] = slopes / sds[:-1, None]
    coefficients[0] = means[-1] - means[:-1] @ coefficients[1:]
    return LassoPath(lambdas, coefficients)


def tabulate_path(path: LassoPath, validation: PathValidation) -> pd.DataFrame:
    """Return the rows of the table `lasso_path`."""
    indices = np.arange(len(path.lambdas))
    columns = {
        "lambda": path.lambdas,
        "cv_error": validation.errors,
        "cv_se": validation.standard_errors,
        "term_count": np.count_nonzero(path.coefficients[1:], axis=0),
        "is_min": indices == validation.index_min,
        "is_1se": indices == validation.index_1se,
    }
    return pd.DataFrame(columns)


def tabulate_folds(trees: pd.DataFrame, folds: IntArray) -> pd.DataFrame:
    """Return the rows of the table `lasso_folds`, for the training `trees` and their folds from 0."""
    return trees[STEM_KEYS].assign(fold=folds + 1).reset_index(drop=True)


def tabulate_rows(rows: FloatArray, terms: list[str], folds: IntArray) -> pd.DataFrame:
    """Label rows of [1, X, y] as `fold`, `response` and the terms."""
    return pd.DataFrame(
        {"fold": folds + 1, "response": rows[:, -1]} | dict(zip(terms, rows.T[1:-1], strict=True))
    )


def cross_validate_path(path: LassoPath, fold_products: FloatArray) -> PathValidation:
    """Score the lambdas of `path` on each fold's cross-products, weighting the folds by their row counts."""
    total, row_counts = fold_products.sum(axis=0), fold_products[:, 0, 0]
    fold_coefficients = [
        fit_path(total - products).interpolate_coefficients(path.lambdas) for products in fold_products
    ]
    fold_errors = np.empty((len(fold_products), len(path.lambdas)))
    for fold, coefficients in enumerate(fold_coefficients):
        contrast = np.vstack([-coefficients, np.ones(len(path.lambdas))])
        fold_errors[fold] = np.einsum("ij,ij->j", contrast, fold_products[fold] @ contrast) / row_counts[fold]
    errors = row_counts @ fold_errors / row_counts.sum()
    variances = row_counts @ (fold_errors - errors) ** 2 / row_counts.sum()
    return PathValidation(errors, np.sqrt(variances / (len(fold_products) - 1)), fold_coefficients)
