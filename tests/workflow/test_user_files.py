"""woodcast deletes only files that it wrote, and marks those of an earlier config."""

import shutil

import pandas as pd
import pytest

from tests.conftest import run_workflow
from tests.workflow.helpers import FORMULA, SMALL_CONFIG, edit_config, filter_fits, plan_jobs
from woodcast.io.files import make_file_stem
from woodcast.snakemake_support.obsolete_files import MARKER_NAME

pytestmark = pytest.mark.slow


def write_notes(project):
    notes = [path / "notes.txt" for path in list((project / "results").rglob("*")) if path.is_dir()]
    assert len(notes) > 20
    for path in notes:
        path.write_text("mine")
    return notes


def list_files(directory):
    return {path for path in directory.rglob("*") if path.is_file()}


def test_rerun_keeps_user_files_and_removes_the_figures_of_a_renamed_species(project):
    notes = write_notes(project)
    old_figures = list(project.glob(f"results/plot/figures/*/{make_file_stem(FORMULA)}.*"))
    assert old_figures
    path = project / "data/neighborhood/trees.csv"
    pd.read_csv(path, dtype=str).replace({"species": {FORMULA: "Abies nova"}}).to_csv(path, index=False)
    run_workflow(project, SMALL_CONFIG, "--forceall", cores=2)
    assert all(path.read_text() == "mine" for path in notes)
    assert not any(path.exists() for path in old_figures)
    assert len(list(project.glob("results/plot/figures/*/Abies_nova.*"))) == len(old_figures)


def test_clean_lists_and_removes_only_the_files_of_a_removed_study_or_form(project):
    notes = write_notes(project)
    edited_table = project / "results/plot/tables/performance.csv"
    edited_table.write_text("edited")
    config = edit_config(heath={"forms": ["MONOD2"]}, plot=None)
    run_workflow(project, config, cores=2)
    assert "parameters.csv" in (project / "results/plot/tables" / MARKER_NAME).read_text()
    assert "none.nc" in (project / "results/heath/posteriors/PWR2" / MARKER_NAME).read_text()
    assert not (project / "results/heath/posteriors/MONOD2" / MARKER_NAME).exists()

    before = list_files(project / "results")
    listing = run_workflow(project, config, "clean", "--dry-run").stdout
    assert list_files(project / "results") == before
    run_workflow(project, config, "clean")
    removed = [str(path.relative_to(project)) for path in before - list_files(project / "results")]
    assert all(path in listing or path.endswith(MARKER_NAME) for path in removed)
    assert all(
        path.startswith("results/plot/") or "PWR2" in path or path.endswith(MARKER_NAME) for path in removed
    )
    assert list_files(project / "results/plot") <= {*notes, edited_table}
    assert not list(project.glob("results/heath/*/PWR2/*.nc"))
    assert all(path.exists() for path in [*notes, edited_table])
    assert plan_jobs(project, config) == []


def test_results_without_records_are_rebuilt(project):
    """As are those of version 0.1.0."""
    for directory in list(project.glob("results/**/provenance")):
        shutil.rmtree(directory)
    assert len(filter_fits(plan_jobs(project))) == len(
        filter_fits(plan_jobs(project, SMALL_CONFIG, "--forceall"))
    )
