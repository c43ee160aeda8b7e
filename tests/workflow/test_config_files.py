"""Which config file a run uses, and the errors that stop it before any job."""

import re

import pytest
import yaml

from tests.conftest import ROOT, run_workflow

STUDY = {"name": "state", "analysis": "invasion", "species": "species.csv"}
CONFIG = {"studies": [STUDY]}


def test_user_config_does_not_inherit_the_demo(tmp_path):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(CONFIG))
    demo_config = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    plan = run_workflow(tmp_path, demo_config, "--dry-run", "--configfile", "mine.yaml").stdout
    assert set(re.findall(r"results/([\w-]+)/", plan)) - {"provenance"} == {"state"}


def test_two_default_config_files_are_an_error(tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").write_text(yaml.safe_dump(CONFIG))
    output = run_workflow(tmp_path, CONFIG, "check", expect_success=False).stdout
    assert "both config/config.yaml and config.yaml exist" in output


def test_two_study_lists_on_the_command_line_are_an_error(tmp_path):
    (tmp_path / "other.yaml").write_text(yaml.safe_dump(CONFIG))
    arguments = ["--configfile", "config.yaml", "other.yaml"]
    assert "each have `studies`" in run_workflow(tmp_path, CONFIG, *arguments, expect_success=False).stdout


def test_duplicate_key_is_an_error_but_an_overridden_merge_key_is_not(tmp_path):
    path, arguments = tmp_path / "mine.yaml", ["--dry-run", "--configfile", "mine.yaml"]
    first_study = "studies:\n  - &first\n    name: a\n    analysis: invasion\n    species: s.csv\n"
    path.write_text(f"{first_study}  - <<: *first\n    name: b\n")
    assert "results/b/" in run_workflow(tmp_path, {}, *arguments).stdout
    path.write_text(f"{first_study}    name: b\n")
    output = run_workflow(tmp_path, {}, *arguments, expect_success=False).stdout
    assert "mine.yaml, line 6: duplicate key 'name', first set in line 3" in output


@pytest.mark.parametrize(
    "settings",
    [
        {"species": "data/../results/own.txt"},
        {"candidates": "link.csv"},
        {"key_files": {"key": "results/own.txt"}},
    ],
)
def test_input_under_results_is_rejected(tmp_path, settings):
    for name in ("results", "data"):
        (tmp_path / name).mkdir()
    (tmp_path / "results/own.txt").write_text("mine")
    (tmp_path / "link.csv").symlink_to("results/own.txt")
    output = run_workflow(tmp_path, {"studies": [STUDY | settings]}, "check", expect_success=False).stdout
    assert "is under results/" in output
    assert (tmp_path / "results/own.txt").read_text() == "mine"
