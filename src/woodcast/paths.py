"""Paths of the workflow's own files, in a checkout or an installed wheel, and of its outputs."""

from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).resolve().parent
_BUNDLE_DIRECTORY = PACKAGE_DIRECTORY / "bundle"
ROOT_DIRECTORY = _BUNDLE_DIRECTORY if _BUNDLE_DIRECTORY.is_dir() else PACKAGE_DIRECTORY.parents[1]
SCRIPT_DIRECTORY = ROOT_DIRECTORY / "workflow" / "scripts"
TEMPLATE_DIRECTORY = ROOT_DIRECTORY / "workflow" / "report"

# Output directories, relative to the working directory.
DEMO_DIRECTORY = "resources/demo"
DOWNLOAD_DIRECTORY = "resources/downloads"
PREPARED_DIRECTORY = "resources/prepared"
RESULTS_DIRECTORY = "results"
