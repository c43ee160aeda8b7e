"""The wheel, installed outside the checkout. It takes only its dependencies from this environment."""

import subprocess
import sys
import sysconfig
import zipfile

import pandas as pd
import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.slow


def run_command(*command, cwd=None, expect_success=True):
    process = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert (process.returncode == 0) == expect_success, process.stderr[-6000:]
    return process.stdout + process.stderr


@pytest.fixture(scope="module")
def woodcast(tmp_path_factory):
    directory = tmp_path_factory.mktemp("my tools")
    run_command(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", directory, ROOT)
    run_command(sys.executable, "-m", "venv", directory / "env")
    python = directory / "env/bin/python"
    run_command(python, "-m", "pip", "install", "--no-deps", "--no-index", *directory.glob("*.whl"))
    (site,) = directory.glob("env/lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert str(site) in run_command(python, "-c", "import woodcast; print(woodcast.__file__)")
    return directory / "env/bin/woodcast"


@pytest.fixture(scope="module")
def demo_directory(woodcast, tmp_path_factory):
    directory = tmp_path_factory.mktemp("my study")
    run_command(woodcast, "init", cwd=directory)
    run_command(woodcast, "run", "--cores", "2", cwd=directory)
    return directory


def test_demo_is_labelled_as_simulated_everywhere(demo_directory):
    # Each of the three studies has a badge among the answers and one in its section.
    assert (demo_directory / "results/report.html").read_text().count('class="badge">Simulated data') == 6
    tables = list(demo_directory.glob("results/*/tables/*.csv"))
    assert len(tables) > 30
    for path in tables:
        assert set(pd.read_csv(path)["data"]) <= {"simulated"}, path


def test_a_second_run_has_nothing_to_do(woodcast, demo_directory):
    assert "Nothing to be done" in run_command(woodcast, "run", cwd=demo_directory)


def test_snakemake_report_has_every_figure(woodcast, demo_directory):
    run_command(woodcast, "run", "--report", "all.zip", cwd=demo_directory)
    archived_names = [
        name for name in zipfile.ZipFile(demo_directory / "all.zip").namelist() if "/raw/" in name
    ]
    figures = [
        *demo_directory.glob("results/*/figures/*.png"),
        *demo_directory.glob("results/*/figures/*.html"),
    ]
    assert len(figures) > 20
    assert {path.name for path in figures} <= {name.rpartition("/")[2] for name in archived_names}


def test_init_overwrites_nothing_and_run_needs_a_config(woodcast, tmp_path):
    assert "woodcast init" in run_command(woodcast, "run", cwd=tmp_path, expect_success=False)
    (tmp_path / "config.yaml").write_text("mine")
    assert "nothing was changed" in run_command(woodcast, "init", cwd=tmp_path, expect_success=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
