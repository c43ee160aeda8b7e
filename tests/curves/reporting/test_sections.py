import pytest

from tests.curves.conftest import SHORT_CHAINS, fit_study
from woodcast.curves.outputs import QUESTIONS
from woodcast.curves.pipeline.evaluate import compare_studies
from woodcast.curves.pipeline.summarize import summarize_comparison, summarize_study


@pytest.mark.parametrize(
    ("fixture_name", "expected_caution", "expected_method"),
    [
        ("one_fold_raised_results", "1 of 6 fits", "grouped k-fold cross-validation (2 folds)"),
        ("unconverged_results", "14 of 14 fits", "40 warm-up and at least 30 kept draws"),
        ("all_folds_raised_results", "14 of 14 fits", "leave-one-species-out cross-validation (6 folds)"),
    ],
)
def test_sections_report_failed_fits(fixture_name, expected_caution, expected_method, request):
    results = request.getfixturevalue(fixture_name)
    section = summarize_study(results.study, results.tables, ["myall"])
    assert expected_caution in section.cautions[0]
    assert expected_method in section.methods
    comparison = summarize_comparison(compare_studies({"heath": results.tables}))
    assert comparison.findings and "graded 'failed' in heath" in comparison.cautions[0]


@pytest.mark.parametrize(("public_datasets", "expected_count"), [([], 0), (["kuringgai"], 4), (["myall"], 5)])
def test_only_public_data_are_compared_with_the_paper(
    single_species_results, public_datasets, expected_count
):
    section = summarize_study(single_species_results.study, single_species_results.tables, public_datasets)
    assert len(section.comparison) == expected_count


def test_comparison_with_the_paper_says_why_a_result_is_absent(
    one_fold_raised_results, single_species_results
):
    def list_our_results(results):
        return [row.ours for row in summarize_study(results.study, results.tables, ["kuringgai"]).comparison]

    assert list_our_results(one_fold_raised_results)[:3] == ["not fitted", "not fitted", "none converged"]
    assert list_our_results(single_species_results)[3] == "not cross-validated"


def test_methods_and_equations_follow_the_fitted_effects(small_results, small_survey):
    section = summarize_study(small_results.study, small_results.tables, [])
    assert "random effects of site" in section.methods and "u(site)" in section.equations["Heights"]
    assert section.equations["HS3 (Hillslope)"] == "f(x) = α / (1 + exp(-β (x - ω)))"
    results = fit_study(small_survey.heights, effects=[], sampler=SHORT_CHAINS)
    assert "random effects" not in summarize_study(results.study, results.tables, []).methods


def test_each_question_has_one_short_answer_for_the_whole_study(small_results):
    findings = small_results.tables["findings"].query("subject == ''").set_index("question")["sentence"]
    for question in QUESTIONS[:-1]:  # the last needs new species
        assert len(findings[[question.name]].item().split()) <= 50
