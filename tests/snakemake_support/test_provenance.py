from pathlib import Path

import pytest

from woodcast.io.file_sets import write_file_set
from woodcast.snakemake_support.provenance import find_rerun_reason, get_record_path, record_job

SETTINGS = {"study": {"forest": {"trees": 50}, "radii": (5, 10)}}
INPUTS, OUTPUTS = ["input.csv"], ["results/heath/figures/manifest.json"]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("input.csv").write_text("1")


def run_job(*file_names, action=lambda: None):
    with record_job("plot", {"study": "heath"}, SETTINGS, INPUTS, OUTPUTS):
        with write_file_set(OUTPUTS[0]) as file_set:
            for name in file_names:
                file_set.add(name).write_text("generated")
        action()


def find_reason(settings=SETTINGS):
    return find_rerun_reason(get_record_path("plot", {"study": "heath"}, OUTPUTS), settings, INPUTS, OUTPUTS)


def test_reason_names_the_changed_setting_input_or_missing_file():
    run_job("a.png")
    assert find_reason() is None
    assert find_reason({"study": {"forest": {"trees": 60}, "radii": [5, 10]}}) == "study.forest.trees"
    Path("input.csv").write_text("2")
    Path("results/heath/figures/a.png").unlink()
    assert find_reason() == "input.csv, results/heath/figures/a.png"


def test_input_edited_during_the_job_reruns_it():
    run_job(action=lambda: Path("input.csv").write_text("22"))
    assert find_reason() == "input.csv"


def test_failed_job_invalidates_its_earlier_record():
    run_job()
    with pytest.raises(ZeroDivisionError):
        run_job(action=lambda: 1 / 0)
    assert "no valid record" in find_reason()


def test_rerun_removes_only_unmodified_members_of_the_earlier_file_set():
    directory = Path("results/heath/figures")
    run_job("removed.png", "edited.png")
    (directory / "edited.png").write_text("mine")
    (directory / "notes.txt").write_text("mine")
    run_job("new.png")
    assert {path.name for path in directory.iterdir()} == {
        "edited.png",
        "notes.txt",
        "new.png",
        "manifest.json",
    }
