"""Transfer of a subset of a study's settings from a rule's params to its script."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

from pydantic import BaseModel, TypeAdapter


def get_setting(study: BaseModel, name: str) -> Any:
    """Return a setting by its dotted name, or None if a group above it is unset."""
    return reduce(lambda group, field: group and getattr(group, field), name.split("."), study)


def dump_settings(study: BaseModel, names: Iterable[str]) -> dict[str, Any]:
    """Return the settings with these dotted names, as nested plain values."""
    include: dict[str, Any] = {}
    for name in names:
        get_setting(study, name)  # model_dump would ignore a misspelt name
        *groups, field = name.split(".")
        reduce(lambda level, group: level.setdefault(group, {}), groups, include)[field] = True
    return study.model_dump(mode="json", include=include)


def load_settings[Model: BaseModel](model: type[Model], values: Mapping[str, Any]) -> Model:
    """Return an instance with only the fields in `values`. Reading any other field raises AttributeError."""
    fields: dict[str, Any] = {}
    for name in values.keys() & model.model_fields.keys():
        annotation: Any = model.model_fields[name].annotation
        value = values[name]
        if (
            isinstance(annotation, type)
            and issubclass(annotation, BaseModel)
            and value.keys() < annotation.model_fields.keys()
        ):
            fields[name] = load_settings(annotation, value)
        else:
            fields[name] = TypeAdapter(annotation).validate_python(value)
    instance = model.model_construct(**fields)
    for name in vars(instance).keys() - fields.keys():
        del vars(instance)[name]  # a default that model_construct has filled in
    return instance
