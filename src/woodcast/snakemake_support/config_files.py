"""Selection, loading and file-level validation of the config."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from woodcast.exceptions import InputError
from woodcast.paths import RESULTS_DIRECTORY, ROOT_DIRECTORY
from woodcast.run_config import RunConfig, parse_config
from woodcast.snakemake_support.page_status import (
    CHECK_RULE,
    PAGE_PATHS,
    REPORT_RULE,
    mark_page_outdated,
    write_error_page,
)
from woodcast.snakemake_support.snakemake_adapter import WorkflowAdapter

DEFAULT_CONFIG_PATHS = [Path("config/config.yaml"), Path("config.yaml")]
DEMO_CONFIG_PATH = ROOT_DIRECTORY / "config/config.yaml"


class _UniqueKeyLoader(yaml.SafeLoader):
    """Rejects a repeated key, whose last value PyYAML would keep."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        line_numbers: dict[str, int] = {}
        for key, _ in node.value:
            name, line_number = str(key.value), key.start_mark.line + 1
            if name in line_numbers:
                raise InputError(
                    f"{self.name}, line {line_number}: duplicate key '{name}', first set in line "
                    f"{line_numbers[name]}. Remove one, or start a new study with '- name: ...'."
                )
            line_numbers[name] = line_number
        return node


def _read_config_file(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        content = yaml.load(file, _UniqueKeyLoader) or {}
    if not isinstance(content, dict):
        raise InputError(f"{path} must be a set of keys. Put the list of studies under 'studies:'.")
    return content


def _select_config(config: Mapping[str, Any], workflow: WorkflowAdapter) -> Mapping[str, Any]:
    for path in workflow.project_config_files:
        _read_config_file(path)  # Snakemake has loaded it, but without a check for duplicate keys
    config_files = workflow.command_line_config_files
    study_files = [str(path) for path in config_files if "studies" in _read_config_file(path)]
    if len(study_files) > 1:
        raise InputError(
            f"{' and '.join(study_files)} each have `studies`, and only the last list would run. "
            "Pass one of them, or put all studies in one file."
        )
    if "studies" in config or config_files:
        return config
    default_paths = [path for path in DEFAULT_CONFIG_PATHS if path.is_file()]
    if len(default_paths) > 1:
        raise InputError(
            f"both {' and '.join(map(str, default_paths))} exist. Remove one, or choose with --configfile."
        )
    return _read_config_file(default_paths[0] if default_paths else DEMO_CONFIG_PATH) | dict(config)


def _list_strings(value: object) -> Iterator[str]:
    match value:
        case str():
            yield value
        case dict() | list():
            for item in value.values() if isinstance(value, dict) else value:
                yield from _list_strings(item)


def _is_result_file(path: str) -> bool:
    return Path(path).is_file() and any(
        Path(normalize(path)).is_relative_to(normalize(RESULTS_DIRECTORY))
        for normalize in (os.path.abspath, os.path.realpath)
    )


def _reject_inputs_in_results(config: RunConfig) -> None:
    messages = [
        f"study '{study.name}': the input {path} is under {RESULTS_DIRECTORY}/, where a run may overwrite or "
        "delete it. Move it elsewhere, and correct its path."
        for study in config.studies
        for path in filter(_is_result_file, _list_strings(study.model_dump(mode="json")))
    ]
    if messages:
        raise InputError("\n".join(messages))


def load_run_config(config: Mapping[str, Any], workflow: WorkflowAdapter) -> RunConfig:
    """Use Snakemake's `config` if it has studies, else the working directory's file, else the demo's.

    Exit with the list of errors if it is invalid.
    """
    try:
        run_config = parse_config(_select_config(config, workflow))
        _reject_inputs_in_results(run_config)
    except (InputError, yaml.YAMLError) as error:
        messages = str(error).splitlines()
        if not workflow.is_dry_run:
            mark_page_outdated(REPORT_RULE)
            if Path(PAGE_PATHS[CHECK_RULE]).exists():
                write_error_page([("config", messages)])
        sys.exit("\n  - ".join(["woodcast cannot use this config:", *messages]))
    return run_config
