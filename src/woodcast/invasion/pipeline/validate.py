"""Stage 1: from users' tables and key files to validated data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from woodcast.invasion.config import InvasionStudy, KeyFiles
from woodcast.invasion.models.keys.study_keys import StudyKeys
from woodcast.invasion.models.keys.validation import build_study_keys
from woodcast.invasion.preprocessing.dataset import ReferenceTables, SpeciesDataset
from woodcast.invasion.preprocessing.native_ranges import merge_exclusions
from woodcast.invasion.preprocessing.new_species import build_new_species
from woodcast.invasion.preprocessing.training_species import build_dataset
from woodcast.io.writers import write_table
from woodcast.validation.context import ValidationContext
from woodcast.validation.exclusions import ExclusionCollector
from woodcast.validation.summary import ValidationSummary
from woodcast.validation.tables import TableSource


@dataclass(frozen=True)
class ValidatedTable:
    """A validated species table, with its excluded rows and its summary."""

    plants: pd.DataFrame
    excluded: pd.DataFrame
    summary: ValidationSummary

    def save(self, plants_path: str | Path, excluded_path: str | Path, summary_path: str | Path) -> None:
        write_table(self.plants, plants_path)
        write_table(self.excluded, excluded_path)
        self.summary.save(summary_path)


@dataclass(frozen=True)
class ValidatedSpecies(ValidatedTable):
    """The `species` table."""

    dataset: SpeciesDataset
    references: ReferenceTables


def validate_species(
    species: TableSource,
    native_ranges: TableSource | None,
    records: TableSource | None,
    study: InvasionStudy,
    seed: int,
) -> ValidatedSpecies:
    """`records` is the table `naturalized_elsewhere`."""
    context = ValidationContext()
    dataset, references = build_dataset(species, native_ranges, records, study, seed, context)
    return ValidatedSpecies(
        dataset.plants, context.exclusions.to_frame(), context.summarize(), dataset, references
    )


def recount_rows(
    summary: ValidationSummary, excluded: pd.DataFrame, new_species: Sequence[pd.DataFrame]
) -> ValidationSummary:
    """Count the ranges and records that external species or candidates use as used."""
    rows = merge_exclusions([excluded], new_species).rename(columns={"file": "_file", "row": "_row"})
    exclusions = ExclusionCollector()
    for (table, role), group in rows.groupby(["table", "role"]):
        exclusions.drop_rows(table, group, True, group["reason"], key="id", role=role)
    usages = [exclusions.count_rows(usage.table, usage.rows_in) for usage in summary.tables]
    return summary.model_copy(update={"tables": usages})


def validate_new_species(
    table_name: str,
    species: TableSource,
    native_ranges: TableSource | None,
    dataset: SpeciesDataset,
    references: ReferenceTables,
    study: InvasionStudy,
) -> ValidatedTable:
    """`table_name` is "external" or "candidates"."""
    context = ValidationContext()
    plants = build_new_species(species, native_ranges, table_name, dataset, references, study, context)
    return ValidatedTable(plants, context.exclusions.to_frame(), context.summarize())


def validate_keys(files: KeyFiles, dataset: SpeciesDataset) -> tuple[StudyKeys, ValidationSummary]:
    context = ValidationContext()
    return build_study_keys(files, dataset, context), context.summarize()
