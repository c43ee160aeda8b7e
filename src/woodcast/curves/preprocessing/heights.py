"""Reading and validation of a table of heights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from woodcast.curves.preprocessing.dataset import EFFECT_COLUMNS, MAX_SPECIES, MIN_SPECIES
from woodcast.curves.preprocessing.grouping import list_effect_columns, resolve_effects
from woodcast.curves.preprocessing.units import (
    CM_PER_UNIT,
    YEARS_PER_UNIT,
    convert_units,
    validate_total_ages,
    validate_units,
)
from woodcast.exceptions import InputError
from woodcast.io.text import normalize_name
from woodcast.messages import format_truncated_list
from woodcast.validation.columns import PROVENANCE_COLUMNS, SPECIES_COLUMN, HeaderHint
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import format_name_hints, match_names
from woodcast.validation.tables import Column, TableSource, read_table

MAX_HEIGHTS = 200_000
UNNAMED_SPECIES = "Unnamed species"
_OPTIONAL_SPECIES_COLUMN = replace(SPECIES_COLUMN, required=False)
# Without these, a table whose species column has another header would be read as one species.
_SPECIES_HINTS = [
    HeaderHint(
        r".*(?:speci|tax[ao]|latin|scientific|binomi|espec|espèc|essence|genus|provenance|variet|cultivar|clone).*"
        r"|.*name|(?:sp|spp|spec|art|baumart|soort|tree)(?:code|cd|id)?|code|plant|shrub|group"
    ),
    HeaderHint(
        ".*", lambda _, texts: texts.nunique() > 1 and texts.str.match(r"[A-Z][a-z]{2,}[ _][a-z]{4,}\b").all()
    ),
]
REPEAT_LENGTH = 20  # this many consecutive rows, half of them distinct, do not recur by chance
_MEASUREMENT_COLUMNS = [Column("age", "number"), Column("height", "number", is_continuous=True)]


def read_heights(
    source: TableSource,
    label: str,
    context: ValidationContext,
    *,
    height_unit: str,
    age_unit: str,
    trust_units: bool,
    age_offset_years: float | None,
    effects: Sequence[str] | None,
    selected_species: Sequence[str],
) -> pd.DataFrame | None:
    """Return the `heights` of a `CurveDataset`, or None if the table cannot be read.

    If errors leave no usable row, return only the species column, so that the names can still be validated.
    `age_offset_years` is None if the table has no such setting, and `effects` is None to use those it has.
    """
    columns = [_OPTIONAL_SPECIES_COLUMN, *_MEASUREMENT_COLUMNS, *list_effect_columns(effects)]
    table = None
    with context.errors.collect():
        table = context.read_table(source, columns, label)
    if table is None:
        return None
    file = table["_file"].iloc[0]
    if "species" not in table:
        _reject_unmapped_species(source, columns, label, context)
        table = table.assign(species=UNNAMED_SPECIES)
        context.notes.append(f"{label} has no column 'species', so all its rows count as one species.")
    if len(table) > MAX_HEIGHTS or table["species"].nunique() > MAX_SPECIES:
        context.errors.add(
            f"{file} has {len(table):,} heights of {table['species'].nunique():,} species; the limits are "
            f"{MAX_HEIGHTS:,} and {MAX_SPECIES:,}. Check the species column, or split the study."
        )
        return None
    for column in ("age", "height"):
        remedy = "Correct it or, if it is a code for a missing value, list it under `missing`."
        context.errors.add_rows(table, table[column] < 0, column, f"{column} cannot be negative", remedy)
    if selected_species:
        table = _select_species(table, selected_species, label, context)

    species_column = table[["species"]].dropna()
    for column in ("species", "age", "height"):
        table = context.exclusions.drop_rows(label, table, table[column].isna(), f"no {column}")
    table = context.exclusions.drop_rows(label, table, table["height"] == 0, "a height of 0 has no logarithm")
    if table.empty:
        if not context.errors:
            context.errors.add(f"{file} has no row with a species, an age and a height. Check its columns.")
        return species_column if len(species_column) else None
    _reject_repeated_rows(table, context)
    if not trust_units:
        validate_units(table, height_unit, age_unit, context.errors)
    table = table.assign(
        age=convert_units(table["age"], YEARS_PER_UNIT[age_unit]),
        height=convert_units(table["height"], CM_PER_UNIT[height_unit]),
    )
    if age_offset_years:
        table = table.assign(age=convert_units(table["age"] + age_offset_years, 1.0))
    elif not trust_units:
        offset_remedy = "" if age_offset_years is None else ", or set `age_offset_years` to those years"
        validate_total_ages(
            table, context.errors, f"Add the years taken to reach breast height{offset_remedy}."
        )
    return _sort_into_cells(resolve_effects(table, effects is not None, context))


def _reject_unmapped_species(
    source: TableSource, columns: Sequence[Column], label: str, context: ValidationContext
) -> None:
    for hint in _SPECIES_HINTS:
        read_table(source, [replace(columns[0], hint=hint), *columns[1:]], label=label, errors=context.errors)


def _reject_repeated_rows(table: pd.DataFrame, context: ValidationContext) -> None:
    """Add an error for a block of rows that was pasted twice. Single equal rows are ordinary."""
    if len(table) < 2 * REPEAT_LENGTH:
        return
    row_codes = table.groupby(list(table.columns.drop(PROVENANCE_COLUMNS)), dropna=False).ngroup().to_numpy()
    windows = pd.DataFrame(np.lib.stride_tricks.sliding_window_view(row_codes, REPEAT_LENGTH))
    distinct_counts = 1 + np.count_nonzero(np.diff(np.sort(windows.to_numpy())), axis=1)
    is_repeat_start = windows.duplicated().to_numpy() & (distinct_counts >= REPEAT_LENGTH / 2)
    is_repeated = np.convolve(is_repeat_start.astype(int), np.ones(REPEAT_LENGTH, dtype=int)) > 0
    cause = "these rows repeat an earlier block of rows, as if it had been pasted twice"
    context.errors.add_rows(table, is_repeated, "height", cause, "Delete one copy.")


def _select_species(
    table: pd.DataFrame, selected_species: Sequence[str], label: str, context: ValidationContext
) -> pd.DataFrame:
    file, known_names = table["_file"].iloc[0], table["species"].dropna()
    matches = match_names(pd.Series(selected_species), known_names)
    unmatched_names = [name for name, match in zip(selected_species, matches, strict=True) if pd.isna(match)]
    for name, hint in format_name_hints(unmatched_names, known_names).items():
        context.errors.add(f"`species` lists '{name}', which is not in {file}{hint}. Correct the name.")
    is_unlisted = ~table["species"].isin(matches)
    return context.exclusions.drop_rows(label, table, is_unlisted, "not listed in `species`")


def _sort_into_cells(table: pd.DataFrame) -> pd.DataFrame:
    cell_columns = ["species", "age", *(column for column in EFFECT_COLUMNS if column in table)]
    table = table.sort_values([*cell_columns, "height"], key=_compute_sort_key, ignore_index=True)
    return table[[*cell_columns, "height"]].assign(
        cell=table.groupby(["species", "age"], sort=False).ngroup()
    )


def _compute_sort_key(column: pd.Series) -> pd.Series:
    """Sort text by its normalized form, with ties broken by its exact spelling."""
    if column.dtype == float:
        return column
    return column.map({name: f"{normalize_name(name)} {name}" for name in column.unique()})


def validate_study_design(heights: pd.DataFrame, hierarchy: str, context: ValidationContext) -> None:
    """Add an error for each parameter that the data cannot identify, and a note for each special case."""
    if heights["age"].nunique() < 2:
        context.errors.add(
            "All heights have the same age, and a curve needs at least two. Check column 'age'."
        )
    age_counts = heights.groupby("species", sort=False)["age"].nunique()
    if len(age_counts) < MIN_SPECIES:
        context.notes.append(
            f"With fewer than {MIN_SPECIES} species, none is held out and no trait effect is estimated."
        )
    if len(age_counts) > 1 and (age_counts == 1).any():
        context.notes.append(
            "Measured at one age only, so that the curve's shape comes from the other species: "
            f"{format_truncated_list(age_counts.index[age_counts == 1], 10)}."
        )
    if (heights["age"] == 0).any():
        context.notes.append(
            "Most forms are undefined at age 0, so it counts as half a year, or as half the youngest other "
            "age if that is less."
        )
    if hierarchy == "published" and (heights["height"] < 1).any():
        context.notes.append(
            "Under the published hierarchy most forms cannot fall below 1 cm, and some heights do. "
            "The regularized hierarchy fits them."
        )


def resolve_example_species(heights: pd.DataFrame, requested_name: str | None) -> str:
    """Return `requested_name` as `heights` spells it or, if it is None, the species with the most ages."""
    if requested_name is None:
        return heights.groupby("species", sort=False)["age"].nunique().idxmax()
    known_names = heights["species"].unique()
    match = match_names(pd.Series([requested_name]), known_names).iloc[0]
    if pd.isna(match):
        hint = format_name_hints([requested_name], known_names)[requested_name]
        raise InputError(
            f"`example_species` is '{requested_name}', which has no heights{hint}. Correct the name."
        )
    return match
