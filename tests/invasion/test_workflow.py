"""The invasion rules, on the tutorial's config and on public data."""

import contextlib
import re

import pandas as pd
import pytest
import yaml

from tests.conftest import read_first_code_block, run_workflow
from tests.invasion.conftest import ALL_MODELS_SETTINGS, QUICK_SETTINGS
from woodcast.invasion.api import fit_screener
from woodcast.invasion.reporting.columns import COLUMNS
from woodcast.invasion.simulate import write_demo
from woodcast.io.writers import write_table
from woodcast.reporting.columns import find_column_spec
from woodcast.reporting.sections import ReportSection
from woodcast.validation.summary import ValidationSummary

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def study():
    """The tutorial's study, with every optional model and external species."""
    (tutorial_study,) = yaml.safe_load(read_first_code_block("invasion-tutorial.md", "yaml"))["studies"]
    return tutorial_study | QUICK_SETTINGS | ALL_MODELS_SETTINGS | {"external": "external.csv"}


@pytest.fixture(scope="module")
def directory(study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("invasion tutorial")
    write_demo(directory, seed=1)
    candidates = pd.read_csv(directory / "candidates.csv", keep_default_na=False)
    candidates.assign(height_m=100 * candidates["height_m"]).to_csv(directory / "candidates.csv", index=False)
    run_workflow(directory, {"studies": [study]})
    return directory


@pytest.fixture
def results_directory(directory, study):
    return directory / "results" / study["name"]


def test_report_links_page_and_key_has_one_page(directory, results_directory):
    assert "screening.html" in (directory / "results" / "report.html").read_text()
    key_pdf = (results_directory / "figures" / "printable_key.pdf").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", key_pdf)) == 1


def test_notebook_gives_same_tables_page_and_warnings(directory, results_directory, study, tmp_path):
    with contextlib.chdir(directory), pytest.warns(UserWarning) as caught_warnings:
        screener = fit_screener(**study)
    assert {path.stem for path in (results_directory / "tables").iterdir()} == set(screener.tables)
    for name, table in screener.tables.items():
        write_table(table, path := tmp_path / f"{name}.csv")
        assert path.read_text() == (results_directory / "tables" / path.name).read_text(), name
    screener.write_page(tmp_path / "screening.html")
    assert (tmp_path / "screening.html").read_text() == (results_directory / "screening.html").read_text()

    section = ReportSection.load(results_directory / "summary.json")
    messages = [str(warning.message) for warning in caught_warnings]
    assert any("too many values of 'height_m'" in message for message in messages)
    assert messages == screener.notes
    assert screener.cautions == section.cautions


def test_every_column_has_definition(results_directory):
    for path in (results_directory / "tables").glob("*.csv"):
        for column in pd.read_csv(path, nrows=0):
            assert find_column_spec(COLUMNS, path.stem, column).definition, (path.stem, column)


def test_ranges_of_external_species_count_as_used(results_directory):
    usages = {
        usage.table: usage
        for usage in ValidationSummary.load(results_directory / "checked/check.json").tables
    }
    assert usages["native_ranges"].rows_used == usages["native_ranges"].rows_in
    assert [(count.role, count.count) for count in usages["species"].counts] == [("screened only", 4)]


def test_candidates_and_limits_refit_nothing(directory, results_directory, study):
    def list_executed_rules(study, *arguments):
        output = run_workflow(directory, {"studies": [study]}, "invasion", *arguments).stdout
        return set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE)) - {"invasion"}

    with (directory / "candidates.csv").open("a") as file:
        file.write("=Rosa nova" + "," * 9 + "\n")
    expected_rules = {
        "check_new_species",
        "count_invasion_rows",
        "screen_plants",
        "write_invasion_findings",
        "summarize_invasion",
    }
    assert list_executed_rules(study) == expected_rules
    assert "'=Rosa nova," in (results_directory / "tables" / "screening.csv").read_text()
    rules = list_executed_rules(study | {"decisions": {"limits": {"missed_naturalizers": 0.05}}}, "--dry-run")
    assert "judge_models" in rules and not any(rule.startswith(("fit_", "check_")) for rule in rules)


@pytest.mark.usefixtures("shared")
def test_five_models_run_on_iowa(tmp_path):
    study = {
        "name": "iowa",
        "analysis": "invasion",
        "source": "iowa",
        "key_files": {"key": "example:usda-traits"},
    }
    run_workflow(tmp_path, {"studies": [study | QUICK_SETTINGS]}, "invasion")
    performance = pd.read_csv(tmp_path / "results/iowa/tables/performance.csv")
    assert set(performance["model"]) >= {"forest", "cart", "key", "modified_key", "key_matrix"}
    assert set(performance["n"]) == {77}
    auc = (
        pd.read_csv(tmp_path / "results/iowa/tables/history.csv")
        .query("rule == 'tuned'")
        .set_index("model")["auc"]
    )
    assert auc["forest"] > auc["forest_without_history"] + 0.1
    assert "Stand-in data" in (tmp_path / "results/iowa/screening.html").read_text()
