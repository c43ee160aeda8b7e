"""The likelihood model behind the common interface."""

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.models.interface import ModelOutput, ModelResult
from woodcast.neighborhood.models.likelihood.design import CrowdingDesign
from woodcast.neighborhood.models.likelihood.structures import (
    cross_validate_structures,
    fit_structures,
    select_best_structure,
)
from woodcast.neighborhood.models.likelihood.tables import build_likelihood_tables
from woodcast.neighborhood.models.training_sets import TrainingSet
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods


def fit_likelihood(
    neighborhoods: Neighborhoods, training_set: TrainingSet, settings: NeighborhoodSettings
) -> ModelResult:
    """Fit the four structures. The outputs are each converged one, and the best by AICc and by CV error."""
    competitors = neighborhoods.select_competitors()
    design = CrowdingDesign(competitors, training_set.named_species)
    fits = fit_structures(design, training_set.is_training, settings.likelihood)
    out_of_fold = cross_validate_structures(design, training_set.folds, fits, settings.likelihood)
    predictions = {structure: fit.model.predict(competitors) for structure, fit in fits.items()}
    outputs = {
        structure: ModelOutput(predictions[structure], out_of_fold[structure], fit.model)
        for structure, fit in fits.items()
        if fit.converged and fit.cv_converged
    }
    selections = {
        "likelihood_aic": select_best_structure(fits, "aicc"),
        "likelihood_cv": select_best_structure(fits, "cv_mse"),
    }
    outputs |= {
        method: ModelOutput(predictions[structure], predictor=fits[structure].model)
        for method, structure in selections.items()
        if structure
    }
    return ModelResult(outputs, build_likelihood_tables(fits))
