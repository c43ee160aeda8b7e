"""Reading and validation of a table of traits."""

from collections.abc import Mapping, Sequence

import pandas as pd

from woodcast.curves.preprocessing.dataset import MIN_SPECIES, get_species_index
from woodcast.curves.preprocessing.species_names import find_misspellings, match_species
from woodcast.io.text import normalize_name
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.validation.columns import SPECIES_COLUMN
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import format_name_hints, match_headers
from woodcast.validation.tables import PROVENANCE_COLUMNS, Column, TableSource

MAX_TERMS = 300


def read_traits(
    source: TableSource, label: str, context: ValidationContext, trait_columns: Sequence[Column] | None = None
) -> pd.DataFrame | None:
    """Return the distinct rows, with their provenance columns, or None if the table cannot be read.

    If `trait_columns` is None, every column is a trait, and its type is inferred.
    """
    columns = [SPECIES_COLUMN, *(trait_columns or [])]
    table = None
    with context.errors.collect():
        table = context.read_table(source, columns, label, "infer" if trait_columns is None else "drop")
    if table is None:
        return None
    table = context.exclusions.drop_rows(label, table, table["species"].isna(), "no species")
    trait_names = _list_trait_names(table)
    is_duplicate = table.duplicated(["species", *trait_names])
    table = context.exclusions.drop_rows(label, table, is_duplicate, "repeats another row")
    return table.astype({trait: float for trait in trait_names if table[trait].dtype == "boolean"})


def reject_conflicting_rows(table: pd.DataFrame, context: ValidationContext) -> None:
    """Add an error if a species has several rows in a result of `read_traits`."""
    has_conflict = table["species"].duplicated(keep=False)
    differs = table[has_conflict].groupby("species")[_list_trait_names(table)].nunique(dropna=False).max() > 1
    cause = f"the species has rows that differ in {format_truncated_list(differs.index[differs])}"
    remedy = "Give each species one row, such as its means, or list non-trait columns under `ignore`."
    context.errors.add_rows(table, has_conflict, "species", cause, remedy)


def _list_trait_names(table: pd.DataFrame) -> list[str]:
    return [column for column in table.columns if column not in ("species", *PROVENANCE_COLUMNS)]


def align_traits(
    traits: pd.DataFrame, heights: pd.DataFrame, label: str, context: ValidationContext
) -> pd.DataFrame:
    """Return the trait columns, indexed by the species of `heights`."""
    species = get_species_index(heights)
    matches = match_species(traits["species"], species)
    is_renamed = matches.notna() & (
        matches.map(normalize_name, "ignore") != traits["species"].map(normalize_name)
    )
    if is_renamed.any():
        pairs = [
            f"{name} ({match})"
            for name, match in zip(traits["species"][is_renamed], matches[is_renamed], strict=True)
        ]
        context.notes.append(
            f"Matched in {label} without authors or varieties: {format_truncated_list(pairs, 10)}."
        )
    unmatched_names, unused_names = species.difference(matches.dropna()), traits["species"][matches.isna()]
    hints = format_name_hints(unmatched_names, unused_names)
    misspelled_names = (
        list(hints) if len(hints) == len(species) else find_misspellings(unmatched_names, unused_names)
    )
    if misspelled_names:
        file = format_truncated_list(traits["_file"].unique()) or label
        context.errors.add(
            f"{file}, column 'species': no row for "
            f"{format_truncated_list([name + hints[name] for name in misspelled_names], 20)}. Spell the "
            "names alike in both tables; for a species whose traits are unknown, add a row with only its "
            "name."
        )
    elif hints:
        unmatched_text = format_truncated_list([name + hint for name, hint in hints.items()], 20)
        context.notes.append(f"{label} has no row for {unmatched_text}, whose traits count as missing.")
    traits = traits.assign(species=matches.fillna(traits["species"]))
    traits = context.exclusions.drop_rows(
        label, traits, matches.isna(), "no heights of this species are used"
    )
    reject_conflicting_rows(traits, context)
    return traits.drop_duplicates("species").set_index("species")[_list_trait_names(traits)].reindex(species)


def validate_specific_traits(
    specific: Mapping[str, Sequence[str]], traits: pd.DataFrame, context: ValidationContext
) -> None:
    """Add an error for each name in `specific` that is not a column of the result of `read_traits`."""
    known_names, file = _list_trait_names(traits), format_truncated_list(traits["_file"].unique())
    for parameter, names in specific.items():
        for name, match in match_headers(names, known_names).items():
            if match is None:
                context.errors.add(
                    f"`specific` gives {parameter} the trait '{name}', but {file} has "
                    f"{format_truncated_list(known_names, 25) or 'no traits'}."
                    f"{format_suggestion(name, known_names)} Correct the name."
                )


def select_usable_traits(
    traits: pd.DataFrame, specific: Mapping[str, Sequence[str]], context: ValidationContext
) -> pd.DataFrame:
    """Drop the columns whose effect cannot be estimated: constants, and text that is unique to each row."""
    if len(traits) < MIN_SPECIES:
        return traits[[]]
    requested_names = [name for names in specific.values() for name in names]
    specific_traits = set(match_headers(requested_names, traits.columns).values())
    usable_traits, term_count = [], 0
    for trait in traits.columns:
        values = traits[trait].dropna()
        is_numeric = values.dtype == float
        reason = None
        if values.nunique() < 2:
            reason = "does not vary among these species"
        elif not is_numeric and values.is_unique:
            reason = "is text that differs for every species"
        elif trait.casefold() in ("intercept", "sd"):
            context.errors.add(
                f"The trait '{trait}' has the name of a model parameter. Rename it in `columns`."
            )
        if reason and trait in specific_traits:
            context.errors.add(f"`specific` names '{trait}', which {reason}. Remove it from `specific`.")
        elif reason:
            context.notes.append(f"Column '{trait}' {reason}, so it is not used as a trait.")
        else:
            usable_traits.append(trait)
            term_count += 1 if is_numeric else values.nunique() - 1
            if len(values) < len(traits):
                species_text = format_truncated_list(traits.index[traits[trait].isna().to_numpy()], 10)
                context.notes.append(
                    f"'{trait}' is missing for {species_text}; fits use the training species' mean."
                )
    if term_count > MAX_TERMS:
        context.errors.add(
            f"The traits make {term_count} model terms; the limit is {MAX_TERMS}. List some columns under "
            "`ignore`."
        )
    if usable_traits:
        context.notes.append(f"Traits used: {format_truncated_list(usable_traits, 25)}.")
    return traits[usable_traits]
