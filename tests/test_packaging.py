"""The package's metadata and pinned environments agree with its code."""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml

from tests.conftest import ROOT
from woodcast import __version__
from woodcast.snakemake_support.code_hash import find_imported_packages

PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def normalize_distribution(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


@pytest.mark.parametrize(
    ("directories", "extras"), [(["src", "workflow"], []), (["tests", "benchmarks"], ["dev"])]
)
def test_every_imported_package_is_declared(directories, extras):
    requirements = PROJECT["dependencies"] + [
        name for extra in extras for name in PROJECT["optional-dependencies"][extra]
    ]
    declared = set(map(normalize_distribution, requirements))
    paths = [path for directory in directories for path in (ROOT / directory).rglob("*.py")]
    distributions = packages_distributions()
    modules = find_imported_packages(*paths) & distributions.keys() - {"woodcast", "tests", "benchmarks"}
    assert len(modules) > 10
    assert not [
        name for name in modules if declared.isdisjoint(map(normalize_distribution, distributions[name]))
    ]


def test_conda_environment_has_the_pip_pins():
    dependencies = yaml.safe_load((ROOT / "envs/woodcast.yaml").read_text())["dependencies"]
    assert dependencies[-1]["pip"] == (ROOT / "envs/requirements.txt").read_text().split()
    assert f"python={PYTHON_VERSION}" in dependencies
    assert PROJECT["requires-python"].startswith(f">={PYTHON_VERSION},")


def test_citation_has_the_package_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__


def test_no_directory_has_more_than_20_python_files():
    directories = {
        path.parent
        for name in ("src", "workflow", "tests", "benchmarks")
        for path in (ROOT / name).rglob("*.py")
    }
    assert not [directory for directory in directories if len(list(directory.glob("*.py"))) > 20]


def test_missing_python_version_gives_a_one_line_remedy(tmp_path):
    (tmp_path / ".python-version").write_text("3.99\n")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(sys.executable)
    process = subprocess.run(
        ["/bin/bash", ROOT / "envs/create-venv.sh"],
        cwd=tmp_path,
        env={"PATH": tmp_path / "bin"},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 1
    (line,) = process.stderr.splitlines()
    assert line.startswith("woodcast needs Python 3.99: install uv")
