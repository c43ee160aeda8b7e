"""Validation of external species and candidates against the training species."""

import re

import numpy as np
import pandas as pd

from woodcast.exceptions import InputError
from woodcast.invasion.config import NEW_SPECIES_TABLES, InvasionStudy
from woodcast.invasion.preprocessing.dataset import (
    FOLD_COLUMN,
    GROUP_COLUMN,
    REGIONS_COLUMN,
    ROLE_COLUMN,
    ReferenceTables,
    SpeciesDataset,
    StudyDesign,
)
from woodcast.invasion.preprocessing.native_ranges import (
    exclude_unmatched_ranges,
    join_regions,
    note_missing_ranges,
    read_ranges,
)
from woodcast.invasion.preprocessing.plausibility import MISSING_CODES, fit_domains, list_other_unit_columns
from woodcast.invasion.preprocessing.records import get_record_counts
from woodcast.invasion.preprocessing.species_tables import (
    format_file_names,
    parse_outcomes,
    read_species_table,
    select_validated_columns,
    sort_by_species,
    validate_count,
    validate_unique_species,
)
from woodcast.invasion.preprocessing.traits import G_VALUE, RECORD_COUNT, get_trait_kind, parse_boolean_column
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import match_headers, match_names
from woodcast.validation.tables import Column, ColumnKind, TableSource, parse_table_settings

MAX_NEW_SPECIES = 50_000
INLINE_REGIONS = "native_regions"
_COLUMN_KINDS: dict[str, ColumnKind] = {"number": "number", "boolean": "infer", "category": "name"}


def build_new_species(
    source: TableSource,
    range_source: TableSource | None,
    label: str,
    dataset: SpeciesDataset,
    references: ReferenceTables,
    study: InvasionStudy,
    context: ValidationContext,
) -> pd.DataFrame:
    """Validate the table named `label`, "external" or "candidates", and return it with the training columns.

    A species takes its regions from `range_source` and `native_regions` or, failing both, `references`.
    Without a record of naturalizing elsewhere, its count is that of its own row, or unknown.
    """
    study_ranges = references.native_ranges
    design, training, range_label = dataset.design, dataset.training, NEW_SPECIES_TABLES[label]
    columns = [Column(name, _COLUMN_KINDS[get_trait_kind(training[name])], False) for name in design.traits]
    reads_inline_regions = (
        design.has_ranges and not match_headers([INLINE_REGIONS], design.traits)[INLINE_REGIONS]
    )
    if reads_inline_regions:
        columns.append(Column(INLINE_REGIONS, "text", required=False, keep_na=True))
    if label == "external":
        columns.append(Column("naturalized", "infer"))
    ranges = read_ranges(range_source, range_label, context)
    with context.errors.collect():
        table = _read_table(source, label, columns, dataset, study, context)
    context.errors.raise_if_any()

    inline_ranges = [_split_inline_regions(table)] if reads_inline_regions and INLINE_REGIONS in table else []
    regions = join_regions(table, [ranges, *inline_ranges], design.regions)
    table[REGIONS_COLUMN] = regions.where(regions.map(len) > 0, join_regions(table, [study_ranges]))
    exclude_unmatched_ranges(ranges, table, range_label, context)
    if design.has_ranges:
        note_missing_ranges(table, pd.concat([ranges, study_ranges]), context)
    if RECORD_COUNT in design.predictors:
        counts = get_record_counts(table["species"], references.record_counts)
        table[RECORD_COUNT] = counts.fillna(table.get(RECORD_COUNT, np.nan))
    _report_missing_predictors(table, label, columns, design, context)
    _align_traits(table, training[design.traits])
    for name in list_other_unit_columns(table, fit_domains(training, design.predictors)):
        context.notes.append(
            f"Caution: in {format_file_names(table)}, too many values of '{name}' (median "
            f"{table[name].median():g}) lie outside the training species' {training[name].min():g} to "
            f"{training[name].max():g}. Check that the unit is the same."
            + (" Candidates with a value there get no decision." if label == "candidates" else "")
        )
    return select_validated_columns(
        table.assign(**{GROUP_COLUMN: np.nan, FOLD_COLUMN: np.nan}), design.traits
    )


def _allow_missing_codes(source: TableSource, label: str) -> TableSource:
    """A code such as -999 withholds one candidate's decision, as on the page, and is no error."""
    settings = parse_table_settings(source, label)
    update = {"trusted_values": [*settings.trusted_values, *MISSING_CODES]}
    if not isinstance(source, pd.DataFrame):
        return parse_table_settings(settings.model_dump(exclude_unset=True) | update, label)
    frame = source.copy()
    frame.attrs |= update
    return frame


def _read_table(
    source: TableSource,
    label: str,
    columns: list[Column],
    dataset: SpeciesDataset,
    study: InvasionStudy,
    context: ValidationContext,
) -> pd.DataFrame:
    if label == "candidates":
        source = _allow_missing_codes(source, label)
    table = sort_by_species(read_species_table(source, label, columns, context, others="text"))
    validate_count(table, len(table), MAX_NEW_SPECIES, "species")
    table[ROLE_COLUMN] = "external" if label == "external" else "candidate"
    validate_unique_species(table, context.errors)
    for name in dataset.design.traits:
        if name in table and get_trait_kind(dataset.plants[name]) == "boolean":
            table[name] = parse_boolean_column(table, name, context.errors)
    if label == "external":
        parse_outcomes(table, label, study, context)
        is_marked = match_names(table["species"], dataset.select_role("external")["species"]).notna()
        context.errors.add_rows(
            table, is_marked, "species", "also marked as external in `species`", "Keep one."
        )
    else:
        table["naturalized"] = np.nan
    return table


def _split_inline_regions(table: pd.DataFrame) -> pd.DataFrame:
    region_lists = table[INLINE_REGIONS].fillna("").map(lambda cell: re.split(r"\s*[;|]\s*", cell))
    return table[["species"]].assign(region=region_lists).explode("region").query("region != ''")


def _report_missing_predictors(
    table: pd.DataFrame, label: str, columns: list[Column], design: StudyDesign, context: ValidationContext
) -> None:
    file_names, expected_names = format_file_names(table), {column.name for column in columns}
    unused_names = [name for name in table.columns if name not in expected_names and name[0] != "_"]
    trait_predictors = [name for name in design.predictors if name not in (G_VALUE, RECORD_COUNT)]
    missing_names = [name for name in trait_predictors if name not in table]
    context.notes += [
        f"{file_names} has no column '{name}', so it counts as "
        f"unknown.{format_suggestion(name, unused_names)}"
        for name in missing_names
    ]
    if label == "external" and missing_names and missing_names == trait_predictors:
        raise InputError(
            f"{file_names} has none of the predictors: {format_truncated_list(missing_names, 25)}. "
            "Add them, or map `columns`."
        )


def _align_traits(table: pd.DataFrame, training_traits: pd.DataFrame) -> None:
    """Give `table` every training trait and the training spelling of each level, in place."""
    for name, training_trait in training_traits.items():
        kind = get_trait_kind(training_trait)
        if name not in table:
            table[name] = pd.Series(None, index=table.index, dtype=training_trait.dtype)
        elif kind == "category":
            table[name] = match_names(table[name], training_trait.dropna().unique()).fillna(table[name])
