"""Quantities that mean the same in every form, for each measured species and as effects of traits."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from woodcast.curves.evaluation.ensemble import Ensemble, HeightFunction, assign_draws
from woodcast.curves.evaluation.labels import WEIGHTED
from woodcast.curves.evaluation.trajectories import build_age_grid, summarize_draws
from woodcast.curves.models.design import Term
from woodcast.curves.models.posterior import Posterior
from woodcast.curves.models.specification import MODEL_COLUMNS

GROWTH_GRID_SIZE = 60
REFERENCE_AGE_PROBABILITIES = (0.2, 0.9)
MIN_GROWTH_CM_PER_YEAR = 1e-6  # keeps the ratio of two rates finite
COMPARED_QUANTITIES = ("young_height", "old_height", "max_growth_rate")
SPECIES_GROWTH_COLUMNS = [
    *("species", "quantity", "age", "value", "value_lower_90", "value_upper_90", "extrapolated"),
]
TRAIT_EFFECT_COLUMNS = [
    *MODEL_COLUMNS,
    *("trait", "level", "reference_level", "quantity", "age", "ratio", "ratio_lower_90", "ratio_upper_90"),
]

type ReferenceAges = tuple[float, float]  # a young and an old age, in years


def choose_reference_ages(heights: pd.DataFrame) -> ReferenceAges:
    """Return the 20th and 90th percentiles of the distinct positive ages, to two significant digits."""
    ages = np.quantile(heights.loc[heights["age"] > 0, "age"].unique(), REFERENCE_AGE_PROBABILITIES)
    young_age, old_age = (float(f"{age:.2g}") for age in ages)
    return young_age, old_age


def compute_growth_quantities(
    predict_log_height: HeightFunction, reference_ages: ReferenceAges, min_age: float, max_age: float
) -> dict[str, np.ndarray]:
    """Return draws of heights in cm, and of the maximum growth in cm per year between the two ages."""
    age = build_age_grid(min_age, max(max_age, min_age * 1.001), GROWTH_GRID_SIZE)
    growth_rate = np.gradient(np.exp(predict_log_height(age)), age, axis=0, edge_order=2)
    young_height, old_height = np.exp(predict_log_height(np.array(reference_ages)))
    return {
        "young_height": young_height,
        "old_height": old_height,
        "max_growth_rate": growth_rate.max(axis=0).clip(MIN_GROWTH_CM_PER_YEAR),
        "age_at_max_growth": age[growth_rate.argmax(axis=0)],
    }


def tabulate_species_growth(
    species: str, predict_log_height: HeightFunction, reference_ages: ReferenceAges, measured_ages: np.ndarray
) -> pd.DataFrame:
    """`measured_ages` holds the species' minimum and maximum age."""
    quantities = compute_growth_quantities(predict_log_height, reference_ages, *measured_ages)
    age = np.array([*reference_ages, np.nan, np.nan])
    columns = {"species": species, "quantity": list(quantities), "age": age}
    is_extrapolated = (age < measured_ages[0]) | (age > measured_ages[1])
    statistics = summarize_draws("value", np.stack(list(quantities.values())))
    return pd.DataFrame(columns | statistics | {"extrapolated": is_extrapolated})


def _draw_ratios(posterior: Posterior, term: Term, reference_ages: ReferenceAges) -> np.ndarray:
    """Return (quantity, draw) ratios between two species that differ only in `term`.

    A number goes from half an SD below its mean to half an SD above, and a category from its reference level
    to the term's level. All other traits are at their means.
    """
    terms, scaling = posterior.distinct_terms, posterior.scaling
    baseline = np.array(
        [1.0, *(-other.mean if other.level and other.trait == term.trait else 0 for other in terms)]
    )
    step = np.eye(len(baseline))[1 + terms.index(term)]
    if term.level is None:
        baseline -= step / 2
    lower, upper = (
        compute_growth_quantities(
            posterior.compute_expected_curve(design[None]).predict_log_height,
            reference_ages,
            scaling.youngest,
            scaling.oldest,
        )
        for design in (baseline, baseline + step)
    )
    return np.stack([upper[name] / lower[name] for name in COMPARED_QUANTITIES])


def _iterate_trait_effects(
    ensemble: Ensemble, reference_ages: ReferenceAges, seed: int
) -> Iterator[pd.DataFrame]:
    for trait_set in ("all", "specific"):
        weights = {model: weight for model, weight in ensemble.fit_weights.items() if model[1] == trait_set}
        if not weights:
            continue
        posteriors = {model: ensemble.posteriors[model] for model in weights}
        terms = list(
            dict.fromkeys(term for posterior in posteriors.values() for term in posterior.distinct_terms)
        )
        for term in terms:
            # A form that lacks the parameter on which `specific` puts the trait says nothing of that trait.
            ratios = {
                model: _draw_ratios(posterior, term, reference_ages)
                for model, posterior in posteriors.items()
                if term in posterior.distinct_terms
            }
            masks = assign_draws({model: weights[model] for model in ratios}, seed, trait_set)
            weighted = np.hstack([ratios[model][:, mask] for model, mask in masks.items()])
            fitted_levels = {other.level for other in terms if other.trait == term.trait}
            labels = {
                "trait": term.trait,
                "level": term.level or "",
                "reference_level": next((level for level in term.levels if level not in fitted_levels), ""),
                "quantity": COMPARED_QUANTITIES,
                "age": [*reference_ages, np.nan],
            }
            for (form, _), draws in ({(WEIGHTED, trait_set): weighted} | ratios).items():
                yield pd.DataFrame(
                    {"form": form, "trait_set": trait_set} | labels | summarize_draws("ratio", draws)
                )


def tabulate_trait_effects(ensemble: Ensemble, reference_ages: ReferenceAges, seed: int) -> pd.DataFrame:
    """Return the effects in each converged model, and in the weighted fit of each trait set's forms."""
    parts = list(_iterate_trait_effects(ensemble, reference_ages, seed))
    table = pd.concat(parts or [pd.DataFrame(columns=TRAIT_EFFECT_COLUMNS)], ignore_index=True)
    return table.sort_values("form", key=lambda form: form != WEIGHTED, kind="stable", ignore_index=True)
