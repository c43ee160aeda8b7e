"""report.html and check.html. Each is one file that needs no network and no other file."""

import itertools
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from woodcast import __version__
from woodcast.config.base import COMPARISON_SECTION
from woodcast.config.datasets import load_manifest
from woodcast.paths import RESULTS_DIRECTORY
from woodcast.reporting.run_description import RunDescription, StudyDescription
from woodcast.reporting.sections import ReportFigure, ReportSection
from woodcast.reporting.tables import embed_table
from woodcast.reporting.templates import render_page
from woodcast.validation.summary import ValidationSummary

ANALYSIS_TITLES = {
    "curves": "Height-growth curves from traits",
    "neighborhood": "Tree growth from mapped neighbors",
    "invasion": "Screening of non-native plants",
}
_FILE_PATH_PATTERN = re.compile(r".*[/\\]([^/\\]+\.\w+)")


def _strip_directories(value: Any) -> Any:
    """Replace each file path in a config, at any depth, by its file name."""
    match value:
        case dict():
            return {key: _strip_directories(item) for key, item in value.items()}
        case list():
            return [_strip_directories(item) for item in value]
        case str() if match := _FILE_PATH_PATTERN.fullmatch(value):
            return match[1]
    return value


def _replace_paths(text: str, paths: Iterable[str]) -> str:
    for path in sorted(paths, key=len, reverse=True):
        text = text.replace(path, Path(path).name)
    return text


def _group_by_name(figures: list[ReportFigure]) -> list[list[ReportFigure]]:
    """Group the figures of one specification, such as one for each species."""
    return [list(group) for _, group in itertools.groupby(figures, key=lambda figure: figure.name)]


def _list_studies_of_file(path: str, run: RunDescription) -> list[str]:
    return [study["name"] for study in run.config["studies"] if json.dumps(path) in json.dumps(study)]


def _load_validations(run: RunDescription) -> dict[str, ValidationSummary]:
    return {name: ValidationSummary.load_all(study.check_files) for name, study in run.studies.items()}


def render_report(sections: list[ReportSection], run: RunDescription) -> str:
    curve_studies = [
        run.studies[section.study]
        for section in sections
        if section.analysis == "curves" and section.study != COMPARISON_SECTION
    ]
    is_any_simulated = any(study.is_simulated for study in curve_studies)
    comparison = StudyDescription(is_simulated=is_any_simulated, datasets=[], check_files=[])
    filters: dict[str, Any] = {
        "embed_table": embed_table,
        "group_by_name": _group_by_name,
        "get_file_name": lambda path: Path(path).name,
        "list_studies": lambda path: _list_studies_of_file(path, run),
        "load_datasets": lambda study: {name: load_manifest()[name] for name in study.datasets},
        "hide_paths": lambda text: _replace_paths(text, run.checksums),
    }
    return render_page(
        "report.html",
        filters,
        sections=[
            section for section in sections if section.study != COMPARISON_SECTION or len(curve_studies) > 1
        ],
        analysis_titles=ANALYSIS_TITLES,
        studies=run.studies | {COMPARISON_SECTION: comparison},
        validations=_load_validations(run),
        seed=run.config["seed"],
        config=yaml.safe_dump(
            _strip_directories(run.config), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        checksums=run.checksums,
        versions={"woodcast": __version__} | run.package_versions,
    )


def render_check_page(run: RunDescription) -> str:
    return render_page(
        "check.html",
        {"hide_paths": lambda text: text},
        studies=run.studies,
        validations=_load_validations(run),
        plots={name: Path(RESULTS_DIRECTORY, name, "checked", "overview.png") for name in run.studies},
    )
