from woodcast.reporting.findings import Finding, parse_findings, tabulate_findings


def test_findings_survive_the_round_trip_through_a_table():
    findings = [
        Finding(
            question="traits_help", subject="NA", answer="yes", estimate=0.0, p_value=0.01, sentence="Yes."
        ),
        Finding(question="best_model", sentence="HS3."),
    ]
    assert parse_findings(tabulate_findings(findings)) == findings
    assert parse_findings(tabulate_findings([])) == []
