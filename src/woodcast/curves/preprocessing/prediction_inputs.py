"""Reading and validation of the tables that a fitted study predicts: new species and external datasets."""

from dataclasses import dataclass

import pandas as pd

from woodcast.curves.preprocessing.dataset import MAX_SPECIES, CurveDataset, get_species_index
from woodcast.curves.preprocessing.heights import read_heights
from woodcast.curves.preprocessing.traits import align_traits, read_traits, reject_conflicting_rows
from woodcast.io.text import normalize_name
from woodcast.messages import format_truncated_list
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import match_headers, match_names
from woodcast.validation.tables import Column, TableSource

_NEW_SPECIES_LABEL = "new_species"


@dataclass(frozen=True)
class ExternalSource:
    """The unvalidated tables of an external dataset, and their units."""

    heights: TableSource
    traits: TableSource | None
    height_unit: str
    age_unit: str


def read_new_species(
    source: TableSource, training_traits: pd.DataFrame, context: ValidationContext
) -> pd.DataFrame:
    """Return the traits of the species to predict, with the columns and levels of `training_traits`."""
    table = read_traits(source, _NEW_SPECIES_LABEL, context, _infer_columns(training_traits, required=True))
    if table is not None and not 0 < len(table) <= MAX_SPECIES:
        context.errors.add(f"`new_species` has {len(table):,} species, and must have 1 to {MAX_SPECIES:,}.")
    if table is not None:
        reject_conflicting_rows(table, context)
    context.errors.raise_if_any()
    assert table is not None
    traits = table.set_index("species").sort_index(key=lambda names: names.map(normalize_name))
    return _conform_traits(traits, training_traits, _NEW_SPECIES_LABEL, context)


def read_external_dataset(
    source: ExternalSource,
    name: str,
    training_traits: pd.DataFrame,
    context: ValidationContext,
    *,
    trust_units: bool,
) -> CurveDataset | None:
    """Return the dataset, or None if one of its tables cannot be read."""
    heights = read_heights(
        source.heights,
        f"{name} heights",
        context,
        height_unit=source.height_unit,
        age_unit=source.age_unit,
        trust_units=trust_units,
        age_offset_years=None,
        effects=[],
        selected_species=[],
    )
    traits, label = None, f"{name} traits"
    if source.traits is not None:
        traits = read_traits(source.traits, label, context, _infer_columns(training_traits, required=False))
        if traits is None:
            return None
    if heights is None or "age" not in heights:
        return None
    if traits is None:
        return CurveDataset(heights, pd.DataFrame(index=get_species_index(heights)))
    return CurveDataset(heights, align_traits(traits, heights, label, context))


def conform_dataset(
    dataset: CurveDataset, name: str, training_traits: pd.DataFrame, context: ValidationContext
) -> CurveDataset:
    """Return `dataset` with the columns of `training_traits`, and without random-effect columns."""
    if shared_species := list(match_names(dataset.traits.index.to_series(), training_traits.index).dropna()):
        context.notes.append(
            f"Also in {name}, and predicted there from traits alone: "
            f"{format_truncated_list(shared_species, 10)}."
        )
    heights = dataset.heights[["species", "age", "height", "cell"]]
    return CurveDataset(heights, _conform_traits(dataset.traits, training_traits, name, context))


def _infer_columns(training_traits: pd.DataFrame, required: bool) -> list[Column]:
    """Return columns with the types of `training_traits`. A 0/1 trait also accepts yes and no."""
    columns = []
    for trait, values in training_traits.items():
        is_numeric = values.dtype == float
        is_binary = is_numeric and values.dropna().isin([0, 1]).all()
        columns.append(
            Column(str(trait), "infer" if is_binary else "number" if is_numeric else "name", required)
        )
    return columns


def _conform_traits(
    traits: pd.DataFrame, training_traits: pd.DataFrame, name: str, context: ValidationContext
) -> pd.DataFrame:
    matches = match_headers(training_traits.columns, traits.columns)
    absent_traits = [trait for trait, match in matches.items() if match is None]
    absent_text = format_truncated_list(absent_traits, 25)
    if absent_traits and len(absent_traits) == len(matches):
        context.errors.add(f"{name} has none of the traits {absent_text}. Add them, or map `columns`.")
    elif absent_traits:
        context.notes.append(f"{name} lacks {absent_text}, which its predictions treat as unknown.")
    columns = {}
    for trait, match in matches.items():
        training_values = training_traits[trait]
        values = traits[match] if match else pd.Series(index=traits.index, dtype=training_values.dtype)
        if values.isna().all():
            values = values.astype(training_values.dtype)
        elif (values.dtype == float) != (training_values.dtype == float):
            context.errors.add(
                f"'{trait}' is numeric in only one of {name} and `traits`. Use the same type in both."
            )
        elif values.dtype != float:
            values = match_names(values, training_values.dropna()).fillna(values)
        columns[trait] = values
    return pd.DataFrame(columns, index=traits.index)
