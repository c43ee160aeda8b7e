"""Whether crowding and conspecifics affect the mortality of one species, or of the pooled ones."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.families.links import CLogLog

from woodcast.io.text import normalize_name
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.block_test import BlockTest, run_block_test
from woodcast.neighborhood.evaluation.blocked_model import NotTestableError
from woodcast.neighborhood.evaluation.crowding import (
    CrowdingTerms,
    compute_crowding_terms,
    select_test_blocks,
)
from woodcast.neighborhood.evaluation.neighbor_tests import TEST_DTYPES, define_contrasts, summarize_test
from woodcast.neighborhood.evaluation.responses import estimate_response
from woodcast.neighborhood.models.response import CrowdingResponse
from woodcast.neighborhood.models.survival.mortality_model import compute_death_probability
from woodcast.neighborhood.preprocessing.columns import FloatArray, IntArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.random_state import create_rng

CROWDING_QUESTION, CONSPECIFIC_QUESTION = "neighbors_affect_survival", "conspecific_survival_effect"
_DEATHS_PER_KNOT = 100
_EFFECT_DTYPES = {
    "species": "str", "contrast": "str", "crowding_index": "str", "mortality_change": float, "lower": float,
    "upper": float, "mortality_before": float, "mortality_after": float,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class SurvivalDesign:
    """The intervals that the tests compare. `strata` are the blocks' censuses.

    mean_hazard: the deaths for each year at risk, also of the intervals that are not compared.
    """

    intervals: pd.DataFrame
    terms: CrowdingTerms
    blocks: IntArray
    strata: IntArray
    block_size_m: float
    mean_hazard: float

    @property
    def deaths(self) -> FloatArray:
        return self.intervals["died"].to_numpy(float)

    @property
    def years(self) -> FloatArray:
        return self.intervals["years"].to_numpy()

    def get_hypothesis(self, question: str) -> tuple[FloatArray, pd.DataFrame]:
        """Return the null design and the tested terms."""
        if question == CROWDING_QUESTION:
            return self.terms.baseline, self.terms.crowding
        return self.terms.species_blind, self.terms.conspecific

    def run_test(self, question: str, flip_count: int, rng: np.random.Generator) -> BlockTest:
        null_design, terms = self.get_hypothesis(question)
        return run_block_test(
            self.deaths, null_design, terms.to_numpy(), self.blocks, Binomial(CLogLog()),
            flip_count=flip_count, rng=rng, offset=np.log(self.years), strata=self.strata,
        )  # fmt: skip

    def estimate_response(self, sums: pd.DataFrame) -> CrowdingResponse | None:
        """`sums` are the crowding sums of at least the design's intervals."""
        return estimate_response(
            self.deaths, self.terms.baseline, sums.loc[self.intervals.index], self.blocks,
            Binomial(CLogLog()), np.log(self.years), self.strata,
        )  # fmt: skip


def build_survival_design(neighborhoods: Neighborhoods, block_size_m: float | None) -> SurvivalDesign:
    """Pooled species each get an intercept, so those in which none or all died are left out."""
    trees = neighborhoods.trees
    mean_hazard = trees["died"].sum() / (trees["years"] * (1 - trees["died"] / 2)).sum()
    has_both_outcomes = trees.groupby("species", observed=True)["died"].transform("nunique") > 1
    if has_both_outcomes.any():
        neighborhoods = neighborhoods.select_trees(has_both_outcomes.to_numpy())
    trees = neighborhoods.trees
    terms = compute_crowding_terms(neighborhoods, [], trees["died"].sum() // _DEATHS_PER_KNOT)
    indicators = pd.get_dummies(trees["species"].astype("str"), drop_first=True, dtype=float)
    terms = replace(
        terms,
        baseline=np.column_stack([terms.baseline, indicators]),
        species_blind=np.column_stack([terms.species_blind, indicators]),
    )
    blocks, side_m = select_test_blocks(neighborhoods, block_size_m)
    strata = trees.groupby([blocks, "census"]).ngroup().to_numpy()
    return SurvivalDesign(trees, terms, blocks, strata, side_m, float(mean_hazard))


def estimate_mortality_effects(
    test: BlockTest, question: str, design: SurvivalDesign
) -> list[dict[str, Any]]:
    """Return rows of `survival_effects`, for the crowding index that fits best."""
    term = test.select_best_term()
    values, contrasts = define_contrasts(test, term, design.terms, question == CONSPECIFIC_QUESTION)
    coefficient, probabilities = test.estimate_coefficient(term)
    limits = [test.find_confidence_limit(term, coefficient, side) for side in (-1, 1)]
    hazards = -np.log1p(-probabilities.clip(max=1 - 1e-9)) / design.years[test.is_used]
    # Strata without a death are not in the test, so the fitted hazards are scaled to the mean of all.
    reference = design.mean_hazard * np.average(np.exp(-coefficient * values), weights=hazards)
    rows = []
    for name, (before, after) in contrasts.items():
        ratios = np.exp(np.array([0, coefficient, *limits]) * (after - before))
        mortalities = compute_death_probability(reference * np.exp(coefficient * before) * ratios)
        changes = mortalities[1:] / mortalities[0] - 1
        row = [name, design.get_hypothesis(question)[1].columns[term], *changes, *mortalities[:2]]
        rows.append(dict(zip(list(_EFFECT_DTYPES)[1:], row, strict=True)))
    return rows


def assess_survival_effects(
    group: str, design: SurvivalDesign, settings: NeighborhoodSettings, seed: int
) -> dict[str, pd.DataFrame]:
    """Return one group's rows of the tables `survival_tests` and `survival_effects`."""
    test_rows, effect_rows = [], []
    for question in (CROWDING_QUESTION, CONSPECIFIC_QUESTION):
        row: dict[str, Any] = {"species": group, "question": question, "block_size_m": design.block_size_m}
        rng = create_rng(seed, "survival sign flips", normalize_name(group))
        try:
            test = design.run_test(question, settings.uncertainty.permutations, rng)
            effect_rows += [
                effect | {"species": group} for effect in estimate_mortality_effects(test, question, design)
            ]
        except NotTestableError as error:
            row |= {"answer": "not tested", "reason": str(error)}
        else:
            row |= summarize_test(test, question, design.get_hypothesis(question)[1].columns)
            row["deaths"] = test.null_model.response.sum()
        test_rows.append(row)
    test_dtypes = TEST_DTYPES | {"deaths": "Int64"}
    return {
        "survival_tests": pd.DataFrame(test_rows, columns=list(test_dtypes)).astype(test_dtypes),
        "survival_effects": pd.DataFrame(effect_rows, columns=list(_EFFECT_DTYPES)).astype(_EFFECT_DTYPES),
    }
