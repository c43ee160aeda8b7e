"""What a killed run, a failed job or invalid input leaves behind."""

import os
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest

from tests.conftest import build_snakemake_command, run_workflow
from tests.workflow.helpers import (
    OUTDATED_NOTICE,
    SMALL_CONFIG,
    drop_last_row,
    edit_config,
    filter_fits,
    get_rule_names,
    plan_jobs,
    read_exported_tables,
    set_cell,
)

pytestmark = pytest.mark.slow


def test_run_killed_during_a_fit_resumes_on_one_core_with_equal_tables(finished_project, project):
    for name in ("results", "logs", ".snakemake"):
        shutil.rmtree(project / name)
    process = subprocess.Popen(
        build_snakemake_command(project, "curves"),
        cwd=project,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    while not any("started" in log.read_text() for log in project.glob("logs/heath/fit_curves/*.log")):
        assert process.poll() is None
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert not list(project.glob("results/*/tables/performance.csv"))

    run_workflow(project, SMALL_CONFIG, "--unlock")
    run_workflow(project, SMALL_CONFIG, cores=1)
    assert read_exported_tables(project) == read_exported_tables(finished_project)


@pytest.mark.parametrize("pattern", ["fits/PWR2/*", "posteriors/PWR2/none.nc"])
def test_missing_fit_is_rebuilt_although_downstream_results_exist(project, pattern):
    for path in list((project / "results/heath").glob(pattern)):
        path.unlink()  # as Snakemake does after a failure
    assert filter_fits(plan_jobs(project)) == [("fit_curves", {"study": "heath", "form": "PWR2"})]
    assert filter_fits(plan_jobs(project, SMALL_CONFIG, "results/heath/figures/ranking.png"))


def test_check_lists_the_errors_of_every_study_and_keeps_earlier_results(finished_project, project):
    set_cell(project / "data/curves/heights.csv", "height", "<b>tall")
    set_cell(project / "data/neighborhood/trees.csv", "dbh", "n.d.")
    (project / "data/invasion/species.csv").unlink()
    output = run_workflow(project, SMALL_CONFIG, "check", expect_success=False).stdout
    ending = output[output.rindex("Error in rule") :]
    assert "heights.csv, column 'height', row 4 ('<b>tall')" in ending
    assert "trees.csv, column 'dbh', row 4 ('n.d.')" in ending
    assert "species.csv: no such file" in ending
    assert "Traceback" not in output
    assert "'<b>tall'" in (project / "logs/heath/check_curves.log").read_text()

    check_page = (project / "results/check.html").read_text()
    assert all(text in check_page for text in ("&lt;b&gt;tall", "n.d.", "no such file"))
    assert "without an error" not in check_page

    assert "rule fit_" not in run_workflow(project, SMALL_CONFIG, expect_success=False).stdout
    assert read_exported_tables(project) == read_exported_tables(finished_project)
    report, notice_count = OUTDATED_NOTICE.subn("", (project / "results/report.html").read_text())
    assert notice_count == 1
    assert report == (finished_project / "results/report.html").read_text()


def test_invalid_config_marks_both_pages_until_it_is_corrected(finished_project, project):
    invalid_config = edit_config(state={"forest": {"tres": 5}})
    run_workflow(project, invalid_config, "--dry-run", expect_success=False)
    assert not OUTDATED_NOTICE.search((project / "results/report.html").read_text())

    run_workflow(project, invalid_config, expect_success=False)
    assert OUTDATED_NOTICE.search((project / "results/report.html").read_text())
    assert "tres" in (project / "results/check.html").read_text()

    jobs = plan_jobs(project, SMALL_CONFIG, "all", "check")
    assert get_rule_names(jobs) == {"write_report", "gather_checks", "all", "check"}
    run_workflow(project, SMALL_CONFIG, "all", "check")
    for page in ("results/report.html", "results/check.html"):
        assert (project / page).read_bytes() == (finished_project / page).read_bytes()


def test_check_fits_nothing_and_counts_the_rows(project):
    for path in list(project.glob("results/*/checked/overview.png")):
        path.unlink()
    output = run_workflow(project, SMALL_CONFIG, "check").stdout
    row_count = len(pd.read_csv(project / "data/curves/heights.csv"))
    assert f"heath, heights: {row_count:,} rows in" in output
    assert (project / "results/check.html").read_text().count("<img ") == 3
    assert not filter_fits(plan_jobs(project, SMALL_CONFIG, "check", "--forceall"))


def test_rebuilding_the_check_page_does_not_mark_the_report(project):
    run_workflow(project, SMALL_CONFIG, "check", "--forcerun", "gather_checks")
    assert not OUTDATED_NOTICE.search((project / "results/report.html").read_text())


def test_keep_going_finishes_the_other_studies(project):
    set_cell(project / "data/curves/heights.csv", "height", "tall")
    drop_last_row(project / "data/invasion/candidates.csv")
    screened_count = len(pd.read_csv(project / "results/state/tables/screening.csv"))
    run_workflow(project, SMALL_CONFIG, "--keep-going", expect_success=False)
    assert len(pd.read_csv(project / "results/state/tables/screening.csv")) == screened_count - 1


def test_fits_use_no_more_threads_than_they_declare(project):
    """On one core every job declares one thread, so the CPU time cannot exceed the wall time."""
    rules = ["fit_forest", "fit_likelihood"]
    start = os.times()
    run_workflow(project, SMALL_CONFIG, "--forcerun", *rules, "--until", *rules)
    end = os.times()
    cpu_seconds = end.children_user + end.children_system - start.children_user - start.children_system
    assert cpu_seconds < 1.2 * (end.elapsed - start.elapsed)


def test_misspelt_generated_path_is_an_error_although_a_report_exists(project):
    config = edit_config(state={"species": "resources/demo/invasion/specie.csv"})
    assert "specie.csv: no such file" in run_workflow(project, config, expect_success=False).stdout


def test_file_name_with_braces_is_read_and_tracked(project):
    path = (project / "data/invasion/candidates.csv").rename(project / "data/plants {final}.csv")
    arguments = (edit_config(state={"candidates": "data/plants {final}.csv"}), "check")
    run_workflow(project, *arguments)
    assert plan_jobs(project, *arguments) == []
    drop_last_row(path)
    assert "check_new_species" in get_rule_names(plan_jobs(project, *arguments))


def test_example_species_is_checked_without_refitting(project):
    config = edit_config(heath={"example_species": "Shurb 05"})
    output = run_workflow(project, config, "check", expect_success=False).stdout
    assert "`example_species` is 'Shurb 05', which has no heights" in output

    species = pd.read_csv(project / "data/curves/heights.csv")["species"].iloc[-1]
    config = edit_config(heath={"example_species": species.upper()})
    run_workflow(project, config, "check")
    jobs = plan_jobs(project, config)
    assert "plot_curves" in get_rule_names(jobs)
    assert not filter_fits(jobs)
