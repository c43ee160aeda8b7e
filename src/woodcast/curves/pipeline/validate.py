"""Validation of the user's tables. Each function raises one InputError that lists all errors."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from woodcast.curves.config import CurvesStudy
from woodcast.curves.preprocessing.dataset import CurveDataset, get_species_index
from woodcast.curves.preprocessing.heights import read_heights, validate_study_design
from woodcast.curves.preprocessing.prediction_inputs import (
    ExternalSource,
    conform_dataset,
    read_external_dataset,
    read_new_species,
)
from woodcast.curves.preprocessing.traits import (
    align_traits,
    read_traits,
    select_usable_traits,
    validate_specific_traits,
)
from woodcast.io.writers import write_table
from woodcast.validation.context import ValidationContext
from woodcast.validation.summary import ValidationSummary
from woodcast.validation.tables import TableSource


@dataclass(frozen=True)
class ValidationReport:
    """The notes and row counts of a successful validation, and its excluded rows."""

    summary: ValidationSummary
    excluded: pd.DataFrame

    def save(self, summary_path: str | Path, excluded_path: str | Path) -> None:
        self.summary.save(summary_path)
        write_table(self.excluded, excluded_path)


def _finish_validation(context: ValidationContext) -> ValidationReport:
    context.errors.raise_if_any()
    return ValidationReport(context.summarize(), context.exclusions.to_frame())


def validate_training_data(
    heights_source: TableSource, traits_source: TableSource | None, study: CurvesStudy
) -> tuple[CurveDataset, ValidationReport]:
    context = ValidationContext()
    specific = dict(study.specific or {})
    heights = read_heights(
        heights_source,
        "heights",
        context,
        height_unit=study.height_unit,
        age_unit=study.age_unit,
        trust_units=study.trust_units,
        age_offset_years=study.age_offset_years,
        # The paper's model has no random effects.
        effects=[] if study.effects is None and study.hierarchy == "published" else study.effects,
        selected_species=study.species,
    )
    traits = None if traits_source is None else read_traits(traits_source, "traits", context)
    if traits is not None:
        validate_specific_traits(specific, traits, context)
    if heights is not None and traits is not None:
        traits = align_traits(traits, heights, "traits", context)
    if heights is not None and "age" in heights:
        validate_study_design(heights, study.hierarchy, context)
    context.errors.raise_if_any()
    assert heights is not None
    if traits is None:
        traits = pd.DataFrame(index=get_species_index(heights))
    return CurveDataset(heights, select_usable_traits(traits, specific, context)), _finish_validation(context)


def validate_new_species(
    source: TableSource, training_traits: pd.DataFrame
) -> tuple[pd.DataFrame, ValidationReport]:
    context = ValidationContext()
    return read_new_species(source, training_traits, context), _finish_validation(context)


def validate_external_data(
    sources: Mapping[str, ExternalSource | CurveDataset], training_traits: pd.DataFrame, study: CurvesStudy
) -> tuple[dict[str, CurveDataset], ValidationReport]:
    """`sources` maps each name to the user's tables, or to the validated dataset of another study."""
    context, datasets = ValidationContext(), {}
    for name, source in sources.items():
        dataset = (
            read_external_dataset(source, name, training_traits, context, trust_units=study.trust_units)
            if isinstance(source, ExternalSource)
            else source
        )
        if dataset is not None:
            datasets[name] = conform_dataset(dataset, name, training_traits, context)
    return datasets, _finish_validation(context)
