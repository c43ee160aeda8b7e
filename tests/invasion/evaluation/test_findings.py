import pytest

from woodcast.invasion.config import DecisionSettings
from woodcast.invasion.evaluation.findings import list_findings
from woodcast.invasion.evaluation.lookup import select_rows
from woodcast.invasion.evaluation.metrics import estimate_rates
from woodcast.invasion.outputs import QUESTIONS


def assess_counts(screener, counts):
    """`counts` maps (decision, outcome) to a number of species."""
    cases = [case for case, count in counts.items() for _ in range(count)]
    rates = estimate_rates(*zip(*cases, strict=True))
    tables = screener.tables | {"performance": screener.tables["performance"].assign(**rates)}
    finding = next(list_findings(tables, DecisionSettings()))
    assert finding.question == "within_limits"
    return finding


@pytest.mark.parametrize(
    ("missed_count", "expected_answer"), [(5, "yes"), (45, "not shown"), (55, "not shown"), (100, "no")]
)
def test_within_limits_follows_confidence_intervals(screener, missed_count, expected_answer):
    counts = {("accept", 1): missed_count, ("reject", 1): 500 - missed_count, ("accept", 0): 2000}
    assert assess_counts(screener, counts).answer == expected_answer


def test_within_limits_is_not_tested_without_decisions(screener):
    assert assess_counts(screener, {("further analysis", 1): 50}).answer == "not tested"


def test_rejections_do_not_hide_naturalizers_among_accepted_plants(screener):
    finding = assess_counts(screener, {("accept", 1): 11, ("accept", 0): 16, ("reject", 1): 300})
    assert finding.answer == "no"
    assert "accepted plants that naturalized, 41%" in finding.sentence


def test_each_report_question_has_one_short_finding(screener):
    for question in QUESTIONS:
        (sentence,) = select_rows(screener.tables["findings"], question=question.name)["sentence"]
        assert len(sentence.split()) <= 45


def test_models_are_compared_under_one_rule(screener):
    assert set(screener.tables["model_tests"]["rule"]) == {"published"}


def test_study_that_decides_little_gets_sample_size_projection(screener):
    tables = screener.tables | {
        "performance": screener.tables["performance"].assign(classification_rate=0.0),
        "sample_size": screener.tables["sample_size"][:3].assign(classification_rate=[0, 0.1, 0.3]),
    }
    findings = {finding.question: finding for finding in list_findings(tables, DecisionSettings())}
    assert findings["species_needed"].estimate == 240
    assert "120 more" in findings["species_needed"].sentence
