"""The likelihood structure in which another species' competition is linear in its traits and distances.

Each feature z is scaled from 0 to 1, and enters as a z + b (1 - z) with a, b >= 0. That gives every linear
function that is nowhere negative. Conspecifics keep their own coefficient, so `conspecific` is nested in it.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from woodcast.neighborhood.config import LikelihoodSettings
from woodcast.neighborhood.models.likelihood.design import CrowdingDesign, build_layout
from woodcast.neighborhood.models.likelihood.growth_model import GrowthModel
from woodcast.neighborhood.models.likelihood.problem import FINE_TOLERANCE, LikelihoodProblem
from woodcast.neighborhood.models.likelihood.structures import StructureFit, summarize_solutions
from woodcast.neighborhood.models.training_sets import TrainingSet
from woodcast.neighborhood.preprocessing.columns import FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods

SIMILARITY = "similarity"


@dataclass(frozen=True)
class SimilarityFit:
    """structures: the four of the paper, and SIMILARITY.

    model: SIMILARITY with a coefficient for every species that has features, seen or not.
    slopes: the change in lambda from each feature's lowest to its highest value.
    """

    structures: dict[str, StructureFit]
    model: GrowthModel
    slopes: pd.Series


def count_pairs(neighborhoods: Neighborhoods) -> pd.Series:
    """Return the number of pairs of each neighbor species that occurs."""
    counts = np.bincount(neighborhoods.species_codes, minlength=len(neighborhoods.neighbor_species))
    return pd.Series(counts, neighborhoods.neighbor_species)[counts > 0]


def scale_features(neighborhoods: Neighborhoods, features: pd.DataFrame) -> pd.DataFrame:
    """Scale `features` (indexed by neighbor) by their range among the other species that occur.

    The focal species and constant features are dropped, and unseen species are clipped to that range.
    """
    features = features.drop(neighborhoods.species)
    seen = features[features.index.isin(count_pairs(neighborhoods).index)]
    spans = seen.max() - seen.min()
    return ((features - seen.min()) / spans).loc[:, spans > 1e-9 * seen.abs().max()].clip(0, 1)


def _build_loadings(values: FloatArray, average: FloatArray) -> FloatArray:
    """Return a row for conspecifics, for each row of `values`, and for species without features."""
    values = np.vstack([values, average])
    others = np.column_stack([values, 1 - values]) if values.size else np.ones((len(values), 1))
    loadings = np.pad(others, (1, 0))
    loadings[0, 0] = 1
    return np.ascontiguousarray(loadings)


def fit_similarity(
    neighborhoods: Neighborhoods,
    training_set: TrainingSet,
    features: pd.DataFrame,
    settings: LikelihoodSettings,
) -> SimilarityFit:
    """`features` is a result of `scale_features`."""
    species, is_training = neighborhoods.species, training_set.is_training
    seen = features[features.index.isin(count_pairs(neighborhoods).index)]
    average = seen.mean().to_numpy()
    design = CrowdingDesign(neighborhoods, training_set.named_species)
    layout = build_layout(neighborhoods, [species, *seen.index])
    design.layouts[SIMILARITY] = layout = replace(layout, loadings=_build_loadings(seen.to_numpy(), average))
    problem = LikelihoodProblem(design, is_training.astype(float), settings)
    solutions = problem.solve_structures(settings.starts)
    fits = summarize_solutions(problem, solutions)

    nested, first = solutions["conspecific"], problem.alpha_index + 2
    others = np.full(layout.coefficient_count - 1, nested.theta[-1] / max(seen.shape[1], 1))
    start = replace(nested, structure=SIMILARITY, theta=np.append(nested.theta[:-1], others))
    solution = problem.refit(start, problem.weights, FINE_TOLERANCE)
    model = problem.build_model(solution, problem.weights)
    fits[SIMILARITY] = replace(
        fits["conspecific"],
        model=model,
        nll=model.compute_negative_log_likelihood(neighborhoods, is_training),
        parameter_count=fits["conspecific"].parameter_count
        + (np.linalg.matrix_rank(seen - average) if seen.size else 0),
        converged=solution.converged,
    )

    coefficients = solution.theta[first:] * np.exp(-model.alpha * problem.size_shift)
    competition = _build_loadings(features.to_numpy(), average) @ coefficients
    full_model = replace(model, named=[species, *features.index], competition=competition.tolist())
    highs, lows = np.split(coefficients[1 : 1 + 2 * seen.shape[1]], 2)
    slopes = pd.Series((highs - lows) / (full_model.max_competition or np.nan), features.columns)
    return SimilarityFit(fits, full_model, slopes)
