"""Cross-validation: every model is fitted once without each fold, and once to all training species."""

import pkgutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.models.g_values import cross_fit_g_values
from woodcast.invasion.models.interface import FINAL_FOLD, FitResult
from woodcast.invasion.models.keys.study_keys import StudyKeys
from woodcast.invasion.models.registry import ModelSpec
from woodcast.invasion.preprocessing.dataset import FOLD_COLUMN, SpeciesDataset, StudyDesign
from woodcast.progress import track_progress
from woodcast.random_state import create_rng


@dataclass
class TrainingFold:
    """Everything that a fit function may read. `plants` excludes the held-out species.

    results: the models already fitted to this fold, by name.
    """

    number: int
    plants: pd.DataFrame
    design: StudyDesign
    keys: StudyKeys
    study: InvasionStudy
    seed: int
    results: dict[str, FitResult] = field(default_factory=dict)
    _rngs: dict[str, np.random.Generator] = field(default_factory=dict)

    def get_rng(self, label: str) -> np.random.Generator:
        """Return this fold's random stream with this label. Calls with the same label share one stream."""
        return self._rngs.setdefault(label, create_rng(self.seed, label, self.number))

    @cached_property
    def cross_fitted(self) -> tuple[pd.DataFrame, dict[str, float]]:
        """`plants` with cross-fitted G-values, and the region shares for new species."""
        return cross_fit_g_values(self.plants, self.design.neighbors, self.get_rng("cart"))


def cross_validate(
    specs: Sequence[ModelSpec],
    dataset: SpeciesDataset,
    keys: StudyKeys,
    study: InvasionStudy,
    seed: int,
    threads: int,
) -> tuple[dict[str, FitResult], pd.DataFrame]:
    """Return the final fits by name, and the predictions of every fold.

    The test species of FINAL_FOLD are the training species themselves.
    """
    plants = dataset.training
    fit_functions = {spec.name: pkgutil.resolve_name(spec.fit_function) for spec in specs}

    def fit_fold(number: int) -> tuple[dict[str, FitResult], pd.DataFrame]:
        is_held_out = plants[FOLD_COLUMN] == number
        fold = TrainingFold(number, plants[~is_held_out], dataset.design, keys, study, seed)
        test_plants = plants if number == FINAL_FOLD else plants[is_held_out]
        frames = []
        for name, fit_function in fit_functions.items():
            result = fold.results[name] = fit_function(fold)
            if result.out_of_bag:
                frames.append(result.out_of_bag.to_frame(name, fold.plants, is_out_of_bag=True))
            frames.append(result.model.predict(test_plants).to_frame(name, test_plants))
        return (fold.results if number == FINAL_FOLD else {}), pd.concat(frames).assign(fold=number)

    numbers = [FINAL_FOLD, *sorted(plants[FOLD_COLUMN].astype(int).unique().tolist())]
    with ThreadPoolExecutor(threads) as executor:
        outputs = track_progress(executor.map(fit_fold, numbers), "folds", len(numbers))
        results, predictions = zip(*outputs, strict=True)
    return results[0], pd.concat(predictions, ignore_index=True)
