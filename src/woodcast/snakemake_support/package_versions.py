"""Versions of the packages whose upgrade can change a result."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from woodcast.paths import ROOT_DIRECTORY

# Import name -> the distributions that run when it is imported.
TRACKED_PACKAGES = {
    "arviz": ["arviz", "arviz-stats"],
    "arviz_stats": ["arviz-stats"],
    "glmnet": ["glmstar"],
    "matplotlib": ["matplotlib"],
    "numba": ["numba", "llvmlite"],
    "numpy": ["numpy"],
    "nutpie": ["nutpie"],
    "pandas": ["pandas"],
    "pymc": ["pymc", "pytensor"],
    "python_calamine": ["python-calamine"],
    "rdata": ["rdata"],
    "scipy": ["scipy"],
    "shapely": ["shapely"],
    "sklearn": ["scikit-learn"],
    "statsmodels": ["statsmodels"],
}


@cache
def _read_pinned_versions() -> dict[str, str]:
    pins = (ROOT_DIRECTORY / "envs/requirements.txt").read_text(encoding="utf-8").split()
    return dict(pin.split("==") for pin in pins)


@cache
def _find_installed_version(distribution: str) -> str | None:
    try:
        return version(distribution)
    except PackageNotFoundError:  # the job reports the failed import
        return None


def get_package_versions(import_names: Iterable[str], uses_conda: bool) -> dict[str, str | None]:
    """Return the versions that a job will run with: under conda the pinned ones, else the installed ones."""
    distributions = sorted({name for module in import_names for name in TRACKED_PACKAGES.get(module, [])})
    if uses_conda:
        return {name: _read_pinned_versions().get(name) for name in distributions}
    python = {"python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    return python | {name: _find_installed_version(name) for name in distributions}
