"""The top level of a config: the seed and the list of studies."""

import importlib
from collections.abc import Mapping
from typing import Any

from pydantic import Field, SerializeAsAny, field_validator

from woodcast.config.base import DEFAULT_SEED, Settings, Study
from woodcast.config.parsing import parse_settings
from woodcast.exceptions import InputError
from woodcast.messages import format_suggestion

ANALYSES = ("curves", "neighborhood", "invasion")


def import_study_model(analysis: str) -> type[Study]:
    """Import an analysis' study model on demand: building an unused one slows every dry run."""
    return getattr(importlib.import_module(f"woodcast.{analysis}.config"), f"{analysis.capitalize()}Study")


def _parse_study(entry: Any, position: int) -> Study:
    if not isinstance(entry, dict):
        raise InputError(f"study {position} must be a set of keys, starting with '- name: ...'.")
    prefix = f"study '{entry['name']}': " if "name" in entry else f"study {position}: "
    analysis = entry.get("analysis")
    if analysis not in ANALYSES:
        hint = format_suggestion(str(analysis), ANALYSES)
        raise InputError(f"{prefix}'analysis' must be one of {', '.join(ANALYSES)}, not {analysis!r}.{hint}")
    return parse_settings(import_study_model(analysis), entry, prefix)


class RunConfig(Settings):
    """The top level of a config file."""

    seed: int = Field(default=DEFAULT_SEED, ge=0, lt=2**31, description="Seeds every random step.")
    studies: list[SerializeAsAny[Study]] = Field(
        min_length=1, description="The studies to run, in any mix of analyses."
    )

    @field_validator("studies", mode="before")
    @classmethod
    def _parse_studies(cls, entries: Any) -> Any:
        if not isinstance(entries, list):
            raise ValueError("'studies' must be a list: start each study with '- name: ...'.")
        studies, messages = [], []
        for position, entry in enumerate(entries, 1):
            try:
                studies.append(_parse_study(entry, position))
            except InputError as error:
                messages.append(str(error))
        names = [study.name.casefold() for study in studies]
        duplicates = sorted({name for name in names if names.count(name) > 1})
        messages += [f"two studies are named '{name}'. Rename one." for name in duplicates]
        if messages:
            raise ValueError("\n".join(messages))
        for study in studies:
            study.validate_references(studies)
        return studies


def parse_config(config: Mapping[str, Any]) -> RunConfig:
    """Validate a config as loaded from YAML. The InputError has one line for each error."""
    return parse_settings(RunConfig, dict(config))
