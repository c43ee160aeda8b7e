"""Whether neighbors, their species and conspecifics affect one species' growth, and by how much."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control
from statsmodels.genmod.families import Poisson

from woodcast.io.text import normalize_name
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.block_test import BlockTest, run_block_test
from woodcast.neighborhood.evaluation.blocked_model import NotTestableError
from woodcast.neighborhood.evaluation.crowding import (
    CrowdingTerms,
    compute_crowding_terms,
    select_test_blocks,
    winsorize_growth,
)
from woodcast.neighborhood.evaluation.significance import (
    CONTRAST_QUANTILES,
    NEGLIGIBLE_CHANGE,
    SIGNIFICANCE_LEVEL,
)
from woodcast.neighborhood.models.training_sets import select_named_species
from woodcast.neighborhood.preprocessing.columns import STEM_KEYS, FloatArray, IntArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.random_state import create_rng

QUESTION_NAMES = ("neighbors_matter", "identity_matters", "conspecific_effect")
TREES_PER_KNOT = 300

TEST_DTYPES = {
    "species": "str", "question": "str", "answer": "str", "p_value": float, "statistic": float,
    "strongest_term": "str", "n": "Int64", "blocks": "Int64", "block_size_m": float, "reason": "str",
}  # fmt: skip
_EFFECT_DTYPES = {
    "species": "str", "contrast": "str", "crowding_index": "str", "growth_lost": float, "lower": float,
    "upper": float, "growth_before_mm": float, "growth_after_mm": float,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class SpeciesDesign:
    """What the tests need of one species, apart from its growth."""

    species: str
    terms: CrowdingTerms
    blocks: IntArray
    block_size_m: float

    def get_hypothesis(self, question: str) -> tuple[FloatArray, pd.DataFrame]:
        """Return the null design and the tested terms."""
        return {
            "neighbors_matter": (self.terms.baseline, self.terms.crowding),
            "identity_matters": (self.terms.species_blind, self.terms.by_species),
            "conspecific_effect": (self.terms.species_blind, self.terms.conspecific),
        }[question]

    def run_test(
        self, question: str, growth: FloatArray, flip_count: int, rng: np.random.Generator
    ) -> BlockTest:
        """Test winsorized `growth` with a log link and a variance proportional to the mean."""
        null_design, terms = self.get_hypothesis(question)
        return run_block_test(
            growth, null_design, terms.to_numpy(), self.blocks, Poisson(), flip_count=flip_count, rng=rng
        )


def build_species_design(neighborhoods: Neighborhoods, settings: NeighborhoodSettings) -> SpeciesDesign:
    competitors = neighborhoods.select_competitors()
    named_species = select_named_species(competitors, settings.pooling, np.ones(len(competitors), bool))
    blocks, side_m = select_test_blocks(competitors, settings.uncertainty.block_size_m)
    terms = compute_crowding_terms(competitors, named_species, len(competitors) // TREES_PER_KNOT)
    return SpeciesDesign(neighborhoods.species, terms, blocks, side_m)


def remove_trend(crowding: FloatArray, baseline: FloatArray) -> FloatArray:
    """Return the residuals of `crowding` on `baseline`: its variation among trees of one size.

    Small trees have more larger neighbors than large trees can have, so raw quantiles would extrapolate.
    """
    design = np.column_stack([np.ones(len(crowding)), baseline])
    return crowding - design @ np.linalg.lstsq(design, crowding)[0]


def define_contrasts(
    test: BlockTest, term: int, terms: CrowdingTerms, is_conspecific: bool
) -> tuple[FloatArray, dict[str, FloatArray]]:
    """Return the rows' values of a tested term, and the two levels of each contrast in which they differ."""
    values = test.terms[:, term]
    if is_conspecific:
        mean_contribution = values.sum() / terms.conspecific_counts[test.is_used].sum()
        contrasts = {
            "one_conspecific": values.mean() + np.array([0, mean_contribution]),
            "few_to_many_conspecifics": np.quantile(values, CONTRAST_QUANTILES),
        }
    else:
        values = remove_trend(values, terms.baseline[test.is_used])
        contrasts = {"sparse_to_crowded": np.quantile(values, CONTRAST_QUANTILES)}
    return values, {name: levels for name, levels in contrasts.items() if levels[1] > levels[0]}


def estimate_effects(test: BlockTest, question: str, design: SpeciesDesign) -> list[dict[str, Any]]:
    """Return rows of `effect_sizes`, for the crowding index that fits best."""
    term = test.select_best_term()
    values, contrasts = define_contrasts(test, term, design.terms, question == "conspecific_effect")
    coefficient, fitted_growth = test.estimate_coefficient(term)
    lower, upper = (test.find_confidence_limit(term, coefficient, side) for side in (-1, 1))
    return [
        {
            "species": design.species,
            "contrast": name,
            "crowding_index": design.get_hypothesis(question)[1].columns[term],
            "growth_lost": -np.expm1(coefficient * (after - before)),
            "lower": -np.expm1(upper * (after - before)),
            "upper": -np.expm1(lower * (after - before)),
            "growth_before_mm": np.mean(fitted_growth * np.exp(coefficient * (before - values))),
            "growth_after_mm": np.mean(fitted_growth * np.exp(coefficient * (after - values))),
        }
        for name, (before, after) in contrasts.items()
    ]


def _is_negligible(test: BlockTest) -> bool:
    """Return whether every term's interval lies within NEGLIGIBLE_CHANGE."""
    spans = np.ptp(np.quantile(test.terms, CONTRAST_QUANTILES, axis=0), axis=0)
    try:
        return bool(spans.all()) and all(
            test.compute_rejection_margin(term, np.log1p(side * NEGLIGIBLE_CHANGE) / span, side) > 0
            for term, span in enumerate(spans)
            for side in (-1, 1)
        )
    except NotTestableError:
        return False


def decide_answer(test: BlockTest, question: str) -> str:
    if test.p_value <= SIGNIFICANCE_LEVEL:
        return "yes"
    # Identity has no "no": the data cannot bound the effect of every rare or pooled neighbor species.
    return "no" if question != "identity_matters" and _is_negligible(test) else "not shown"


def summarize_test(test: BlockTest, question: str, term_names: pd.Index) -> dict[str, Any]:
    """Return the columns of TEST_DTYPES that a test determines."""
    return {
        "answer": decide_answer(test, question),
        "p_value": test.p_value,
        "statistic": test.statistics[0, test.strongest_term],
        "strongest_term": term_names[test.strongest_term],
        "n": test.is_used.sum(),
        "blocks": test.block_count,
    }


def assess_neighbor_effects(
    neighborhoods: Neighborhoods, settings: NeighborhoodSettings, seed: int
) -> dict[str, pd.DataFrame]:
    """Return one species' rows of the tables `neighbor_tests`, `effect_sizes` and `influential_records`."""
    design = build_species_design(neighborhoods, settings)
    growth = winsorize_growth(neighborhoods.growth, neighborhoods.dbh)
    test_rows, effect_rows = [], []
    for question in QUESTION_NAMES:
        row: dict[str, Any] = {
            "species": design.species,
            "question": question,
            "block_size_m": design.block_size_m,
        }
        rng = create_rng(seed, "sign flips", normalize_name(design.species))
        try:
            test = design.run_test(question, growth, settings.uncertainty.permutations, rng)
            if question != "identity_matters":
                effect_rows += estimate_effects(test, question, design)
        except NotTestableError as error:
            row |= {"answer": "not tested", "reason": str(error)}
        else:
            row |= summarize_test(test, question, design.get_hypothesis(question)[1].columns)
        test_rows.append(row)
    records = neighborhoods.trees[[*STEM_KEYS, "species", "dbh_cm", "years", "growth_mm"]]
    records = records.assign(tested_growth_mm=growth).astype({"species": "str"})
    return {
        "neighbor_tests": pd.DataFrame(test_rows, columns=list(TEST_DTYPES)).astype(TEST_DTYPES),
        "effect_sizes": pd.DataFrame(effect_rows, columns=list(_EFFECT_DTYPES)).astype(_EFFECT_DTYPES),
        "influential_records": records[growth != neighborhoods.growth],
    }


def add_q_values(tests: pd.DataFrame) -> pd.DataFrame:
    """Insert `q_value`: Benjamini and Hochberg's adjusted p-value, over the species tested for a question."""
    tested = tests.dropna(subset="p_value")
    tests = tests.copy()
    # Rounding keeps a q-value that equals the significance level from exceeding it.
    q_values = tested.groupby("question")["p_value"].transform(false_discovery_control)
    tests.insert(tests.columns.get_loc("p_value") + 1, "q_value", q_values.astype(float).round(12))
    return tests
