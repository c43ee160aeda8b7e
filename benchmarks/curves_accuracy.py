"""The error rates of the curves' conclusions: python benchmarks/curves_accuracy.py [STUDIES]

Each simulated study is a chronosequence of 14 species and about 500 heights, with one site for each of 8
ages, a site SD of 0.2 and a residual SD that falls with age. There are STUDIES (40) studies with useless
traits, and as many in which traits explain 30-50% of the variance among species. Each is fitted with the true
form and two wrong ones, in 7 folds. To save time, chains are short and the convergence gate is not applied.
"""

import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from woodcast.config.parsing import parse_settings
from woodcast.curves.config import CurvesStudy
from woodcast.curves.evaluation.ensemble import Ensemble
from woodcast.curves.evaluation.findings import list_findings
from woodcast.curves.evaluation.labels import WEIGHTED
from woodcast.curves.evaluation.metrics import compute_pooled_metrics, score_rows
from woodcast.curves.evaluation.queries import Tables, select_trait_effects
from woodcast.curves.evaluation.stacking import average_forecasts
from woodcast.curves.models.forecasts import (
    QUANTILE_PROBABILITIES,
    build_forecast,
    forecast_new_species,
    get_cells,
)
from woodcast.curves.models.results import FitResults
from woodcast.curves.models.specification import ModelKey
from woodcast.curves.pipeline.evaluate import evaluate_fits
from woodcast.curves.pipeline.fit import fit_form
from woodcast.curves.pipeline.predict import describe_measured_species
from woodcast.curves.pipeline.validate import validate_training_data
from woodcast.curves.preprocessing.dataset import CurveDataset
from woodcast.curves.simulate import Simulation, compute_true_height, simulate

SPECIES_COUNT, FRESH_SPECIES_COUNT, HEIGHTS_PER_SPECIES = 14, 60, 36
TRAIT_STRENGTHS = {"useless": 0.0, "useful": 0.4}
NUISANCES: dict[str, Any] = {"site_sd": 0.2, "sigma_exponent": -0.2}
TARGET_CM = 50
STUDY = parse_settings(
    CurvesStudy,
    {"name": "simulated", "analysis": "curves", "heights": "-", "traits": "-", "height_unit": "cm"}
    | {"forms": ["EXP2", "MONOD2", "HS3"], "validation": {"method": "kfold", "folds": 7}}
    | {"sampler": {"tune": 75, "draws": 100, "retries": 0}, "prediction": {"target_heights_cm": TARGET_CM}},
)


def simulate_survey(seed: int, trait_strength: float) -> Simulation:
    count = SPECIES_COUNT + FRESH_SPECIES_COUNT
    return simulate(seed, count, count * HEIGHTS_PER_SPECIES, trait_strength=trait_strength, **NUISANCES)


def select_species(survey: Simulation, species: pd.Series) -> CurveDataset:
    heights = survey.heights[survey.heights["species"].isin(species)]
    return validate_training_data(heights, survey.traits, STUDY)[0]


def fit_without_gate(dataset: CurveDataset, study: CurvesStudy, seed: int) -> FitResults:
    fits = FitResults.concatenate([fit_form(dataset, form, study, seed, 1) for form in study.forms])
    return replace(fits, diagnostics=fits.diagnostics.assign(converged=True))


def compute_oracle_crps(survey: Simulation, dataset: CurveDataset) -> float:
    """Return the CRPS of the survey's own mean and SD at each age, which measures how hard the species are.

    Dividing by it removes most of the luck in a study's 14 species from the comparison with fresh species.
    """
    by_age = np.log(survey.heights["height"]).groupby(survey.heights["age"]).agg(["mean", "std"])
    cells = get_cells(dataset.heights)
    mean, sd = by_age.loc[cells["age"]].to_numpy().T
    quantiles = mean[:, None] + sd[:, None] * stats.norm.ppf(QUANTILE_PROBABILITIES)
    return compute_pooled_metrics(
        score_rows(dataset.heights, build_forecast(cells["cell"], mean, quantiles))
    )["crps"]


def measure_coverage(tables: Tables, survey: Simulation) -> dict[str, float]:
    """Return the fraction of true values in each kind of 90% interval, within the measured ages."""
    truth, coverage = survey.truth.set_index("species"), {}
    for form in (WEIGHTED, "HS3"):
        curves = tables["fitted_curves"].query("form == @form and not extrapolated")
        height = pd.Series(
            compute_true_height(truth.loc[curves["species"]], curves["age"].to_numpy()), curves.index
        )
        coverage[f"band covers, {form}"] = height.between(
            curves["height_lower_90"], curves["height_upper_90"]
        ).mean()
    ages = tables["species_ages"].set_index("species").query("remark == ''")
    alpha, beta, omega = truth.loc[ages.index].to_numpy().T
    with np.errstate(invalid="ignore"):  # NaN for a species that never reaches the target
        true_age = pd.Series(omega - np.log(alpha / np.log(TARGET_CM) - 1) / beta, ages.index)
    coverage["age covers"] = true_age.between(ages["age_lower_90"], ages["age_upper_90"]).mean()
    return coverage


def measure_study(seed: int, trait_strength: float, study: CurvesStudy = STUDY) -> dict[str, float]:
    survey = simulate_survey(seed, trait_strength)
    species = survey.truth["species"]
    dataset, fresh = (
        select_species(survey, species[:SPECIES_COUNT]),
        select_species(survey, species[SPECIES_COUNT:]),
    )
    fits = fit_without_gate(dataset, study, seed)
    tables = evaluate_fits(dataset, fits, study.grades, seed)
    ensemble = Ensemble.from_scores(dataset.traits, fits.posteriors, tables)
    tables |= describe_measured_species(ensemble, dataset.heights, study.prediction, seed)
    findings = {finding.question: finding for finding in list_findings(tables) if not finding.subject}
    cells = get_cells(fresh.heights)
    forecasts = {
        model: forecast_new_species(posterior, cells, fresh.traits, seed)
        for model, posterior in fits.posteriors.items()
    }

    def score_average(models: Iterable[ModelKey]) -> dict[str, float]:
        forecast = average_forecasts([forecasts[model] for model in models])
        return compute_pooled_metrics(score_rows(fresh.heights, forecast))

    stack_scores = score_average(ensemble.stacked_models)
    fresh_crps = pd.Series({model: score_average([model])["crps"] for model in forecasts})
    fresh_gain = 1 - fresh_crps[:, "all"].mean() / fresh_crps[:, "none"].mean()
    top_model, traits_help = tables["ranking"].iloc[0], findings["traits_help"]
    return measure_coverage(tables, survey) | {
        "fresh heights covered": stack_scores["coverage_90"],
        "CRPS reported": tables["stack_performance"]["crps"].iloc[0],
        "CRPS fresh": stack_scores["crps"],
        "CRPS fresh, average of all": score_average(forecasts)["crps"],
        "CRPS reported, top model": top_model["crps"],
        "CRPS fresh, top model": fresh_crps[top_model["form"], top_model["trait_set"]],
        "CRPS oracle": compute_oracle_crps(survey, dataset),
        "CRPS oracle, fresh": compute_oracle_crps(survey, fresh),
        "traits help": traits_help.answer == "yes",
        "traits ruled out": traits_help.answer == "no",
        "fresh gain from traits": fresh_gain,
        "fresh gain above the interval": fresh_gain > traits_help.upper,
        "trait effect named": select_trait_effects(tables)["excludes_one"].any(),
        "species missed": tables["performance"].query("form == 'HS3'")["missed_species"].any(),
    }


def measure_studies(study_count: int, study: CurvesStudy = STUDY) -> pd.DataFrame:
    """Return a row for each study, indexed by its kind of traits."""
    rows = [
        {"traits": name} | measure_study(2 * index + offset, strength, study)
        for index in range(study_count)
        for offset, (name, strength) in enumerate(TRAIT_STRENGTHS.items())
    ]
    return pd.DataFrame(rows).set_index("traits").astype(float)


def print_summary(results: pd.DataFrame) -> None:
    means = results.groupby("traits").mean().T.assign(both=results.mean(), se=results.sem())
    print(means.round(3).to_string())
    for suffix in ("", ", top model"):
        ratio = means["both"][f"CRPS reported{suffix}"] / means["both"][f"CRPS fresh{suffix}"]
        difficulty = means["both"]["CRPS oracle"] / means["both"]["CRPS oracle, fresh"]
        print(f"Reported / fresh CRPS{suffix}: {ratio:.3f}; relative to the oracle: {ratio / difficulty:.3f}")


if __name__ == "__main__":
    print_summary(measure_studies(int(sys.argv[1]) if sys.argv[1:] else 40))
