"""The scores, ranking and stack of a study's fits, and the tables that derive from them."""

from dataclasses import dataclass

import pandas as pd

from woodcast.curves.config import GradeSettings
from woodcast.curves.evaluation.labels import STACK
from woodcast.curves.evaluation.metrics import (
    KEY_COLUMNS,
    assign_grades,
    compute_pooled_metrics,
    compute_species_crps,
    score_rows,
    tabulate_performance,
    tabulate_predictions,
    tabulate_species_performance,
)
from woodcast.curves.evaluation.misfit import find_missed_species
from woodcast.curves.evaluation.ranking import rank_models
from woodcast.curves.evaluation.stacking import (
    compute_design_effect,
    compute_fit_weights,
    select_models,
    stack_held_out_forecasts,
)
from woodcast.curves.evaluation.trait_benefit import bound_explained_variance, compare_trait_sets
from woodcast.curves.models.forecasts import get_cells
from woodcast.curves.models.results import FitResults
from woodcast.curves.models.specification import MODEL_COLUMNS
from woodcast.curves.preprocessing.dataset import CurveDataset
from woodcast.random_state import create_rng


@dataclass(frozen=True)
class ScoredFits:
    """The argument of each table function of the rule `score_curves`.

    species_crps: held-out CRPS, with a row per species and a column per ranked model.
    tables: the tables of that rule that have no function.
    """

    dataset: CurveDataset
    fits: FitResults
    grades: GradeSettings
    seed: int
    species_crps: pd.DataFrame
    tables: dict[str, pd.DataFrame]


def score_fits(dataset: CurveDataset, fits: FitResults, grades: GradeSettings, seed: int) -> ScoredFits:
    """A model is ranked and stacked only if its fit to all species and all its folds converged."""
    diagnostics = fits.diagnostics.assign(failed=~fits.diagnostics["converged"])
    failure_counts = diagnostics.groupby(KEY_COLUMNS, sort=False)["failed"].sum()
    is_rankable = failure_counts.groupby(MODEL_COLUMNS, sort=False).sum() == 0
    forecasts = dict(iter(fits.forecasts.sort_values("cell", kind="stable").groupby(KEY_COLUMNS)))
    performance_rows, predictions, crps_by_model, held_out_forecasts, missed_species = [], [], {}, [], {}
    for key, failure_count in failure_counts.items():
        model, validation = key[:2], key[2]
        labels = dict(zip(KEY_COLUMNS, key, strict=True)) | {"converged": failure_count == 0}
        performance_rows.append(labels | {"failed_fits": failure_count})
        if key not in forecasts:
            continue
        scored_rows = score_rows(dataset.heights, forecasts[key])
        predictions.append(tabulate_predictions(dataset.heights, forecasts[key], labels))
        if validation == "naive":
            missed_species[model] = "; ".join(find_missed_species(predictions[-1]))
        elif is_rankable[model]:
            crps_by_model[model] = compute_species_crps(scored_rows)
            held_out_forecasts.append(forecasts[key])
        performance_rows[-1] |= compute_pooled_metrics(scored_rows)
        performance_rows[-1]["missed_species"] = missed_species.get(model, "")

    stack_rows, stack_scores = [], pd.DataFrame(columns=["species"])
    species_crps, criteria = pd.DataFrame(crps_by_model), _tabulate_information_criteria(dataset, fits)
    stacking = criteria.query("converged")[MODEL_COLUMNS].assign(weight=1.0)
    if held_out_forecasts:
        is_selected = select_models(species_crps.to_numpy())
        stacking = pd.DataFrame(list(crps_by_model), columns=MODEL_COLUMNS).assign(weight=is_selected)
        forecast = stack_held_out_forecasts(held_out_forecasts, species_crps, get_cells(dataset.heights))
        validation = diagnostics["validation"].iloc[-1]
        labels = {"form": STACK, "trait_set": STACK, "validation": validation, "converged": True}
        stack_scores = score_rows(dataset.heights, forecast)
        stack_rows.append(labels | {"failed_fits": 0} | compute_pooled_metrics(stack_scores))
        predictions.append(tabulate_predictions(dataset.heights, forecast, labels))

    stacking["weight"] = stacking["weight"] / stacking["weight"].sum()
    tables = {
        "performance": tabulate_performance(performance_rows, grades),
        "ranking": rank_models(species_crps, create_rng(seed, "ranking")),
        "stacking": stacking.sort_values("weight", ascending=False, kind="stable", ignore_index=True),
        "stack_performance": tabulate_performance(stack_rows, grades),
        "species_performance": tabulate_species_performance(stack_scores),
        "information_criteria": criteria,
        "predictions": pd.concat(predictions or [pd.DataFrame(columns=KEY_COLUMNS)], ignore_index=True),
    }
    return ScoredFits(dataset, fits, grades, seed, species_crps, tables)


def _tabulate_information_criteria(dataset: CurveDataset, fits: FitResults) -> pd.DataFrame:
    """Sort by convergence, and then by PSIS-LOO. The best fit gives the design effect of `fit_weight`."""
    full_fits = fits.diagnostics.loc[fits.diagnostics["validation"] == "naive", [*MODEL_COLUMNS, "converged"]]
    table = full_fits.merge(fits.criteria, on=MODEL_COLUMNS).assign(fit_weight=0.0)
    table = table.sort_values(["converged", "elpd_loo"], ascending=False, kind="stable", ignore_index=True)
    if len(converged := table.query("converged")):
        best_posterior = fits.posteriors[converged["form"].iloc[0], converged["trait_set"].iloc[0]]
        design_effect = compute_design_effect(best_posterior, dataset.heights)
        table.loc[converged.index, "fit_weight"] = compute_fit_weights(
            converged["elpd_loo"].to_numpy(), design_effect
        )
    return table


def tabulate_diagnostics(results: ScoredFits) -> pd.DataFrame:
    table = results.fits.diagnostics
    leading_columns = [*MODEL_COLUMNS, "fold", "rhat", "ess", "divergences", "converged"]
    return table[[*leading_columns, *table.columns.drop(leading_columns)]]


def tabulate_grade_sensitivity(results: ScoredFits) -> pd.DataFrame:
    performance = results.tables["performance"]
    factors = {"thresholds_halved": 0.5, "grade": 1.0, "thresholds_doubled": 2.0}
    return performance[KEY_COLUMNS].assign(
        **{
            name: assign_grades(performance, results.grades, factor)["grade"]
            for name, factor in factors.items()
        }
    )


def tabulate_trait_benefit(results: ScoredFits) -> pd.DataFrame:
    variance_bounds = {
        model: bound_explained_variance(results.fits.posteriors[model], results.dataset)
        for model in results.species_crps
        if model[1] != "none"
    }
    return compare_trait_sets(results.species_crps, variance_bounds)
