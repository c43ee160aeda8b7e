"""A LASSO with a row per tree: the square root of growth on size, covariates, plots and crowding sums."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import erf

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.models.interface import ModelOutput, ModelResult
from woodcast.neighborhood.models.lasso.path import (
    cross_validate_path,
    fit_path,
    tabulate_folds,
    tabulate_path,
    tabulate_rows,
)
from woodcast.neighborhood.models.registry import BASELINE_METHOD
from woodcast.neighborhood.models.scales import compute_signed_sqrt
from woodcast.neighborhood.models.training_sets import TrainingSet
from woodcast.neighborhood.preprocessing.columns import (
    COVARIATE_PREFIX,
    BoolArray,
    FloatArray,
    IntArray,
    list_covariates,
)
from woodcast.neighborhood.preprocessing.neighborhoods import POOLED_CLASS, Neighborhoods

# Exponents of neighbor size and distance. Each pair gives a sum over all neighbors and one over larger ones.
EXPONENTS = [(0, 0), (1, 0), (2, 0), (1, 0.5), (2, 0.5), (1, 1), (2, 1)]
# These also give a sum for each neighbor class.
CLASS_EXPONENTS = [(2, 0), (1, 1)]
CROWDING_PREFIXES = ("crowding(", "larger_crowding(")
MIN_PLOT_TREES, MAX_PLOT_TERMS = 5, 100


@dataclass(frozen=True)
class TreeTerms:
    """The definition of the terms: neighbor species that are `named`, plots with a term, and centres."""

    named: list[str]
    plots: list[str]
    log_dbh_centre: float
    covariate_centres: dict[str, float]

    def compute_values(self, neighborhoods: Neighborhoods) -> dict[str, FloatArray]:
        log_dbh = np.log(neighborhoods.dbh) - self.log_dbh_centre
        terms = {"log_dbh": log_dbh, "log_dbh^2": log_dbh**2, "dbh": neighborhoods.dbh}
        for name, centre in self.covariate_centres.items():
            column = COVARIATE_PREFIX + name
            values = neighborhoods.get_column(column) - centre
            terms |= {column: values, f"{column}^2": values**2, f"{column}*log_dbh": values * log_dbh}
        focal_log_size = neighborhoods.repeat_per_pair(np.log(neighborhoods.dbh / 10))
        is_larger = neighborhoods.log_size > focal_log_size + 1e-9
        for alpha, beta in EXPONENTS:
            term, crowding = f"crowding({alpha};{beta})", neighborhoods.compute_crowding_terms(alpha, beta)
            terms[term] = neighborhoods.sum_by_tree(crowding)
            if (alpha, beta) in CLASS_EXPONENTS:
                class_terms = [f"{term}:{name}" for name in [*self.named, POOLED_CLASS]]
                terms |= zip(class_terms, neighborhoods.sum_by_class(crowding, self.named).T, strict=True)
            crowding *= is_larger
            terms[f"larger_{term}"] = neighborhoods.sum_by_tree(crowding)
        plots = neighborhoods.trees["plot"]
        return terms | {f"plot:{plot}": (plots == plot).to_numpy(float) for plot in self.plots}


@dataclass(frozen=True)
class TreeLasso:
    """A fitted model; fit.json has these fields. Each term is clipped to its training range in `ranges`."""

    terms: TreeTerms
    intercept: float
    coefficients: dict[str, float]
    ranges: dict[str, list[float]]
    residual_variance: float

    def predict(self, neighborhoods: Neighborhoods) -> FloatArray:
        values = self.terms.compute_values(neighborhoods)
        sqrt_growth = np.full(len(neighborhoods), self.intercept)
        for name, coefficient in self.coefficients.items():
            minimum, maximum = self.ranges[name]
            sqrt_growth += coefficient * values[name].clip(minimum, maximum)
        return compute_expected_growth(sqrt_growth, self.residual_variance)


def compute_expected_growth(sqrt_growth: FloatArray, variance: float) -> FloatArray:
    """Return the mean of z|z| for z ~ Normal(sqrt_growth, variance). Far above 0, it is mean^2 + variance."""
    scale = np.sqrt(2 * max(variance, 1e-12))
    density_term = sqrt_growth * scale / np.sqrt(np.pi) * np.exp(-((sqrt_growth / scale) ** 2))
    return (sqrt_growth**2 + variance) * erf(sqrt_growth / scale) + density_term


def _define_terms(neighborhoods: Neighborhoods, training_set: TrainingSet) -> TreeTerms:
    is_training = training_set.is_training
    plot_sizes = neighborhoods.trees[is_training].groupby(["plot_code", "plot"]).size().droplevel("plot_code")
    plot_sizes = plot_sizes.sort_values(ascending=False, kind="stable")
    has_plot_terms = len(plot_sizes) > 1 and not training_set.targets_new_plots
    return TreeTerms(
        named=training_set.named_species,
        plots=list(plot_sizes.index[plot_sizes >= MIN_PLOT_TREES][:MAX_PLOT_TERMS]) if has_plot_terms else [],
        log_dbh_centre=float(np.log(neighborhoods.dbh[is_training]).mean()),
        covariate_centres={
            name: float(neighborhoods.get_column(COVARIATE_PREFIX + name)[is_training].mean())
            for name in list_covariates(neighborhoods.trees)
        },
    )


def _stack_rows(values: dict[str, FloatArray], growth: FloatArray) -> FloatArray:
    return np.column_stack([np.ones(len(growth)), *values.values(), compute_signed_sqrt(growth)])


def _fit_terms(
    terms: TreeTerms, values: dict[str, FloatArray], growth: FloatArray, folds: IntArray
) -> tuple[ModelOutput, dict[str, pd.DataFrame]]:
    """Fit the terms in `values` at lambda.min of one cross-validation. Return its output and tables."""
    rows = _stack_rows(values, growth)
    fold_numbers = np.arange(folds.max() + 1)
    fold_rows = [rows[folds == fold] for fold in fold_numbers]
    fold_products = np.array([block.T @ block for block in fold_rows])
    fold_minima = np.array([block.min(axis=0) for block in fold_rows])
    fold_maxima = np.array([block.max(axis=0) for block in fold_rows])
    path = fit_path(fold_products.sum(axis=0))
    validation = cross_validate_path(path, fold_products)

    def predict_rows(
        block: FloatArray, coefficients: FloatArray, fold_mask: BoolArray
    ) -> tuple[FloatArray, float]:
        """Return the growth and the residual variance, for a fit to the folds in `fold_mask`."""
        products, contrast = fold_products[fold_mask].sum(axis=0), np.append(-coefficients, 1)
        variance = max(float(contrast @ products @ contrast / products[0, 0]), 0.0)
        clipped = np.clip(block, fold_minima[fold_mask].min(axis=0), fold_maxima[fold_mask].max(axis=0))
        return compute_expected_growth(clipped[:, :-1] @ coefficients, variance), variance

    out_of_fold = np.full(len(rows), np.nan)
    for fold, fold_path in enumerate(validation.fold_coefficients):
        fold_coefficients = fold_path[:, validation.index_min]
        out_of_fold[folds == fold], _ = predict_rows(fold_rows[fold], fold_coefficients, fold_numbers != fold)
    coefficients = path.coefficients[:, validation.index_min]
    predictions, variance = predict_rows(rows, coefficients, fold_numbers >= 0)
    active_columns = {name: column for column, name in enumerate(values, 1) if coefficients[column] != 0}
    model = TreeLasso(
        terms=terms,
        intercept=float(coefficients[0]),
        coefficients={name: float(coefficients[column]) for name, column in active_columns.items()},
        ranges={
            name: [float(fold_minima[:, column].min()), float(fold_maxima[:, column].max())]
            for name, column in active_columns.items()
        },
        residual_variance=variance,
    )
    table = pd.DataFrame(model.coefficients.items(), columns=["term", "coefficient"])
    return ModelOutput(predictions, out_of_fold, model), {
        "lasso_tree_coefficients": table.astype({"term": "str", "coefficient": float}),
        "lasso_path": tabulate_path(path, validation),
    }


def fit_tree_lasso(
    neighborhoods: Neighborhoods, training_set: TrainingSet, settings: NeighborhoodSettings
) -> ModelResult:
    """Fit the model, and on the same folds the baseline, which lacks only the crowding terms."""
    competitors, folds = neighborhoods.select_competitors(), training_set.folds
    terms = _define_terms(competitors, training_set)
    values = terms.compute_values(competitors)
    output, tables = _fit_terms(terms, values, competitors.growth, folds)
    baseline_values = {
        name: column for name, column in values.items() if not name.startswith(CROWDING_PREFIXES)
    }
    baseline, _ = _fit_terms(terms, baseline_values, competitors.growth, folds)
    tables["lasso_folds"] = tabulate_folds(competitors.trees[folds >= 0], folds[folds >= 0])
    return ModelResult({"lasso_tree": output, BASELINE_METHOD: ModelOutput(baseline.predictions)}, tables)


def tabulate_tree_rows(
    neighborhoods: Neighborhoods, training_set: TrainingSet, settings: NeighborhoodSettings
) -> pd.DataFrame:
    """Return the training rows, with their folds."""
    competitors, is_training = neighborhoods.select_competitors(), training_set.is_training
    values = _define_terms(competitors, training_set).compute_values(competitors)
    rows = _stack_rows(values, competitors.growth)
    return tabulate_rows(rows[is_training], list(values), training_set.folds[is_training])
