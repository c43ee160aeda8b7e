"""The fits of one form: each trait set on all species, and again for each cross-validation fold."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pandas as pd
from threadpoolctl import threadpool_limits

from woodcast.curves.config import CurvesStudy
from woodcast.curves.evaluation.folds import assign_folds
from woodcast.curves.evaluation.information_criteria import compute_information_criteria
from woodcast.curves.models.density.compiled import compile_density
from woodcast.curves.models.design import resolve_trait_sets
from woodcast.curves.models.forecasts import forecast_new_species, forecast_training_species, get_cells
from woodcast.curves.models.problem import build_problem
from woodcast.curves.models.results import FitResults
from woodcast.curves.models.sampling import Diagnostics, sample_posterior
from woodcast.curves.models.specification import ModelSpecification
from woodcast.curves.preprocessing.dataset import CurveDataset
from woodcast.io.text import normalize_name
from woodcast.progress import track_progress
from woodcast.random_state import derive_seed

logger = logging.getLogger(__name__)

FULL_FIT = "full"  # the fold that holds out no species


def fit_form(
    dataset: CurveDataset, form: str, study: CurvesStudy, seed: int, thread_count: int
) -> FitResults:
    """Each fit has its own seed and one thread, so the results do not depend on `thread_count`."""
    specification = ModelSpecification(form, study.hierarchy, dataset.effects)
    trait_sets = resolve_trait_sets(
        list(dataset.traits.columns), dict(study.specific or {}), study.trait_sets
    )
    folds = [(FULL_FIT, []), *assign_folds(dataset.species, study.validation, seed).items()]
    cells = get_cells(dataset.heights)
    compile_density(specification)  # once, before the threads start

    def fit_fold(trait_set: str, fold: str, held_out_species: list[str]) -> FitResults:
        model = {"form": form, "trait_set": trait_set}
        labels = model | {
            "validation": study.validation.method if held_out_species else "naive",
            "fold": fold,
        }
        training_heights = dataset.heights[~dataset.heights["species"].isin(held_out_species)]
        forecast, criteria, posteriors = pd.DataFrame(), pd.DataFrame(), {}
        try:
            problem = build_problem(specification, training_heights, dataset.traits, trait_sets[trait_set])
            fold_seed = derive_seed(seed, form, trait_set, normalize_name(fold))
            posterior, diagnostics = sample_posterior(problem, fold_seed, **dict(study.sampler))
        except (ArithmeticError, RuntimeError, ValueError) as error:  # recorded, so that other folds continue
            logger.warning("%s, trait set %s, fold %s failed", form, trait_set, fold, exc_info=True)
            diagnostics = Diagnostics(error=f"{type(error).__name__}: {error}")
        else:
            if held_out_species:
                held_out_cells = cells[cells["species"].isin(held_out_species)]
                forecast = forecast_new_species(posterior, held_out_cells, dataset.traits, seed)
            else:
                forecast = forecast_training_species(posterior, cells, seed)
                criteria = pd.DataFrame([model | compute_information_criteria(posterior, dataset.heights)])
                posteriors[form, trait_set] = replace(posterior, observations=dataset.heights)
        diagnostics_row = pd.DataFrame([labels | asdict(diagnostics)])
        return FitResults(diagnostics_row, forecast.assign(**labels), criteria, posteriors)

    with threadpool_limits(1), ThreadPoolExecutor(thread_count) as pool:
        futures = [pool.submit(fit_fold, trait_set, *fold) for trait_set in trait_sets for fold in folds]
        try:
            results = list(track_progress((future.result() for future in futures), "folds", len(futures)))
        finally:
            pool.shutdown(cancel_futures=True)
    return FitResults.concatenate(results)
