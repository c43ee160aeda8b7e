"""The validation steps that the training table, external species and candidates share."""

from collections.abc import Sequence

import pandas as pd

from woodcast.exceptions import InputError
from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.preprocessing.dataset import FOLD_COLUMN, GROUP_COLUMN, REGIONS_COLUMN, ROLE_COLUMN
from woodcast.invasion.preprocessing.traits import (
    convert_to_text,
    get_trait_kind,
    is_unknown_code,
    match_levels,
    parse_boolean_column,
    to_float_array,
)
from woodcast.io.text import normalize_name
from woodcast.messages import format_truncated_list
from woodcast.validation.columns import SPECIES_COLUMN
from woodcast.validation.context import ValidationContext
from woodcast.validation.errors import ErrorCollector
from woodcast.validation.tables import Column, OtherColumns, TableSource


def format_file_names(table: pd.DataFrame) -> str:
    return format_truncated_list(table["_file"].unique())


def read_species_table(
    source: TableSource,
    label: str,
    columns: Sequence[Column],
    context: ValidationContext,
    others: OtherColumns = "drop",
) -> pd.DataFrame:
    """Read a table, and exclude the rows without a species name."""
    table = context.read_table(source, [SPECIES_COLUMN, *columns], label, others)
    if table["species"].isna().all():
        raise InputError(f"{format_file_names(table)}, column 'species' is empty. Name each species.")
    return context.exclusions.drop_rows(label, table, table["species"].isna(), "no species name")


def validate_count(table: pd.DataFrame, count: int, max_count: int, item_name: str) -> None:
    if count > max_count:
        raise InputError(
            f"{format_file_names(table)} has {count:,} {item_name}; the limit is {max_count:,}. "
            "Use fewer, or split the study."
        )


def sort_by_species(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(
        "species", key=lambda names: names.map(normalize_name), kind="stable", ignore_index=True
    )


def validate_unique_species(table: pd.DataFrame, errors: ErrorCollector) -> None:
    is_duplicate = table.duplicated(["species", ROLE_COLUMN], keep=False)
    errors.add_rows(table, is_duplicate, "species", "duplicate species", "Keep one row for each species.")


def _parse_outcome_codes(
    table: pd.DataFrame, label: str, codes: Sequence[str], errors: ErrorCollector
) -> pd.Series:
    """An external table need not use every code."""
    outcomes = convert_to_text(table["naturalized"])
    for code in codes if label == "species" else ():
        if not match_levels(outcomes, [code]).any():
            errors.add(
                f"{format_file_names(table)}, column 'naturalized': no row has '{code}', which the setting "
                "`naturalized` lists; the values are "
                f"{format_truncated_list(outcomes.dropna().unique(), 12)}. Correct the setting."
            )
    is_naturalized = pd.Series(match_levels(outcomes, codes), table.index, "boolean")
    return is_naturalized.mask(outcomes.isna() | (is_unknown_code(outcomes) & ~is_naturalized))


def parse_outcomes(table: pd.DataFrame, label: str, study: InvasionStudy, context: ValidationContext) -> None:
    """Convert `naturalized` in place, and give species without an outcome the role "uncertain"."""
    if study.naturalized and (label == "species" or get_trait_kind(table["naturalized"]) != "boolean"):
        outcomes = _parse_outcome_codes(table, label, study.naturalized, context.errors)
    else:
        remedy = "For graded outcomes, list the codes that mean naturalized in the setting `naturalized`."
        outcomes = parse_boolean_column(table, "naturalized", context.errors, remedy)
    if study.blank_outcome is not None:
        outcomes = outcomes.mask(table["naturalized"].isna(), study.blank_outcome)
    table["naturalized"] = to_float_array(outcomes)
    is_uncertain = table["naturalized"].isna()
    table.loc[is_uncertain, ROLE_COLUMN] = "uncertain"
    context.exclusions.drop_rows(label, table, is_uncertain, "uncertain status", role="screened only")
    if is_uncertain.any():
        names = format_truncated_list(table["species"][is_uncertain])
        context.notes.append(
            f"Species of uncertain status are screened, and neither train nor test: {names}."
        )


def select_validated_columns(table: pd.DataFrame, traits: Sequence[str]) -> pd.DataFrame:
    """Return the columns of a validated species table, without the reader's provenance."""
    columns = ["species", "naturalized", ROLE_COLUMN, GROUP_COLUMN, FOLD_COLUMN, REGIONS_COLUMN, *traits]
    plants = table[columns].copy()
    plants.attrs = {}
    return plants
