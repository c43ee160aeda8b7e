"""One small run of all three analyses on a user's own files is made once. Each test works on a copy."""

import importlib
import shutil
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

from tests.conftest import ROOT, run_workflow
from tests.workflow.helpers import FORMULA, MARKUP, SMALL_CONFIG
from woodcast.run_config import ANALYSES


def write_inputs(directory):
    for analysis in ANALYSES:
        (directory / analysis).mkdir(parents=True)
        importlib.import_module(f"woodcast.{analysis}.simulate").write_demo(directory / analysis, 5)
    for names in (["curves/heights", "curves/traits"], ["neighborhood/trees"], ["invasion/candidates"]):
        tables = {name: pd.read_csv(directory / f"{name}.csv", dtype=str) for name in names}
        replacements = dict(zip(tables[names[0]]["species"].unique(), [MARKUP, FORMULA], strict=False))
        for name, table in tables.items():
            if "tree" in table:
                table["tree"] = "TAG" + table["tree"]  # distinct from any number in the report
            table.replace({"species": replacements}).to_csv(directory / f"{name}.csv", index=False)


@pytest.fixture(scope="session")
def finished_project(tmp_path_factory, worker_id):
    """Shared among xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    directory = (base if worker_id == "master" else base.parent) / "finished run"
    with FileLock(f"{directory}.lock"):
        if not (directory / "results/report.html").exists():
            write_inputs(directory / "data")
            run_workflow(directory, SMALL_CONFIG, "all", "check", cores=2)
    return directory


@pytest.fixture
def project(finished_project, tmp_path):
    return Path(shutil.copytree(finished_project, tmp_path / "run"))


@pytest.fixture
def checkout(tmp_path):
    """A copy of the workflow with other paths, newer mtimes and the same content."""
    root = tmp_path / "checkout"
    for name in ("src", "workflow", "profiles", "envs", "config", "resources/keys"):
        shutil.copytree(
            ROOT / name, root / name, copy_function=shutil.copy, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("Snakefile", "resources/sources.yaml"):
        shutil.copyfile(ROOT / name, root / name)
    return root
