"""The printable key: a surrogate tree, fitted to the forest's out-of-bag probabilities."""

import numpy as np
import pandas as pd
from sklearn.isotonic import IsotonicRegression
from sklearn.tree import DecisionTreeRegressor

from woodcast.invasion.models.cross_validation import TrainingFold
from woodcast.invasion.models.forest.importance import FALSE_DISCOVERY_RATE, compute_predictor_p_values
from woodcast.invasion.models.forest.model import ForestTrainingResult
from woodcast.invasion.models.interface import FitResult
from woodcast.invasion.models.keys.key import Leaf, ScoredKey
from woodcast.invasion.models.keys.model import MAX_PRINTED_REGIONS, SurrogateModel
from woodcast.invasion.models.registry import FOREST
from woodcast.invasion.models.trees import ImputedSample
from woodcast.invasion.preprocessing.traits import G_VALUE, RECORD_COUNT

MAX_LEAVES = 14
MONOTONIC_PREDICTORS = (G_VALUE, RECORD_COUNT)  # a higher value never lowers the key's probability
TITLE = "Key that approximates the forest"


def _compute_leaf_medians(
    regressor: DecisionTreeRegressor, matrix: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """Return the median score in each species' leaf.

    Medians that contradict the order of the regressor's leaves are pooled, which preserves its constraints.
    """
    medians = pd.Series(scores).groupby(regressor.apply(matrix)).transform("median")
    return IsotonicRegression().fit_transform(regressor.predict(matrix), medians)


def fit_printable_key(fold: TrainingFold) -> FitResult:
    """The key asks only for the predictors that are important in this fold's forest."""
    forest_result = fold.results[FOREST.name]
    assert isinstance(forest_result, ForestTrainingResult)
    p_values = compute_predictor_p_values(forest_result)
    predictors = p_values.index[p_values <= FALSE_DISCOVERY_RATE].tolist()
    if fold.design.training_region_count > MAX_PRINTED_REGIONS and predictors != [G_VALUE]:
        predictors = [name for name in predictors if name != G_VALUE]
    plants, smoothed = forest_result.plants, forest_result.smoothed_probability
    if predictors:
        sample = ImputedSample.from_plants(plants, predictors, fold.get_rng("forest"))
        # The thresholds lie at low probabilities, where the square root increases resolution.
        regressor = sample.fit_tree(np.sqrt(smoothed), MONOTONIC_PREDICTORS, max_leaf_nodes=MAX_LEAVES)
        tree, smoothed_tree = (
            sample.convert_to_key(regressor, TITLE, _compute_leaf_medians(regressor, sample.matrix, scores))
            for scores in (forest_result.out_of_bag.probability, smoothed)
        )
    else:
        leaf = Leaf(probability=plants["naturalized"].mean(), species_count=len(plants))
        tree = smoothed_tree = ScoredKey(title=TITLE, start="leaf 1", leaves={"leaf 1": leaf})
    model = SurrogateModel.from_tree(tree, plants, forest_result.model.region_shares)
    return FitResult(model.model_copy(update={"smoothed_tree": smoothed_tree}), out_of_bag=None)
