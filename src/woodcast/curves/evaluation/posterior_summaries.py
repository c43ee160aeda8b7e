"""Tables of the fits to all species: parameters, and fitted curves with their growth rates."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from woodcast.curves.evaluation.ensemble import Ensemble, HeightFunction
from woodcast.curves.evaluation.labels import WEIGHTED
from woodcast.curves.evaluation.queries import get_convergence_flags, list_ranked_models
from woodcast.curves.evaluation.scoring import ScoredFits
from woodcast.curves.evaluation.trajectories import INTERVAL_PROBABILITIES, build_age_grid, summarize_draws
from woodcast.curves.models.posterior import Posterior
from woodcast.curves.models.specification import MODEL_COLUMNS, ModelKey, Scaling

AGE_GRID_SIZE = 40
RELATIVE_AGE_STEP = 1e-4  # of the finite difference for growth rates
_PARAMETER_COLUMNS = [
    *("parameter", "mean", "sd", "lower_90", "upper_90"),
    *("scale", "converged", "reference_age", "base_height"),
]
_CURVE_COLUMNS = [
    *MODEL_COLUMNS,
    *("species", "age", "extrapolated", "height_mean"),
    *(name + suffix for name in ("height", "agr", "rgr") for suffix in ("", "_lower_90", "_upper_90")),
]


def _compute_statistics(draws: np.ndarray) -> np.ndarray:
    """Return the mean, SD and 90% interval of each row of a (row, draw) array."""
    draws = np.ascontiguousarray(draws)  # so that sums do not depend on whether the fit was saved and loaded
    limits = np.quantile(draws, INTERVAL_PROBABILITIES, axis=1)
    return np.column_stack([draws.mean(axis=1), draws.std(axis=1, ddof=1), *limits])


def _iterate_fits(results: ScoredFits) -> Iterator[tuple[ModelKey, Posterior, tuple[bool, float, float]]]:
    """Yield each model, its posterior, and its values of `converged`, `reference_age` and `base_height`."""
    converged = get_convergence_flags(results.tables)
    for model, posterior in results.fits.posteriors.items():
        scaling = posterior.scaling
        yield (
            model,
            posterior,
            (converged[model], np.exp(scaling.log_reference_age), np.exp(scaling.log_base_height)),
        )


def tabulate_parameters(results: ScoredFits) -> pd.DataFrame:
    rows = [
        (*model, name, *_compute_statistics(values.reshape(1, -1))[0], scale, *fit_values)
        for model, posterior, fit_values in _iterate_fits(results)
        for name, (scale, values) in posterior.get_population_parameters().items()
    ]
    return pd.DataFrame(rows, columns=[*MODEL_COLUMNS, *_PARAMETER_COLUMNS])


def tabulate_species_parameters(results: ScoredFits) -> pd.DataFrame:
    rows = []
    for model, posterior, fit_values in _iterate_fits(results):
        for index, name in enumerate(posterior.parameter_names):
            statistics = _compute_statistics(posterior.values[name].reshape(len(posterior.species), -1))
            scale = posterior.specification.get_link(index)
            for species, values in zip(posterior.species, statistics, strict=True):
                rows.append((*model, species, name, *values, scale, *fit_values))
    return pd.DataFrame(rows, columns=[*MODEL_COLUMNS, "species", *_PARAMETER_COLUMNS])


def tabulate_fitted_curves(results: ScoredFits) -> pd.DataFrame:
    """Return the weighted fit, and then the curves of each form's best converged trait set."""
    converged = get_convergence_flags(results.tables)
    best_trait_sets: dict[str, str] = {}
    for form, trait_set in [*list_ranked_models(results.tables), *converged.index[converged.astype(bool)]]:
        best_trait_sets.setdefault(form, trait_set)
    age_ranges = results.dataset.heights.groupby("species")["age"].agg(["min", "max"])
    ensemble, curves = (
        Ensemble.from_scores(results.dataset.traits, results.fits.posteriors, results.tables),
        [],
    )
    for form, trait_set in ({WEIGHTED: WEIGHTED} | best_trait_sets).items() if best_trait_sets else ():
        for species in results.dataset.species:
            predict_log_height = (
                ensemble.get_weighted_curve(species, results.seed)
                if form == WEIGHTED
                else ensemble.posteriors[form, trait_set].get_species_curve(species).predict_log_height
            )
            curve = _tabulate_curve(predict_log_height, ensemble.scaling, *age_ranges.loc[species])
            curves.append(curve.assign(form=form, trait_set=trait_set, species=species))
    return pd.concat(curves or [pd.DataFrame(columns=_CURVE_COLUMNS)], ignore_index=True)[_CURVE_COLUMNS]


def _tabulate_curve(
    predict_log_height: HeightFunction, scaling: Scaling, min_age: float, max_age: float
) -> pd.DataFrame:
    """Return height (cm) and its absolute (cm per year) and relative (per year) growth rates by age.

    min_age, max_age: the species' measured range, outside which the curve is marked as extrapolated.
    """
    age, step = build_age_grid(scaling.youngest, scaling.oldest, AGE_GRID_SIZE), RELATIVE_AGE_STEP
    log_height = predict_log_height(age)
    rgr = (log_height - predict_log_height(age * (1 - step))) / (step * age[:, None])
    height = np.exp(log_height)
    columns = {
        "age": age,
        "extrapolated": (age < min_age * (1 - step)) | (age > max_age * (1 + step)),
        "height_mean": height.mean(axis=1),
    }
    for name, draws in (("height", height), ("agr", height * rgr), ("rgr", rgr)):
        columns |= summarize_draws(name, draws)
    return pd.DataFrame(columns)
