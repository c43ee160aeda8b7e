"""Prints docs/config.md from the config model: `python -m woodcast.config_reference`."""

import json
import types
import typing
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticUndefined, to_jsonable_python

from woodcast.config.base import Source, Study, Table
from woodcast.run_config import ANALYSES, RunConfig, import_study_model

INTRODUCTION = """# Config reference

<!-- Generated from the config model by `make docs`. Edit the model, not this page. -->

What can I set? The config is a text file in YAML, with a list of studies. Each line is `key: value`, and
indentation, by spaces, shows what belongs together. `[a, b]` is a list, like `c(a, b)` in R, and `{a: 1}` is
a group of named values, like `list(a = 1)`. A dotted key below is nested: `a.b` is written `a: {b: ...}`.

Only the keys marked **required** need a value, and an unknown key is an error. The page of each analysis
defines its terms: [curves](curves.md), [neighborhood](neighborhood.md), [invasion](invasion.md).
"""
SHARED_MODELS = {Table: "[table](#table)", Source: "[source](#source)", Study: "study"}
TYPE_NAMES = {str: "text", int: "integer", float: "number", bool: "true or false"}
BOUND_SIGNS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


def _list_union_members(annotation: Any) -> list[Any]:
    origin = typing.get_origin(annotation)
    if origin is typing.Annotated:
        return _list_union_members(typing.get_args(annotation)[0])
    if origin in (typing.Union, types.UnionType):
        return [
            o
            for part in typing.get_args(annotation)
            if part is not type(None)
            for o in _list_union_members(part)
        ]
    return [annotation]


def _describe_type(annotation: Any) -> str:
    names = []
    for option in _list_union_members(annotation):
        origin, parts = typing.get_origin(option), typing.get_args(option)
        if origin is typing.Literal:
            names += [f"`{value}`" for value in parts]
        elif origin in (list, tuple):
            names.append(f"list of {_describe_type(parts[0])}")
        elif origin is dict:
            names.append(f"map to {_describe_type(parts[1])}")
        else:
            names.append(SHARED_MODELS.get(option) or TYPE_NAMES.get(option, "group"))
    return " or ".join(names)


def _format_default(value: Any) -> str:
    default = to_jsonable_python(value)
    return "" if default in (None, [], {}) else f"`{json.dumps(default)}`"


def _render_rows(model: type[BaseModel], prefix: str = "", defaults: Any = None) -> Iterator[str]:
    for name, field in model.model_fields.items():
        if model is not Study and issubclass(model, Study) and name in Study.model_fields:
            continue
        key = prefix + name
        groups = [
            option
            for option in _list_union_members(field.annotation)
            if isinstance(option, type) and issubclass(option, BaseModel) and option not in SHARED_MODELS
        ]
        # A group's own default can differ from the defaults of its class.
        value = (
            getattr(defaults, name)
            if isinstance(defaults, model)
            else field.get_default(call_default_factory=True)
        )
        bounds = [
            f"{sign} {getattr(m, b)}"
            for m in field.metadata
            for b, sign in BOUND_SIGNS.items()
            if hasattr(m, b)
        ]
        type_description = ", ".join([_describe_type(field.annotation), *bounds])
        default = "**required**" if value is PydanticUndefined else "" if groups else _format_default(value)
        description = (field.description or "").replace("|", r"\|").replace("<", "&lt;")
        yield f"| `{key}` | {type_description} | {default} | {description} |"
        for group in groups:
            yield from _render_rows(group, f"{key}.", value)


def render_reference() -> str:
    models: dict[str, type[BaseModel]] = {"Top level": RunConfig, "Every study": Study}
    models |= {f"A study with `analysis: {analysis}`": import_study_model(analysis) for analysis in ANALYSES}
    models |= {"Table": Table, "Source": Source}
    lines = [INTRODUCTION]
    for title, model in models.items():
        preamble = [f"{model.__doc__}\n"] if model in (Table, Source) else []
        lines += [
            f"## {title}\n",
            *preamble,
            "| Key | Type | Default | Meaning |",
            "|---|---|---|---|",
            *_render_rows(model),
            "",
        ]
    return "\n".join(lines)


if __name__ == "__main__":
    print(render_reference(), end="")
