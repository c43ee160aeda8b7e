"""The paper's LASSO of pairs, with repeated cross-validation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from woodcast.neighborhood.config import LassoSettings, NeighborhoodSettings
from woodcast.neighborhood.models.interface import ModelOutput, ModelResult
from woodcast.neighborhood.models.lasso.pair_design import PairDesign
from woodcast.neighborhood.models.lasso.path import (
    cross_validate_path,
    fit_path,
    tabulate_folds,
    tabulate_path,
    tabulate_rows,
)
from woodcast.neighborhood.models.scales import inverse_transform_growth
from woodcast.neighborhood.models.training_sets import TrainingSet, draw_folds
from woodcast.neighborhood.preprocessing.columns import (
    COVARIATE_PREFIX,
    FloatArray,
    IntArray,
    list_covariate_columns,
)
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods


@dataclass(frozen=True)
class RepeatedLassoFit:
    """Repeated cross-validations of one training set. Coefficients are per SD of each term.

    repeat_coefficients: at lambda.1se, with a row per repeat.
    best_repeat: the repeat with the lowest error at its lambda.1se.
    best_folds, best_path: that repeat's fold of each training tree (or row, for folds of rows), and its path.
    entry_lambdas: the lambda at which each term enters the path, as a fraction of the largest; 0 for never.
    predicting_coefficients: at the lambda that `lasso.predict_at` selects.
    predictions: for every tree, the mean over its rows, on the transformed scale.
    """

    repeat_coefficients: FloatArray
    best_repeat: int
    best_folds: IntArray
    best_path: pd.DataFrame
    entry_lambdas: FloatArray
    predicting_coefficients: FloatArray
    predictions: FloatArray


def fit_repeated_lasso(
    design: PairDesign,
    training_set: TrainingSet,
    fold_count: int,
    settings: LassoSettings,
    rng: np.random.Generator,
) -> RepeatedLassoFit:
    """Fit the path once, and cross-validate it with new folds in each repeat."""
    tree_indices = np.flatnonzero(training_set.is_training)
    total_products = design.compute_cross_products(tree_indices)
    path = fit_path(total_products)
    rows = design.expand_rows(training_set.is_training) if settings.fold_by == "rows" else None
    errors, indices_1se, lowest_error = [], [], np.inf
    for repeat in range(settings.repeats):
        if rows is None:
            folds = draw_folds(training_set.fold_groups, fold_count, rng)
            products = [
                design.compute_cross_products(tree_indices[folds == fold]) for fold in range(folds.max() + 1)
            ]
        else:
            order = rng.permutation(len(rows))
            folds = np.empty_like(order)
            folds[order] = np.arange(len(order)) % fold_count
            blocks = (rows.take(order[fold::fold_count], axis=0) for fold in range(fold_count))
            products = [block.T @ block for block in blocks]
        validation = cross_validate_path(path, np.array(products))
        errors.append(validation.errors)
        indices_1se.append(validation.index_1se)
        if (error := validation.errors[validation.index_1se]) < lowest_error:
            lowest_error, best_repeat, best_folds, best_validation = error, repeat, folds, validation
    index_min = int(np.argmin(np.mean(errors, axis=0)))
    predicting_index = indices_1se[best_repeat] if settings.predict_at == "1se" else index_min

    row_count, sums = total_products[0, 0], total_products[0, 1:-1]
    sds = np.sqrt(np.maximum(np.diag(total_products)[1:-1] - sums**2 / row_count, 0) / (row_count - 1))
    standardized = path.coefficients[1:] * sds[:, None]
    return RepeatedLassoFit(
        repeat_coefficients=standardized[:, indices_1se].T,
        best_repeat=best_repeat,
        best_folds=best_folds,
        best_path=tabulate_path(path, best_validation),
        entry_lambdas=np.max((standardized != 0) * path.lambdas, axis=1) / (path.lambdas[0] or 1),
        predicting_coefficients=standardized[:, predicting_index],
        predictions=design.tree_means[:, :-1] @ path.coefficients[:, predicting_index],
    )


def _tabulate_inference(signs: pd.DataFrame, species: str) -> pd.DataFrame:
    """Questions 1 to 3 of the paper's Table 1, as the share of repeats that answer yes.

    `conspecific_advantage` is the share with faster growth among conspecifics less the share with slower.
    """
    crowding_terms = [term for term in signs if not term.startswith(COVARIATE_PREFIX)]
    identity_terms = [term for term in signs if term.startswith(("neighbor:", "density:"))]
    conspecific_signs = signs.reindex(columns=[f"neighbor:{species}", f"density:{species}"], fill_value=0)
    answers = {
        "neighbors_matter": signs[crowding_terms].any(axis=1).mean(),
        "identity_matters": signs[identity_terms].any(axis=1).mean(),
        "conspecific_advantage": np.sign(conspecific_signs.sum(axis=1)).mean(),  # opposite signs cancel
    }
    return pd.DataFrame([answers])


def _build_tables(
    fit: RepeatedLassoFit, design: PairDesign, training_set: TrainingSet
) -> dict[str, pd.DataFrame]:
    signs = pd.DataFrame(np.sign(fit.repeat_coefficients), columns=design.terms)
    share_positive, share_negative = (signs > 0).mean().to_numpy(), (signs < 0).mean().to_numpy()
    coefficients = {
        "term": design.terms,
        "coefficient": fit.repeat_coefficients[fit.best_repeat],
        "predicting_coefficient": fit.predicting_coefficients,
        "share_positive": share_positive,
        "share_negative": share_negative,
    }
    # Question 4: the balance of signs of each class' indicator, rescaled to 0 to 1.
    scores = ((1 + share_positive - share_negative) / 2)[: len(design.class_names)]
    effects = pd.DataFrame({"neighbor": design.class_names, "growth_score": scores})
    return {
        "lasso_coefficients": pd.DataFrame(coefficients),
        "lasso_path": fit.best_path,
        "inference": _tabulate_inference(signs, training_set.species),
        "neighbor_effects": effects[design.class_pair_counts[training_set.is_training].any(axis=0)],
    }


def _fit_design(
    neighborhoods: Neighborhoods, training_set: TrainingSet, settings: NeighborhoodSettings
) -> tuple[PairDesign, RepeatedLassoFit]:
    design = PairDesign(
        neighborhoods, training_set.named_species, list_covariate_columns(neighborhoods.trees)
    )
    rng = training_set.create_rng("lasso")
    return design, fit_repeated_lasso(design, training_set, settings.folds, settings.lasso, rng)


def fit_pair_lasso(
    neighborhoods: Neighborhoods, training_set: TrainingSet, settings: NeighborhoodSettings
) -> ModelResult:
    design, fit = _fit_design(neighborhoods, training_set, settings)
    growth = inverse_transform_growth(fit.predictions, neighborhoods.get_column("first_dbh_cm"))
    if settings.lasso.predict_at == "min":  # The paper's predictions, at lambda.1se, have no cap.
        growth = growth.clip(max=neighborhoods.growth[training_set.is_training].max())
    tables = _build_tables(fit, design, training_set)
    if settings.lasso.fold_by == "trees":
        tables["lasso_folds"] = tabulate_folds(neighborhoods.trees[training_set.is_training], fit.best_folds)
    return ModelResult({"lasso": ModelOutput(growth)}, tables)


def tabulate_pair_rows(
    neighborhoods: Neighborhoods, training_set: TrainingSet, settings: NeighborhoodSettings
) -> pd.DataFrame:
    """Return the training rows, with the folds of the best repeat."""
    design, fit = _fit_design(neighborhoods, training_set, settings)
    repeats = (
        design.row_counts[training_set.is_training].astype(int) if settings.lasso.fold_by == "trees" else 1
    )
    return tabulate_rows(
        design.expand_rows(training_set.is_training), design.terms, np.repeat(fit.best_folds, repeats)
    )
