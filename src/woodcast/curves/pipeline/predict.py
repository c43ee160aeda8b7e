"""Predictions from saved posteriors, for measured and new species and for external data. No MCMC runs."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from woodcast.curves.config import GradeSettings, PredictionSettings
from woodcast.curves.evaluation.ensemble import FLAG_COLUMNS, Ensemble
from woodcast.curves.evaluation.growth import (
    SPECIES_GROWTH_COLUMNS,
    choose_reference_ages,
    tabulate_species_growth,
    tabulate_trait_effects,
)
from woodcast.curves.evaluation.labels import STACK
from woodcast.curves.evaluation.metrics import (
    compute_pooled_metrics,
    score_rows,
    tabulate_performance,
    tabulate_predictions,
)
from woodcast.curves.evaluation.stacking import average_forecasts
from woodcast.curves.evaluation.trajectories import build_age_grid, estimate_age_at_height, summarize_draws
from woodcast.curves.models.forecasts import forecast_new_species, get_cells
from woodcast.curves.preprocessing.dataset import CurveDataset

SEARCH_GRID_SIZE = 157  # the ages between which a target height is interpolated
_TABULATED_AGES = slice(None, None, 4)
_HEIGHT_COLUMNS = [
    *("species", "age", "height", "height_lower_90", "height_upper_90"),
    *("plant_lower_90", "plant_upper_90", "age_outside_range", *FLAG_COLUMNS),
]
_AGE_COLUMNS = [
    *("species", "target_height", "age", "age_lower_90", "age_upper_90", "probability_reached"),
    *("youngest_age", "oldest_age", "remark", *FLAG_COLUMNS),
]


def _build_search_grid(ensemble: Ensemble, settings: PredictionSettings) -> np.ndarray:
    max_age = settings.max_age_years or ensemble.scaling.oldest
    return build_age_grid(min(ensemble.scaling.youngest, max_age / 2), max_age, SEARCH_GRID_SIZE)


def describe_measured_species(
    ensemble: Ensemble, heights: pd.DataFrame, settings: PredictionSettings, seed: int
) -> dict[str, pd.DataFrame]:
    """Return each species' age at each target height and its growth, and the traits' effects on growth."""
    reference_ages = settings.reference_ages_years or choose_reference_ages(heights)
    flags, age_rows, growth = ensemble.flag_traits(ensemble.training_traits), [], []
    for species, ages in heights.groupby("species", sort=False)["age"] if ensemble.fit_weights else ():
        predict_log_height = ensemble.get_weighted_curve(species, seed)
        age = _build_search_grid(ensemble, settings)
        log_height = predict_log_height(age)
        measured_ages = ages.replace(0, ensemble.scaling.age_zero).agg(["min", "max"]).to_numpy()
        min_age, max_age = measured_ages
        for target_cm in settings.target_heights_cm:
            row = estimate_age_at_height(age, log_height, target_cm)
            if row["age"] < min_age or row["age"] > max_age:
                remark = f"extrapolated: measured from {min_age:.3g} to {max_age:.3g} years"
                row["remark"] = "; ".join(filter(None, [row["remark"], remark]))
            age_rows.append({"species": species, **flags.loc[species]} | row)
        growth.append(tabulate_species_growth(species, predict_log_height, reference_ages, measured_ages))
    return {
        "species_ages": pd.DataFrame(age_rows, columns=_AGE_COLUMNS),
        "species_growth": pd.concat(
            growth or [pd.DataFrame(columns=SPECIES_GROWTH_COLUMNS)], ignore_index=True
        ),
        "trait_effects": tabulate_trait_effects(ensemble, reference_ages, seed),
    }


def predict_new_species(
    ensemble: Ensemble, traits: pd.DataFrame, settings: PredictionSettings, seed: int
) -> dict[str, pd.DataFrame]:
    """Return each species' height curve, and its age at each target height."""
    if not ensemble.stacked_models:
        return {
            "new_species_heights": pd.DataFrame(columns=_HEIGHT_COLUMNS),
            "new_species_ages": pd.DataFrame(columns=_AGE_COLUMNS),
        }
    scaling, age = ensemble.scaling, _build_search_grid(ensemble, settings)
    is_extrapolated = (age > scaling.oldest) | (age < scaling.youngest)
    age_columns = {"age": age[_TABULATED_AGES], "age_outside_range": is_extrapolated[_TABULATED_AGES]}
    flags = ensemble.flag_traits(traits)
    curves, age_rows = [], []
    for species in traits.index:
        labels = {"species": species, **flags.loc[species]}
        log_height, plant_log_height = ensemble.stack_new_species(species, traits, age, _TABULATED_AGES, seed)
        for target_cm in settings.target_heights_cm:
            age_rows.append(labels | estimate_age_at_height(age, log_height, target_cm))
        height_columns = summarize_draws("height", np.exp(log_height[_TABULATED_AGES]))
        plant_columns = summarize_draws("plant", np.exp(plant_log_height))
        curves.append(pd.DataFrame(labels | age_columns | height_columns | plant_columns))
    return {
        "new_species_heights": pd.concat(curves, ignore_index=True)[_HEIGHT_COLUMNS],
        "new_species_ages": pd.DataFrame(age_rows)[_AGE_COLUMNS],
    }


def predict_external_data(
    ensemble: Ensemble, datasets: Mapping[str, CurveDataset], grades: GradeSettings, seed: int
) -> dict[str, pd.DataFrame]:
    """Return the scores of every model and of the stack on each dataset, and the stack's predictions."""
    performances, predictions = [], []
    for name, dataset in datasets.items():
        cells = get_cells(dataset.heights)
        forecasts = {
            model: forecast_new_species(posterior, cells, dataset.traits, seed)
            for model, posterior in ensemble.posteriors.items()
        }
        if ensemble.stacked_models:
            forecasts[STACK, STACK] = average_forecasts(
                [forecasts[model] for model in ensemble.stacked_models]
            )
            table = tabulate_predictions(dataset.heights, forecasts[STACK, STACK], {"data_set": name})
            predictions.append(table.join(ensemble.flag_traits(dataset.traits), on="species"))
        rows = [
            {"form": form, "trait_set": trait_set, "validation": "external"}
            | {"converged": form == STACK or ensemble.converged[form, trait_set]}
            | compute_pooled_metrics(score_rows(dataset.heights, forecast))
            for (form, trait_set), forecast in forecasts.items()
        ]
        performances.append(
            tabulate_performance(rows, grades).drop(columns=["failed_fits", "missed_species"])
        )
        performances[-1].insert(0, "data_set", name)
    return {
        "external_performance": pd.concat(performances, ignore_index=True),
        "external_predictions": pd.concat(
            predictions or [pd.DataFrame(columns=["data_set"])], ignore_index=True
        ),
    }
