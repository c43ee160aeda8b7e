from dataclasses import replace

import numpy as np
import pytest

from tests.curves.conftest import fit_study, read_real_tables
from woodcast.curves.config import GradeSettings
from woodcast.curves.pipeline.evaluate import compare_studies, evaluate_fits
from woodcast.curves.reporting.cautions import iterate_fit_cautions
from woodcast.curves.simulate import compute_true_height, simulate


@pytest.mark.slow
def test_intervals_of_curves_and_growth_rates_cover_the_truth(large_results, large_survey):
    curves = large_results.tables["fitted_curves"].query(
        "form == 'weighted' and not extrapolated and age < 10"
    )
    truth, age = large_survey.truth.set_index("species").loc[curves["species"]], curves["age"].to_numpy()
    height = compute_true_height(truth, age)
    agr = (compute_true_height(truth, age + 1e-5) - height) / 1e-5
    for name, expected in (("height", height), ("agr", agr), ("rgr", agr / height)):
        is_covered = (curves[f"{name}_lower_90"] <= expected) & (expected <= curves[f"{name}_upper_90"])
        assert 0.82 < is_covered.mean() < 0.97


@pytest.mark.slow
def test_held_out_intervals_cover_and_true_traits_help(large_results):
    tables = large_results.tables
    assert tables["performance"].query("validation == 'kfold'")["coverage_90"].between(0.85, 0.95).all()
    assert tables["ranking"]["trait_set"].tolist() == ["specific", "none"]
    assert set(tables["trait_benefit"]["verdict"]) == {"help"}
    assert tables["stacking"]["weight"].iloc[0] > 0.8


@pytest.mark.slow
def test_unrelated_traits_are_not_reported_to_help():
    survey = simulate(4, n_species=12, n_heights=300, trait_strength=0)
    results = fit_study(survey.heights, survey.traits, validation={"method": "kfold", "folds": 3})
    assert results.tables["trait_benefit"]["verdict"].isin(["unclear", "harm"]).tolist() == [True, True]


@pytest.mark.slow
def test_traits_rank_above_the_baseline_on_kuringgai(shared):
    results = fit_study(*read_real_tables(shared, "kuringgai"), validation={"method": "kfold", "folds": 4})
    assert results.tables["diagnostics"]["converged"].all()
    assert results.tables["ranking"]["trait_set"].tolist() == ["all", "none"]


def test_fit_that_misses_its_own_data_is_not_graded_good(small_results):
    forecasts, heights = small_results.fits.forecasts.copy(), small_results.data.heights
    old_cells = heights.query("species == 'Shrub 02' and age > 5")["cell"]
    is_shifted = forecasts["cell"].isin(old_cells) & (forecasts["trait_set"] == "all")
    forecasts.loc[is_shifted, "median"] -= np.log(3)
    lenient_limits = {"r2": [0.01] * 3, "rmsd": [999] * 3, "md": [999] * 3}
    grades = GradeSettings(naive=lenient_limits, held_out=lenient_limits)
    tables = evaluate_fits(small_results.data, replace(small_results.fits, forecasts=forecasts), grades, 1)
    rows = tables["performance"][["trait_set", "missed_species", "grade"]].drop_duplicates()
    assert rows.to_numpy().tolist() == [["none", "", "good"], ["all", "Shrub 02", "poor"]]
    assert "HS3 with all traits (Shrub 02)" in next(iterate_fit_cautions(tables))


def test_species_errors_are_relative_to_their_heights(small_results, small_survey):
    predictions = small_results.tables["predictions"].query("form == 'stack'")
    rows = small_survey.heights.merge(predictions, on=["species", "age"]).query("species == 'Shrub 03'")
    scores = small_results.tables["species_performance"].set_index("species").loc["Shrub 03"]
    rmsd = np.sqrt(np.mean((rows["predicted"] - rows["height"]) ** 2))
    assert scores["relative_rmsd"] == pytest.approx(rmsd / rows["height"].median())
    ratios = np.maximum(rows["predicted"] / rows["height"], rows["height"] / rows["predicted"])
    assert (ratios <= scores["error_factor"]).mean() == pytest.approx(0.5, abs=1 / len(rows))


def test_model_with_a_failed_fold_is_listed_and_not_ranked(one_fold_raised_results):
    tables = one_fold_raised_results.tables
    errors = tables["diagnostics"].query("not converged")["error"]
    assert errors.tolist() == ["RuntimeError: no valid starting point"]
    failed_rows = tables["performance"].query("grade == 'failed'")
    assert failed_rows[["trait_set", "validation"]].to_numpy().tolist() == [["all", "kfold"]]
    assert tables["ranking"]["trait_set"].tolist() == tables["stacking"]["trait_set"].tolist() == ["none"]


@pytest.mark.parametrize("fixture_name", ["unconverged_results", "all_folds_raised_results"])
def test_nothing_is_ranked_if_no_fit_converges(fixture_name, request):
    tables = request.getfixturevalue(fixture_name).tables
    assert len(tables["diagnostics"]) == 2 * 7
    assert set(tables["performance"]["grade"]) == {"failed"}
    assert tables["ranking"].empty and tables["fitted_curves"].empty
    assert (
        tables["findings"].set_index("question").loc["best_model", "sentence"].startswith("No fit converged")
    )
    assert tables["species_ages"].empty and tables["trait_effects"].empty


def test_comparison_has_a_best_model_only_for_ranked_studies(small_results, unconverged_results):
    tables = compare_studies({"ranked": small_results.tables, "unranked": unconverged_results.tables})
    expected_trait_set = small_results.tables["ranking"]["trait_set"].iloc[0]
    assert tables["best_models"][["study", "trait_set"]].to_numpy().tolist() == [
        ["ranked", expected_trait_set]
    ]
    assert tables["held_out_grades"]["failed"].tolist() == [1, 1]
