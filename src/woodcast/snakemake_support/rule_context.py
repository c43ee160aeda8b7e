"""Input functions, params functions and wildcard constraints for the studies of one config."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from woodcast.config.base import Study, find_tables
from woodcast.io.files import compute_file_hash
from woodcast.paths import TEMPLATE_DIRECTORY
from woodcast.reporting.specs import FigureSpec, OutputSpec, TableSpec
from woodcast.run_config import RunConfig
from woodcast.snakemake_support.code_hash import (
    combine_file_hashes,
    compute_code_hash,
    find_imported_packages,
    get_module_path,
    get_script_path,
)
from woodcast.snakemake_support.package_versions import get_package_versions
from woodcast.snakemake_support.resources import WildcardFunction
from woodcast.snakemake_support.rule_outputs import list_output_paths, list_rule_specs, load_registry
from woodcast.snakemake_support.settings import dump_settings, get_setting
from woodcast.snakemake_support.snakemake_adapter import WorkflowAdapter


def build_wildcard_pattern(names: Iterable[str]) -> str:
    """Return a wildcard constraint that matches exactly these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def _has_braces(path: str) -> bool:
    """Snakemake would parse such an input as a wildcard pattern, and has no escape for it."""
    return "{" in path


def _list_table_paths(study: Study, setting_names: Iterable[str]) -> list[str]:
    tables = [table for name in setting_names for table in find_tables(get_setting(study, name))]
    return [path for table in tables for path in table.path]


class RuleContext:
    """Builds the functions that rules declare, for one config."""

    def __init__(self, config: RunConfig, workflow: WorkflowAdapter) -> None:
        self.config = config
        self.uses_conda = workflow.uses_conda
        self._workflow = workflow
        self.studies: dict[str, Any] = {study.name: study for study in config.studies}

    def list_studies(self, analysis: str) -> list[str]:
        return [name for name, study in self.studies.items() if study.analysis == analysis]

    def filter_available_paths(self, paths: Iterable[str]) -> list[str]:
        """Keep paths that exist or that a rule creates. The check reports the rest, so other studies run."""
        return [
            path
            for path in paths
            if not _has_braces(path) and (Path(path).is_file() or self._workflow.has_producer(path))
        ]

    def get_input_files(self, *setting_names: str) -> WildcardFunction[list[str]]:
        """Return an input function for the user's files in these table settings."""
        return lambda wildcards: self.filter_available_paths(
            _list_table_paths(self.studies[wildcards.study], setting_names)
        )

    def _list_study_specs(self, study_name: str) -> list[OutputSpec]:
        study = self.studies[study_name]
        return [
            spec
            for spec in load_registry(study.analysis)
            if spec.section == "{study}" and spec.condition(study)
        ]

    def get_result_tables(self, *names: str, rules: Sequence[str] = ()) -> WildcardFunction[list[str]]:
        """Return an input function for the Parquet files of the named tables, and of all tables of `rules`.

        A table whose condition the study does not meet is omitted.
        """

        def list_paths(wildcards: Any) -> list[str]:
            specs = [
                spec
                for spec in self._list_study_specs(wildcards.study)
                if spec.name in names or spec.rule in rules
            ]
            return list_output_paths(specs, wildcards.study)["tables"]

        return list_paths

    def get_section_inputs(
        self, analysis: str, section: str | None = None
    ) -> WildcardFunction[dict[str, list[str]]]:
        """Return a function for `unpack`: every table and figure of the study, or of a fixed `section`."""
        if section:
            specs = [spec for spec in load_registry(analysis) if spec.section == section]
            return lambda wildcards: list_output_paths(specs, section)
        return lambda wildcards: list_output_paths(self._list_study_specs(wildcards.study), wildcards.study)

    def get_settings(
        self,
        script: str,
        *setting_names: str,
        extra: WildcardFunction[dict[str, Any]] = lambda wildcards: {},
        templates: Sequence[str] = (),
        modules: Sequence[str] = (),
    ) -> WildcardFunction[dict[str, Any]]:
        """Return a params function for everything but the input files that a job's result depends on.

        Its plain dict is the script's `job.settings`: the seed, the study's name and the settings with these
        dotted names, the rule's registry entries, a hash of the code, and the packages' versions.

        script: "<directory>/<rule>" under workflow/scripts.
        templates: globs under workflow/report to add to the code hash.
        modules: dotted names of modules that the script imports dynamically.
        """

        def build_settings(wildcards: Any) -> dict[str, Any]:
            specs = list_rule_specs(script)
            module_names = [*modules, *(spec.function.partition(":")[0] for spec in specs if spec.function)]
            entry_paths = [get_script_path(script), *map(get_module_path, module_names)]
            settings: dict[str, Any] = {
                "seed": self.config.seed,
                "simulated": False,
                "code": compute_code_hash(*entry_paths),
                "packages": get_package_versions(find_imported_packages(*entry_paths), self.uses_conda),
                "templates": combine_file_hashes(
                    path for glob in templates for path in TEMPLATE_DIRECTORY.glob(glob)
                ),
                "tables": {spec.name: spec.function for spec in specs if isinstance(spec, TableSpec)},
                "figures": {spec.name: spec.function for spec in specs if isinstance(spec, FigureSpec)},
            }
            if study := self.studies.get(wildcards.get("study")):
                settings |= {
                    "simulated": study.is_simulated,
                    "study": dump_settings(study, ["name", *setting_names]),
                    "undeclared_inputs": {
                        path: compute_file_hash(path)
                        for path in filter(_has_braces, _list_table_paths(study, setting_names))
                    },
                }
            return settings | extra(wildcards)

        return build_settings

    def get_section_settings(
        self,
        script: str,
        *setting_names: str,
        section: str | None = None,
        extra: WildcardFunction[dict[str, Any]] = lambda wildcards: {},
    ) -> WildcardFunction[dict[str, Any]]:
        """As `get_settings`, for a rule that writes a report section from the titles and captions."""
        registry = f"woodcast.{script.partition('/')[0]}.outputs"
        return self.get_settings(
            script,
            *setting_names,
            extra=lambda wildcards: {"section": section or wildcards.study} | extra(wildcards),
            modules=[registry],
        )
