"""Whole fits: parameter recovery, leakage, failed folds and edge cases of the data."""

import numpy as np
import pandas as pd
import pytest

from tests.curves.conftest import SHORT_CHAINS, TWO_FOLDS, fit_study, get_parameters
from woodcast.curves.simulate import TRAIT_DISTRIBUTIONS, TRUE_EFFECTS, TRUE_SIGMA, simulate


@pytest.mark.slow
def test_simulated_effects_are_recovered(large_results, large_survey):
    table = get_parameters(large_results, "specific")
    assert large_results.tables["diagnostics"]["converged"].all()
    assert table.loc["sigma", "mean"] == pytest.approx(TRUE_SIGMA, rel=0.05)
    for name, (_, trait, effect, sd) in TRUE_EFFECTS.items():
        unit = table["reference_age"].iloc[0] if name == "omega" else 1
        effect_per_sample_sd = (
            effect * np.log(large_survey.traits[trait]).std() / TRAIT_DISTRIBUTIONS[trait][1]
        )
        for term, expected in ((trait, effect_per_sample_sd), ("sd", sd)):
            row = table.loc[f"{name}:{term}"]
            assert abs(row["mean"] - expected / unit) < 3 * row["sd"]
            assert row["sd"] < 0.4 * abs(expected / unit)


@pytest.mark.slow
def test_correlation_is_recovered_and_applied_to_new_species():
    """Taller species grow more slowly here, so independent draws would overstate the variance when young."""
    rng, ages = np.random.default_rng(0), np.array([0.5, 1, 2, 4, 8, 16.0])
    covariance = np.outer([0.15, 0.5], [0.15, 0.5]) * [[1, 0.85], [0.85, 1]]
    alpha, beta = np.exp(rng.multivariate_normal([1.7, -0.5], covariance, 4000)).T
    true_curves = alpha[:, None] * ages / (beta[:, None] + ages)
    wide_heights = pd.DataFrame(np.exp(true_curves[:80] + rng.normal(0, 0.1, (80, 6))), columns=ages)
    heights = wide_heights.reset_index(names="species").melt("species", var_name="age", value_name="height")
    results = fit_study(heights, forms=["MONOD2"])
    correlation = get_parameters(results, "none").loc["correlation(alpha, beta)", "mean"]
    assert correlation == pytest.approx(0.85, abs=0.1)
    posterior = results.fits.posteriors["MONOD2", "none"]
    curves = posterior.draw_new_species_curve("new", pd.DataFrame(), 1).predict_log_height(ages)
    assert curves.std(axis=1) == pytest.approx(true_curves.std(axis=0), rel=0.2)


@pytest.mark.slow
def test_site_and_individual_effects_are_recovered():
    ages = np.geomspace(0.8, 26, 28).round(2)
    survey = simulate(6, n_species=8, n_heights=500, ages=ages, site_sd=0.2, individual_sd=0.35)
    table = get_parameters(fit_study(survey.heights), "none")
    assert table["converged"].all()
    for name, expected in (("sigma", TRUE_SIGMA), ("site:sd", 0.2), ("individual:sd", 0.35)):
        assert abs(table.loc[name, "mean"] - expected) < 3 * table.loc[name, "sd"] < expected


def test_change_of_residual_sd_with_age_is_recovered_and_predicted():
    survey = simulate(8, n_species=6, n_heights=900, sigma_exponent=-0.3)
    results = fit_study(survey.heights.drop(columns="site"))
    row = get_parameters(results, "none").loc["sigma:age_exponent"]
    assert abs(row["mean"] + 0.3) < 3 * row["sd"] < 0.1
    rows = survey.heights.merge(results.tables["predictions"], on=["species", "age"])
    is_covered = rows["height"].between(rows["lower_90"], rows["upper_90"])
    assert is_covered.groupby(rows["age"] > 5).mean().between(0.85, 0.96).all()


@pytest.mark.parametrize(("trait_strength", "lower", "upper"), [(0, 0, 0.25), (1, 0.6, 1.5)])
def test_trait_scale_is_learned(trait_strength, lower, upper):
    survey = simulate(9, n_species=30, n_heights=600, trait_strength=trait_strength)
    table = get_parameters(fit_study(survey.heights, survey.traits, trait_sets=["all"]), "all")
    assert lower < table.loc["trait_scale", "mean"] < upper


@pytest.mark.slow
def test_site_effects_leave_the_boreal_curves_on_their_data(shared):
    results = fit_study(pd.read_csv(shared / "user/boreal/heights.csv"), forms=["EXP2", "MONOD2", "HS3"])
    assert "site:sd" in set(results.tables["parameters"]["parameter"])
    assert not results.tables["performance"]["missed_species"].any()
    curve = results.tables["fitted_curves"].query("form == 'weighted' and species == 'Pinus banksiana'")
    assert np.interp(64, curve["age"], curve["height"]) == pytest.approx(1040, rel=0.25)


def test_held_out_heights_do_not_leak_into_their_prediction(small_survey):
    heights, species = small_survey.heights, "Shrub 01"
    # With leakage, the low heights would change the base height, and the extra ages the age scaling.
    low_heights = heights.assign(height=heights["height"].mask(heights["species"] == species, 0.2))
    extra_rows = pd.DataFrame({"species": species, "site": "Burn 1", "age": [0, 90.0], "height": [0.1, 900]})
    original, modified = (
        fit_study(table, small_survey.traits, trait_sets=["all"], validation="loso", sampler=SHORT_CHAINS)
        .tables["predictions"]
        .query("validation == 'loso' and 0 < age < 90")
        for table in (heights, pd.concat([low_heights, extra_rows]))
    )
    columns = ["predicted", "lower_90", "upper_90"]
    is_equal = original[columns].to_numpy() == modified[columns].to_numpy()
    assert is_equal[original["species"] == species].all()
    assert not is_equal[original["species"] != species].any()


def test_draw_budget_limits_the_extension_of_chains(small_survey):
    results = fit_study(small_survey.heights, sampler={"draws": 40, "retries": 0})
    row = results.tables["diagnostics"].iloc[0]
    assert not row["converged"] and row["draws"] <= 2 * 4 * 40


def test_unconverged_fit_is_retried(small_survey):
    row = fit_study(small_survey.heights, sampler={"draws": 60}).tables["diagnostics"].iloc[0]
    assert row["attempts"] > 1 and row["converged"]
    assert row["rhat"] <= 1.01 and row["ess"] >= 400 and row["divergences"] <= 0.01 * row["draws"]


# Each maps (heights, traits) to the keyword arguments of `fit_study` that it replaces.
EDGE_CASES = {
    "seedlings below 1 cm": lambda heights, traits: {
        "heights": heights.assign(age=heights["age"] / 20, height=heights["height"] / 40)
    },
    "age 0": lambda heights, traits: {"heights": heights.assign(age=heights["age"].replace(0.8, 0))},
    "tall trees, in centuries": lambda heights, traits: {
        "heights": heights.assign(age=heights["age"] / 8, height=heights["height"] * 10),
        "age_unit": "centuries",
    },
    "a species with one age": lambda heights, traits: {
        "heights": heights.query("species != 'Shrub 01' or age == 4")
    },
    "a missing trait and a category": lambda heights, traits: {
        "traits": traits.assign(sla=traits["sla"].mask(traits.index == 2), habit=list("aabbcc"))
    },
    "more traits than species": lambda heights, traits: {
        "traits": traits.join(pd.DataFrame(np.random.default_rng(0).normal(size=(6, 15))).add_prefix("t"))
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("case", EDGE_CASES)
def test_edge_cases_converge_to_the_true_sigma(case, small_survey):
    tables = {"heights": small_survey.heights, "traits": small_survey.traits}
    results = fit_study(**tables | EDGE_CASES[case](**tables), trait_sets=["all"], validation=TWO_FOLDS)
    assert results.tables["diagnostics"]["converged"].all()
    assert get_parameters(results, "all").loc["sigma", "mean"] == pytest.approx(TRUE_SIGMA, rel=0.2)
    assert np.isfinite(results.tables["performance"][["r2", "rmsd", "md", "crps"]]).all(axis=None)


def test_single_species_is_fitted_without_traits_or_folds(single_species_results, small_survey):
    tables = single_species_results.tables
    rows = tables["performance"][["trait_set", "validation", "converged"]].to_numpy().tolist()
    assert rows == [["none", "naive", True]]
    assert len(tables["excluded"]) == (small_survey.heights["species"] != "Shrub 02").sum() + 5
