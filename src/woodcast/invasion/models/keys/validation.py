"""Validation of a study's keys against its species table."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from woodcast.invasion.config import KeyFiles
from woodcast.invasion.models.keys.files import read_key_file
from woodcast.invasion.models.keys.key import Key
from woodcast.invasion.models.keys.matrix import Matrix
from woodcast.invasion.models.keys.question import Question
from woodcast.invasion.models.keys.study_keys import StudyKeys
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.invasion.preprocessing.traits import G_VALUE, get_trait_kind
from woodcast.io.text import normalize_name
from woodcast.io.values import parse_boolean
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import match_headers


def build_study_keys(files: KeyFiles, dataset: SpeciesDataset, context: ValidationContext) -> StudyKeys:
    """Read the keys, with column names spelled as in the species table."""
    keys: dict[str, Any] = {}
    for setting, path in files.resolve_paths().items():
        with context.errors.collect():
            parsed = read_key_file(path, Matrix) if setting == "matrix" else read_key_file(path, Key)
            spellings = _validate_questions(parsed.questions, dataset, path, context)
            keys[setting] = type(parsed).model_validate(_rename_columns(parsed.model_dump(), spellings))
            context.notes.append(
                f"The {setting.replace('_', ' ')} is '{parsed.title}'. {parsed.note}".strip()
            )
    key, modification = keys.get("key"), keys.get("modified_key")
    if key and key.replaces:
        context.errors.add(
            f"{files.key} only replaces a branch. Give it as `modified_key`, with a whole `key`."
        )
    elif key and modification and (branch := modification.replaces):
        if branch.step in key.steps:
            keys["modified_key"] = key.replace_branch(branch, modification)
        else:
            context.errors.add(
                f"{files.modified_key} replaces a branch of '{branch.step}', which is not a step of "
                f"{files.key}.{format_suggestion(branch.step, key.steps)}"
            )
    context.errors.raise_if_any()

    levels = {
        name: set(trait.dropna())
        for name, trait in dataset.training[dataset.design.traits].items()
        if get_trait_kind(trait) == "category"
    }
    for question in (question for parsed in keys.values() for question in parsed.questions):
        if question.column in levels:
            levels[question.column].update(question.levels)
    return StudyKeys(**keys, levels={name: sorted(values) for name, values in levels.items()})


def _validate_questions(
    questions: list[Question], dataset: SpeciesDataset, path: Path, context: ValidationContext
) -> dict[str, str | None]:
    """Return the table's spelling of each question's column."""
    training, columns = dataset.training, dataset.design.traits + [G_VALUE] * dataset.design.has_ranges
    spellings = match_headers([question.column for question in questions], columns)
    for question in questions:
        prefix, column = f"{path} asks about '{question.column}'", spellings[question.column]
        if column is None:
            remedy = (
                "Give `native_ranges`." if question.column == G_VALUE else "Add the column, or edit the key."
            )
            suggestion = format_suggestion(question.column, columns)
            context.errors.add(f"{prefix}, which the species table lacks.{suggestion} {remedy}")
        else:
            trait = pd.Series(dtype=float) if column == G_VALUE else training[column]
            _validate_test(question, trait, prefix, context)
    return spellings


def _validate_test(question: Question, trait: pd.Series, prefix: str, context: ValidationContext) -> None:
    kind, add_error = get_trait_kind(trait), context.errors.add
    if kind == "number" and not question.comparison:
        add_error(f"{prefix} with `is`, but it holds numbers. Use above, at_least, below or at_most.")
    elif kind == "category" and question.comparison:
        add_error(f"{prefix} with `{question.comparison}`, but it holds categories. Use `is`.")
    elif kind == "boolean" and None in map(parse_boolean, question.levels):
        add_error(f"{prefix}, which holds yes and no. Write `is: yes` or `is: no`.")
    elif kind == "category":
        levels = sorted(trait.dropna().unique())
        unseen = [
            level for level in question.levels if normalize_name(level) not in map(normalize_name, levels)
        ]
        message = (
            f"{prefix} being {format_truncated_list(unseen)}, but the training species have "
            f"{format_truncated_list(levels, 12)}."
        )
        if unseen == question.levels:
            add_error(f"{message}{format_suggestion(unseen[0], levels) if unseen else ''} Edit the key.")
        elif unseen:
            context.notes.append(message)


def _rename_columns(content: Any, spellings: Mapping[str, str | None]) -> Any:
    """Replace the value of every `column` field in a dumped key."""
    if isinstance(content, list):
        return [_rename_columns(item, spellings) for item in content]
    if not isinstance(content, dict):
        return content
    return {
        field: (spellings[value] or value)
        if field == "column" and isinstance(value, str)
        else _rename_columns(value, spellings)
        for field, value in content.items()
    }
