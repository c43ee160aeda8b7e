"""A study's findings, computed from its tables. Those that no test supports have the answer "not tested"."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd

from woodcast.messages import format_truncated_list
from woodcast.neighborhood.evaluation.extensions.findings import (
    describe_similarity_performance,
    describe_survival_performance,
    describe_thinning,
)
from woodcast.neighborhood.evaluation.neighbor_findings import describe_neighbor_tests
from woodcast.neighborhood.models.registry import BASELINE_METHOD, METHOD_LABELS
from woodcast.reporting.findings import Finding
from woodcast.reporting.labels import format_column_label

type Tables = dict[str, pd.DataFrame]


def format_species(species: Iterable[str]) -> str:
    return format_truncated_list(species, 8)


def compute_mean_test_r2(performance: pd.DataFrame, scale: str) -> pd.Series:
    """Return each method's mean test R2, over the training sets in which every method has one."""
    scores = performance[performance["scale"] == scale]
    by_method = scores.pivot(index=["species", "split"], columns="method", values="test_r2")
    return by_method.dropna().mean()[list(METHOD_LABELS)]


def _describe_paper_procedure(inference: pd.DataFrame) -> Iterator[Finding]:
    by_species = inference.groupby(["method", "species"], sort=False)
    is_majority = by_species[["neighbors_matter", "identity_matters"]].mean() > 0.5
    likelihood, lasso = (is_majority.loc[method].sum() for method in ("likelihood", "lasso"))
    yield Finding(
        question="paper_procedure",
        estimate=likelihood["neighbors_matter"],
        sentence=f"The paper's growth model finds that neighbors matter for {likelihood['neighbors_matter']} "
        f"of {inference['species'].nunique()} species, and its LASSO for {lasso['neighbors_matter']}. They "
        f"find that the neighbors' species matters for {likelihood['identity_matters']} and for "
        f"{lasso['identity_matters']}. Both can mistake differences among plots and soil for competition.",
    )


def _describe_performance(performance: pd.DataFrame) -> Iterator[Finding]:
    scores = compute_mean_test_r2(performance, "growth")
    if scores.isna().all():
        sentence = "No test set can be scored: that needs three trees of a species that differ in growth."
        yield Finding(question="neighbors_improve_prediction", sentence=sentence)
        return
    yield Finding(
        question="neighbors_improve_prediction",
        estimate=scores["ensemble"] - scores[BASELINE_METHOD],
        sentence=f"Size and plot alone predict {scores[BASELINE_METHOD]:.0%} of the variation in growth "
        "among trees withheld from fitting, on average over species. The combined models with neighbors "
        f"predict {scores['ensemble']:.0%}.",
    )
    ranking = scores.sort_values(ascending=False, kind="stable")
    listed_scores = "; ".join(f"{METHOD_LABELS[method]} {score:.2f}" for method, score in ranking.items())
    ensemble_rows = performance[performance["scale"] == "growth"].dropna(subset="interval_coverage")
    coverage = np.average(ensemble_rows["interval_coverage"], weights=ensemble_rows["n_test"])
    yield Finding(
        question="best_predictor",
        estimate=ranking.iloc[0],
        sentence="R² is the share of the variation in growth that a method predicts; below 0, it does worse "
        f"than the trees' mean. For trees withheld from fitting, the mean R² is: {listed_scores}. The "
        f"ensemble is a weighted mean of models, and its 95% intervals hold {coverage:.1%} of those trees.",
    )


def _describe_extrapolation(extrapolation: pd.DataFrame) -> Iterator[Finding]:
    ensemble = extrapolation[extrapolation["method"] == "ensemble"].dropna(subset="r2_plots_left_out")
    all_trees = ensemble[ensemble["trees"] == "all"]
    if all_trees.empty:
        return
    scores = all_trees["r2_plots_left_out"]
    sentence = (
        f"When a whole plot is withheld from fitting, the ensemble's median R² over species is "
        f"{scores.median():.2f}, against {all_trees['r2_in_splits'].median():.2f} in the study's own test "
        f"sets. It is above 0 for {(scores > 0).sum()} of {len(scores)} species."
    )
    if len(new_climate_scores := ensemble["r2_plots_left_out"][ensemble["trees"] == "new_climates"]):
        sentence += (
            " In plots whose climate lies beyond the fitted plots', the median is "
            f"{new_climate_scores.median():.2f}, and it is above 0 for {(new_climate_scores > 0).sum()} of "
            f"{len(new_climate_scores)}."
        )
    yield Finding(question="skill_in_new_plots", estimate=scores.median(), sentence=sentence)


def _describe_radii(scores: pd.DataFrame) -> Iterator[Finding]:
    is_best = (scores["delta_aicc"] == 0) & (scores["structure"] != "none")
    if len(best_radii := scores[is_best].drop_duplicates("species")["radius_m"]):
        species_counts = best_radii.value_counts().sort_index()
        preferences = ", ".join(f"{radius:g} m for {count}" for radius, count in species_counts.items())
        sentence = (
            f"Of the neighborhood radii compared, the growth model fits best with {preferences} species. The "
            "differences are not tested."
        )
        if best_radii.max() == scores["radius_m"].max():
            sentence += " Where the largest radius fits best, a larger one may be better still."
        yield Finding(question="best_radius", sentence=sentence)


def _describe_climate_choice(choices: pd.DataFrame) -> Iterator[Finding]:
    if choices["candidate"].nunique() > 1 and choices["order_of_entry"].notna().any():
        first_choices = (
            choices[choices["order_of_entry"] == 1].groupby("candidate")["species"].agg(format_species)
        )
        preferences = "; ".join(
            f"{format_column_label(str(name))} for {species}" for name, species in first_choices.items()
        )
        kept_count = choices["species"][choices["share_kept_new_plots"] > 0.5].nunique()
        yield Finding(
            question="best_climate_variable",
            sentence="The LASSO, a regression that selects its terms, prefers the climate variable "
            f"{preferences}. When it must predict whole plots that it has not seen, it keeps a climate "
            f"variable for {kept_count} of {choices['species'].nunique()} species.",
        )


def _describe_new_predictions(predictions: pd.DataFrame) -> Iterator[Finding]:
    predicted_count = predictions["growth_mm"].notna().sum()
    yield Finding(
        question="new_stems_predicted",
        estimate=predicted_count,
        sentence=f"Growth is predicted for {predicted_count:,} of {len(predictions):,} new stems; "
        f"{predictions['outside_training_range'].sum():,} of those lie outside the fitted sizes or climates."
        + (
            " new_predictions.csv says why the others have none."
            if predicted_count < len(predictions)
            else ""
        ),
    )


# By the tables that each function takes, in the report's order.
FINDING_FUNCTIONS: dict[tuple[str, ...], Callable[..., Iterator[Finding]]] = {
    ("neighbor_tests", "effect_sizes"): describe_neighbor_tests,
    ("performance",): _describe_performance,
    ("survival_tests", "survival_effects"): describe_neighbor_tests,
    ("survival_performance",): describe_survival_performance,
    ("similarity_tests",): describe_neighbor_tests,
    ("similarity_performance",): describe_similarity_performance,
    ("thinning_stands", "thinning_response"): describe_thinning,
    ("extrapolation",): _describe_extrapolation,
    ("radius",): _describe_radii,
    ("climate_choice",): _describe_climate_choice,
    ("new_predictions",): _describe_new_predictions,
}


def list_findings(tables: Tables, lead_with_paper: bool) -> list[Finding]:
    """Return the findings of each function whose first table is present and has rows."""
    paper_functions = {("inference",): _describe_paper_procedure} if lead_with_paper else {}
    return [
        finding
        for names, describe_tables in (*paper_functions.items(), *FINDING_FUNCTIONS.items())
        if len(tables.get(names[0], ()))
        for finding in describe_tables(*(tables[name] for name in names))
    ]
