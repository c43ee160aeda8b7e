"""Whether other species' effects on growth follow their traits or their distance from the focal species.

Two things can mislead: soil, which the block test allows for, and the chance that a few species which differ
for any other reason line up with a trait. So the p-value is the larger of the block test's and that of
permuting the features among the neighbor species.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.genmod.families import Poisson

from woodcast.neighborhood.evaluation.block_test import BlockTest, run_block_test
from woodcast.neighborhood.evaluation.blocked_model import NotTestableError
from woodcast.neighborhood.evaluation.neighbor_tests import TEST_DTYPES, SpeciesDesign
from woodcast.neighborhood.evaluation.significance import SIGNIFICANCE_LEVEL
from woodcast.neighborhood.models.crowding_sums import TESTED_EXPONENTS
from woodcast.neighborhood.models.likelihood.similarity import count_pairs
from woodcast.neighborhood.preprocessing.columns import FloatArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods

QUESTION = "similarity_matters"
# Four species have 24 orders, which allow a p-value below 0.05.
MIN_NEIGHBOR_SPECIES = 4
SIMILARITY_TEST_DTYPES = TEST_DTYPES | {"neighbor_species": "Int64", "p_blocks": float, "p_species": float}


@dataclass(frozen=True, eq=False)
class SimilarityDesign:
    """species_sums: a crowding sum for each tree (rows) and each other species with features (columns)."""

    growth_design: SpeciesDesign
    species_sums: pd.DataFrame

    def run_test(
        self, growth: FloatArray, features: pd.DataFrame, flip_count: int, rng: np.random.Generator
    ) -> dict[str, Any]:
        """Return a row of `similarity_tests`, for winsorized `growth` and a result of `scale_features`."""
        design, sums = self.growth_design, self.species_sums.to_numpy()
        row = {"species": design.species, "question": QUESTION, "block_size_m": design.block_size_m}
        row["neighbor_species"] = species_count = sums.shape[1]
        values = features.loc[self.species_sums.columns].to_numpy()
        try:
            if species_count < MIN_NEIGHBOR_SPECIES or not values.size:
                raise NotTestableError(
                    f"the test needs {MIN_NEIGHBOR_SPECIES} other neighbor species that differ in a trait or "
                    f"distance, and has {species_count if values.size else 0}"
                )
            values = values - values.mean(axis=0)
            null_design = np.column_stack([design.terms.species_blind, design.terms.conspecific])
            test = run_block_test(
                growth, null_design, sums @ values, design.blocks, Poisson(), flip_count=flip_count, rng=rng
            )
        except NotTestableError as error:
            return row | {"answer": "not tested", "reason": str(error)}
        statistics, p_species = _permute_species(test, sums[test.is_used], values, flip_count, rng)
        p_value, term = max(test.p_value, p_species), np.abs(statistics).argmax()
        return row | {
            "answer": "yes" if p_value <= SIGNIFICANCE_LEVEL else "not shown",
            "p_value": p_value,
            "p_blocks": test.p_value,
            "p_species": p_species,
            "statistic": test.statistics[0, term],
            "strongest_term": features.columns[term],
            "n": test.is_used.sum(),
            "blocks": test.block_count,
        }


def build_similarity_design(
    neighborhoods: Neighborhoods, growth_design: SpeciesDesign, features: pd.DataFrame
) -> SimilarityDesign:
    names = list(features.index.intersection(count_pairs(neighborhoods).index))
    sums = neighborhoods.sum_by_class(neighborhoods.compute_crowding_terms(*TESTED_EXPONENTS[0]), names)
    return SimilarityDesign(growth_design, pd.DataFrame(sums[:, :-1], columns=names))


def _permute_species(
    test: BlockTest, species_sums: FloatArray, values: FloatArray, count: int, rng: np.random.Generator
) -> tuple[FloatArray, float]:
    """Return each feature's score statistic, and the p-value of the largest among `count` permutations.

    The scores are scaled by their information, because studentized scores saturate for large effects.
    """
    residuals, adjusted_sums, _ = test.null_model.adjust_terms(test.null_predictor, species_sums)
    scores, information = residuals @ adjusted_sums, adjusted_sums.T @ adjusted_sums

    def compute_statistics(columns: FloatArray) -> FloatArray:
        variances = np.sum(columns * (information @ columns), axis=0)
        return scores @ columns / np.sqrt(np.maximum(variances, 1e-12 * information.trace()))

    observed = compute_statistics(values)
    maxima = np.array([np.abs(compute_statistics(rng.permutation(values))).max() for _ in range(count)])
    return observed, float((1 + np.sum(maxima >= np.abs(observed).max() * (1 - 1e-9))) / (1 + count))
