"""Stage 2: cross-validated fits. They depend on no threshold, external species or candidate."""

import pandas as pd

from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.models.collection import CrossValidatedModels
from woodcast.invasion.models.cross_validation import cross_validate
from woodcast.invasion.models.forest.importance import compute_importance
from woodcast.invasion.models.forest.model import ForestTrainingResult
from woodcast.invasion.models.keys.study_keys import StudyKeys
from woodcast.invasion.models.registry import SIMPLE_MODELS, list_with_surrogates
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.random_state import create_rng


def fit_forest(
    name: str, dataset: SpeciesDataset, study: InvasionStudy, seed: int, threads: int
) -> tuple[CrossValidatedModels, pd.DataFrame]:
    """Fit the forest with this name and its surrogates. Also return the forest's importance table."""
    results, predictions = cross_validate(
        list_with_surrogates(name), dataset, StudyKeys(), study, seed, threads
    )
    forest_result = results[name]
    assert isinstance(forest_result, ForestTrainingResult)
    importance = compute_importance(
        forest_result, dataset.design.history_predictors, create_rng(seed, "importance")
    )
    return CrossValidatedModels.from_results(results, predictions), importance


def fit_simple_models(
    dataset: SpeciesDataset, keys: StudyKeys, study: InvasionStudy, seed: int
) -> CrossValidatedModels:
    """Fit each of the study's models that is neither a forest nor a surrogate."""
    specs = [spec for spec in SIMPLE_MODELS if spec.condition(study)]
    return CrossValidatedModels.from_results(*cross_validate(specs, dataset, keys, study, seed, threads=1))
