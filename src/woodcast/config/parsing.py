"""Validation of settings, with pydantic's errors converted to InputError."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from woodcast.exceptions import InputError


def _format_errors(error: ValidationError) -> Iterator[str]:
    for detail in error.errors():
        location = ".".join(map(str, detail["loc"]))
        if detail["type"] == "missing":
            yield f"'{location}' is required. Add it; docs/config.md lists every setting."
        elif detail["type"] == "value_error":
            prefix = f"{location}: " if location and location != "studies" else ""
            yield from (prefix + line for line in str(detail["ctx"]["error"]).splitlines())
        else:
            yield f"{location}: {detail['msg']}, not {detail['input']!r}."


def parse_settings[Model: BaseModel](model: type[Model], values: Any, prefix: str = "") -> Model:
    """Validate `values`. The InputError has one line for each error, starting with `prefix`."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InputError("\n".join(prefix + message for message in _format_errors(error))) from None
