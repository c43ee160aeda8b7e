import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.curves.conftest import fit_study
from woodcast.curves.evaluation.findings import list_findings
from woodcast.curves.evaluation.trait_benefit import compare_trait_sets
from woodcast.curves.evaluation.trait_findings import describe_trait_benefit
from woodcast.curves.models.forms import FORMS

BASELINE_CRPS = np.linspace(0.3, 0.7, 10)


def describe_gain(gain, spread, variance_bound):
    trait_crps = BASELINE_CRPS - gain + np.linspace(-spread, spread, 10)
    species_crps = pd.DataFrame({("HS3", "none"): BASELINE_CRPS, ("HS3", "all"): trait_crps})
    finding, _ = describe_trait_benefit(compare_trait_sets(species_crps, {("HS3", "all"): variance_bound}))
    return finding, stats.ttest_rel(BASELINE_CRPS, trait_crps)


def test_traits_help_reports_the_paired_t_test():
    finding, expected = describe_gain(0.05, 0.04, 0.3)
    assert (finding.subject, finding.answer) == ("", "yes")
    assert finding.p_value == pytest.approx(expected.pvalue)
    expected_values = np.array([0.05, *expected.confidence_interval()]) / BASELINE_CRPS.mean()
    assert [finding.estimate, finding.lower, finding.upper] == pytest.approx(expected_values)


@pytest.mark.parametrize(("allowed_gain", "expected_answer"), [(0.2, "not shown"), (0.03, "no")])
def test_small_consistent_loss_rules_out_only_what_the_posterior_does(allowed_gain, expected_answer):
    """A CRPS of 0.5 is that of a normal error with the variance 0.25 pi."""
    finding, _ = describe_gain(-0.002, 0.001, 0.25 * np.pi * (1 - (1 - allowed_gain) ** 2))
    assert (finding.answer, finding.upper, finding.p_value) == (
        expected_answer,
        pytest.approx(allowed_gain),
        1,
    )
    assert f"{allowed_gain:.0%} (95% limit)" in finding.sentence


def test_traits_help_is_not_tested_without_held_out_species(single_species_results):
    findings = single_species_results.tables["findings"].set_index("question")
    assert findings.loc["traits_help", "answer"] == "not tested"
    assert "say nothing of how well unmeasured species" in findings.loc["held_out_error", "sentence"]


def test_ages_are_given_by_species_with_their_own_intervals(small_results):
    ages = pd.DataFrame(
        {"species": ["Slow", "Short", "Quick"], "age": [7.5, None, 6.1], "age_lower_90": [5, 20, 4.2]}
        | {"age_upper_90": [None, None, 9], "remark": ["", "median: not reached", ""]}
        | {"target_height": 100.0, "youngest_age": 0.8, "oldest_age": 26.0}
    )
    sentences = {
        finding.question: finding.sentence
        for finding in list_findings(small_results.tables | {"species_ages": ages})
    }
    assert sentences["species_ages"] == (
        "Of the 3 measured species, 2 typically reach 100 cm within 26 years. "
        "Earliest: Quick, at 6.1 years (90% interval 4.2 to 9). "
        "Latest: Slow, at 7.5 years (90% interval 5 to over 26)."
    )


def simulate_time_scales(speeds, traits):
    """Return heights whose species follow one curve, each at its own speed."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"species": traits["species"], "speed": speeds * rng.lognormal(0, 0.1, len(speeds))})
    rows = rows.merge(pd.Series([1, 2, 3, 5, 8, 12] * 2, name="age"), how="cross")
    log_height = 5.5 * (1 - np.exp(-0.7 * np.sqrt(rows["speed"] * rows["age"])))
    return rows.assign(height=np.exp(rng.normal(log_height, 0.15)))


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_trait_that_speeds_growth_is_reported_so_in_every_form(form):
    traits = pd.DataFrame({"species": list("abcdefghijkl"), "sla": np.geomspace(4, 16, 12)})
    results = fit_study(
        simulate_time_scales(traits["sla"] / 8, traits), traits, forms=[form], trait_sets=["all"]
    )
    sentence = results.tables["findings"].set_index("subject").loc["sla", "sentence"]
    assert sentence.startswith("Species with higher sla")
    assert "taller at 2 years" in sentence and "faster at their peak" in sentence
    assert "shorter" not in sentence and "slower" not in sentence


def test_effect_of_a_category_equals_the_ratio_of_true_heights():
    traits = pd.DataFrame({"species": list("abcdefghijkl"), "habit": ["Seeder"] * 7 + ["Sprouter"] * 5})
    heights = simulate_time_scales(np.where(traits["habit"] == "Seeder", 1, 0.5), traits)
    tables = fit_study(
        heights, traits, trait_sets=["all"], prediction={"reference_ages_years": [3, 8]}
    ).tables
    effect = tables["trait_effects"].query("form == 'weighted' and age == 3").iloc[0]
    expected = np.exp(5.5 * (np.exp(-0.7 * np.sqrt(3)) - np.exp(-0.7 * np.sqrt(1.5))))
    assert effect["ratio"] == pytest.approx(expected, rel=0.15)
    sentence = tables["findings"].set_index("subject").loc["habit=Sprouter", "sentence"]
    assert (
        sentence.startswith("Species whose habit is Sprouter rather than Seeder are")
        and "shorter at 3" in sentence
    )
