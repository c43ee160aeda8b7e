"""The base class of every group of settings."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from woodcast.messages import format_suggestion


def wrap_in_list(values: Any) -> Any:
    """Wrap a single value in a list. For use as a pydantic validator."""
    return values if values is None or isinstance(values, list | tuple) else [values]


class Settings(BaseModel):
    """An immutable group of settings that rejects unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, dict):
            known_keys = list(cls.model_fields)
            hints = [
                f"unknown key '{key}'."
                + (format_suggestion(str(key), known_keys) or f" Known keys: {', '.join(known_keys)}.")
                for key in values
                if key not in known_keys
            ]
            if hints:
                raise ValueError(" ".join(hints))
        return values
