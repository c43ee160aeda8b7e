"""The score of the likelihood model at one neighborhood radius."""

import numpy as np

from woodcast.neighborhood.config import ALL_TREES_BATCH, NeighborhoodSettings
from woodcast.neighborhood.evaluation.metrics import compute_r_squared
from woodcast.neighborhood.models.likelihood.design import CrowdingDesign
from woodcast.neighborhood.models.likelihood.structures import (
    StructureFit,
    fit_structures,
    select_best_structure,
)
from woodcast.neighborhood.models.training_sets import TrainingSet, generate_training_sets
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods


def score_radius(
    neighborhoods: Neighborhoods, settings: NeighborhoodSettings, seed: int
) -> dict[str, object]:
    """Return one species' best structure and AICc for all trees, and R2 pooled over its test sets."""

    def fit_best_structure(training_set: TrainingSet) -> StructureFit | None:
        design = CrowdingDesign(neighborhoods, training_set.named_species)
        fits = fit_structures(design, training_set.is_training, settings.likelihood)
        return fits[structure] if (structure := select_best_structure(fits, "aicc")) else None

    predicted = np.full(len(neighborhoods), np.nan)
    for batch in settings.split_batches:
        for training_set in generate_training_sets(neighborhoods, batch, settings, seed):
            if fit := fit_best_structure(training_set):
                predicted[training_set.is_test] = fit.model.predict(
                    neighborhoods.select_trees(training_set.is_test)
                )
    final_fit = fit_best_structure(
        next(generate_training_sets(neighborhoods, ALL_TREES_BATCH, settings, seed))
    )
    is_predicted = ~np.isnan(predicted)
    return {
        "species": neighborhoods.species,
        "radius_m": neighborhoods.radius,
        "n": len(neighborhoods),
        "pairs": len(neighborhoods.neighbor_rows),
        "structure": final_fit.model.structure if final_fit else None,
        "aicc": final_fit.aicc if final_fit else np.nan,
        "test_r2": compute_r_squared(neighborhoods.growth[is_predicted], predicted[is_predicted]),
    }
