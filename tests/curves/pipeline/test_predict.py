import numpy as np
import pandas as pd
import pytest

from woodcast.curves.simulate import TRAIT_DISTRIBUTIONS, compute_true_height, simulate

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*outside the fitted range")]

MEDIAN_TRAITS = {trait: median for trait, (median, _) in TRAIT_DISTRIBUTIONS.items()}


def predict_at_max_age(results, trait_overrides):
    """Return the last row of each species' curve. Traits that are not overridden are at their medians."""
    traits = pd.DataFrame(
        [MEDIAN_TRAITS | values | {"species": name} for name, values in trait_overrides.items()]
    )
    curves, _ = results.predict(traits)
    return curves.groupby("species").last()


def test_intervals_of_new_species_cover_the_truth(large_results):
    survey = simulate(5, n_species=120, n_heights=2000, prefix="New")
    curves, ages = large_results.predict(survey.traits, target_heights_cm=[50])
    truth = survey.truth.set_index("species")
    height = compute_true_height(truth.loc[curves["species"]], curves["age"].to_numpy())
    assert 0.85 < ((curves["height_lower_90"] < height) & (height < curves["height_upper_90"])).mean() < 0.97

    ages = ages.set_index("species").loc[truth.index].query("probability_reached > 0.99")
    tall = truth[truth["alpha"] > np.log(50)]
    true_age = (tall["omega"] - np.log(tall["alpha"] / np.log(50) - 1) / tall["beta"]).reindex(ages.index)
    assert len(ages) > len(truth) / 2
    assert 0.85 < true_age.between(ages["age_lower_90"].fillna(-np.inf), ages["age_upper_90"]).mean() < 0.98

    heights_m = survey.heights.assign(height=survey.heights["height"] / 100)
    performance = large_results.validate(heights_m, survey.traits, height_unit="m")
    assert performance["coverage_90"].between(0.85, 0.95).all()


def test_intervals_of_measured_species_cover_the_truth(large_results, large_survey):
    tables, truth = large_results.tables, large_survey.truth.set_index("species")
    ages = tables["species_ages"].set_index("species").query("remark == ''")
    alpha, beta, omega = truth.loc[ages.index].to_numpy().T
    true_age = omega - np.log((alpha / np.log(100) - 1).clip(1e-99)) / beta
    assert len(ages) > 25
    assert 0.78 < ((ages["age_lower_90"] < true_age) & (true_age < ages["age_upper_90"])).mean() <= 1

    rates = tables["species_growth"].query("quantity == 'max_growth_rate'").set_index("species")
    true_rates = {}
    for species, measured_ages in large_survey.heights.groupby("species")["age"]:
        age = np.linspace(measured_ages.min(), measured_ages.max(), 2000)
        true_rates[species] = np.gradient(compute_true_height(truth.loc[[species]], age), age).max()
    assert 0.8 < pd.Series(true_rates).between(rates["value_lower_90"], rates["value_upper_90"]).mean() < 0.99


def test_out_of_range_and_missing_traits_are_flagged(large_results):
    overrides = {
        "typical": {},
        "missing": {"stem_density": np.nan},
        "high": {"sla": 500},
        "zero": {"seed_mass": 0},
    }
    rows = predict_at_max_age(large_results, overrides)
    expected_flags = {"typical": "", "missing": "", "high": "sla", "zero": "seed_mass"}
    assert rows["traits_outside_range"].to_dict() == expected_flags
    assert rows.loc["missing", "traits_missing"] == "stem_density"
    interval_width = np.log(rows["height_upper_90"] / rows["height_lower_90"])
    assert interval_width["missing"] > 1.5 * interval_width["typical"]


def test_trait_effects_are_bounded_beyond_the_training_range(large_results, large_survey):
    minimum = large_survey.traits["stem_density"].min()
    overrides = {
        str(index): {"stem_density": minimum / divisor} for index, divisor in enumerate([1, 10, 1000])
    }
    boundary, outside, far_outside = predict_at_max_age(large_results, overrides).itertuples()
    assert 1.2 * boundary.height < outside.height == pytest.approx(far_outside.height, rel=0.1)
    assert outside.height_upper_90 / outside.height > 2 * boundary.height_upper_90 / boundary.height
