"""Each row of the rerun table in docs/running.md, with and without `.snakemake/`."""

import re
import shutil
from pathlib import Path

import pytest

from tests.conftest import run_workflow
from tests.workflow.helpers import (
    SMALL_CONFIG,
    append_comment,
    drop_last_row,
    edit_config,
    filter_fits,
    get_rule_names,
    plan_jobs,
)
from woodcast.run_config import ANALYSES

pytestmark = pytest.mark.slow


@pytest.fixture(params=["with .snakemake", "without .snakemake"])
def project(request, finished_project, tmp_path):
    if request.param == "with .snakemake":
        return Path(shutil.copytree(finished_project, tmp_path / "run"))
    # As a file manager copies: no hidden files, and mtimes in the order of copying.
    ignore = shutil.ignore_patterns(".*")
    return Path(
        shutil.copytree(finished_project, tmp_path / "run", ignore=ignore, copy_function=shutil.copyfile)
    )


def test_touched_files_and_fresh_checkout_rerun_nothing(project, checkout):
    for path in (project / "data").rglob("*.csv"):
        path.touch()
    assert plan_jobs(project, root=checkout) == []


@pytest.mark.parametrize(
    ("study", "name"),
    [("heath", "curves/heights"), ("plot", "neighborhood/trees"), ("state", "invasion/species")],
)
def test_changed_data_with_older_mtime_rerun_that_study_and_the_summaries(project, study, name):
    drop_last_row(project / f"data/{name}.csv")
    jobs = plan_jobs(project)
    assert {wildcards["study"] for _, wildcards in jobs if wildcards} == {study}
    assert filter_fits(jobs)
    assert "write_report" in get_rule_names(jobs)


def test_thresholds_limits_and_candidates_refit_nothing(project):
    drop_last_row(project / "data/invasion/candidates.csv")
    config = edit_config(
        heath={"grades": {"held_out": {"rmsd": [80, 160, 400]}}, "prediction": {"target_heights_cm": [70]}},
        state={"decisions": {"limits": {"biological_error": 0.05}}},
    )
    jobs = plan_jobs(project, config)
    assert get_rule_names(jobs) >= {"score_curves", "judge_models", "screen_plants"}
    assert not filter_fits(jobs)


def test_new_species_and_new_stems_refit_nothing(project):
    config = edit_config(
        heath={"new_species": "data/curves/new_species.csv"},
        plot={"new_stems": "data/neighborhood/new_stems.csv"},
    )
    jobs = plan_jobs(project, config)
    assert get_rule_names(jobs) >= {"predict_curves", "predict_growth"}
    assert not filter_fits(jobs)


def test_plot_style_reruns_only_figures_and_summaries(project, checkout):
    append_comment(checkout / "src/woodcast/plotting/style.py")
    names = get_rule_names(plan_jobs(project, root=checkout))
    assert names >= {f"plot_{analysis}" for analysis in ANALYSES}
    assert all(name.startswith(("plot_", "summarize_")) for name in names - {"write_report", "all"})


def test_edited_caption_reruns_only_the_summaries(project, checkout):
    for analysis in ANALYSES:
        append_comment(checkout / f"src/woodcast/{analysis}/outputs.py")
    summaries = {f"summarize_{name}" for name in (*ANALYSES, "curves_comparison")}
    assert get_rule_names(plan_jobs(project, root=checkout)) == {*summaries, "write_report", "all"}


def test_added_form_fits_only_that_form(project):
    jobs = plan_jobs(project, edit_config(heath={"forms": ["MONOD2", "PWR2", "HS3"]}))
    assert filter_fits(jobs) == [("fit_curves", {"study": "heath", "form": "HS3"})]
    assert get_rule_names(jobs) >= {"score_curves", "write_report"}


def test_lasso_setting_reruns_no_likelihood_fit(project):
    names = get_rule_names(filter_fits(plan_jobs(project, edit_config(plot={"lasso": {"repeats": 4}}))))
    assert "fit_lasso" in names
    assert not names & {"fit_likelihood", "fit_resamples", "fit_radii"}


def test_forest_setting_reruns_only_the_forest(project):
    jobs = plan_jobs(project, edit_config(state={"forest": {"trees": 60}}))
    assert get_rule_names(filter_fits(jobs)) == {"fit_forest"}


def test_library_code_reruns_the_fits_that_import_it(project, checkout):
    append_comment(checkout / "src/woodcast/curves/models/sampling.py")
    jobs = filter_fits(plan_jobs(project, root=checkout))
    assert sorted(wildcards["form"] for _, wildcards in jobs) == ["MONOD2", "PWR2"]


@pytest.mark.parametrize(
    ("distribution", "rule", "study"),
    [
        ("nutpie", "fit_curves", "heath"),
        ("glmstar", "fit_lasso", "plot"),
        ("scikit_learn", "fit_forest", "state"),
    ],
)
def test_upgraded_package_reruns_the_fits_that_import_it(project, tmp_path, distribution, rule, study):
    metadata = tmp_path / f"site/{distribution}-99.0.dist-info/METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 99.0\n")
    fits = filter_fits(plan_jobs(project, env={"PYTHONPATH": str(tmp_path / "site")}))
    assert rule in get_rule_names(fits)
    assert distribution == "scikit_learn" or {wildcards["study"] for _, wildcards in fits} == {study}


def test_removed_study_or_form_is_absent_from_the_summaries(project):
    output = run_workflow(project, edit_config(heath={"forms": ["MONOD2"]}, plot=None), cores=2).stdout
    assert "rule fit_" not in output
    page = re.sub(r"base64,[^\"]+", "", (project / "results/report.html").read_text())
    assert "MONOD2" in page
    assert "PWR2" not in page
    assert "results/plot/" not in page
    assert not [path for path in project.glob("results/*/tables/*.csv") if "PWR2" in path.read_text()]


def test_single_output_or_rule_is_a_valid_target(project):
    (project / "results/state/figures/roc.png").unlink()
    jobs = plan_jobs(project, SMALL_CONFIG, "results/state/figures/roc.png")
    assert jobs == [("plot_invasion", {"study": "state"})]
    jobs = plan_jobs(project, SMALL_CONFIG, "--forcerun", "fit_lasso", "--until", "fit_lasso")
    assert get_rule_names(jobs) == {"fit_lasso"}
