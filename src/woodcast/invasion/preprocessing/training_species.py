"""Validation of the `species` table and its native ranges."""

import pandas as pd

from woodcast.exceptions import InputError
from woodcast.invasion.config import ExternalMarker, InvasionStudy
from woodcast.invasion.preprocessing.dataset import (
    FOLD_COLUMN,
    GROUP_COLUMN,
    REGIONS_COLUMN,
    ROLE_COLUMN,
    ReferenceTables,
    SpeciesDataset,
    StudyDesign,
)
from woodcast.invasion.preprocessing.folds import assign_groups_and_folds
from woodcast.invasion.preprocessing.native_ranges import (
    exclude_unmatched_ranges,
    join_regions,
    note_missing_ranges,
    read_ranges,
    resolve_neighbors,
    validate_region_leakage,
)
from woodcast.invasion.preprocessing.predictors import select_predictors
from woodcast.invasion.preprocessing.records import get_record_counts, read_record_counts
from woodcast.invasion.preprocessing.species_tables import (
    format_file_names,
    parse_outcomes,
    read_species_table,
    select_validated_columns,
    sort_by_species,
    validate_count,
    validate_unique_species,
)
from woodcast.invasion.preprocessing.traits import (
    G_VALUE,
    RECORD_COUNT,
    convert_to_text,
    format_levels,
    is_boolean_text,
    match_levels,
    parse_boolean_column,
    resolve_column_names,
)
from woodcast.io.text import normalize_header, normalize_name
from woodcast.messages import format_truncated_list
from woodcast.validation.context import ValidationContext
from woodcast.validation.errors import ErrorCollector
from woodcast.validation.names import match_headers
from woodcast.validation.tables import PROVENANCE_COLUMNS, Column, TableSource

MIN_SPECIES, MIN_SPECIES_PER_OUTCOME = 20, 3
MAX_SPECIES, MAX_PREDICTORS = 20_000, 200


def build_dataset(
    species: TableSource,
    native_ranges: TableSource | None,
    records: TableSource | None,
    study: InvasionStudy,
    seed: int,
    context: ValidationContext,
) -> tuple[SpeciesDataset, ReferenceTables]:
    """Validate the tables, and assign each species a role, its regions and a fold."""
    errors, table = context.errors, None
    with errors.collect():
        table = _read_table(species, study, context)
    ranges = read_ranges(native_ranges, "native_ranges", context)
    if table is None:
        raise InputError("\n".join(errors.messages))
    validate_count(table, len(table), MAX_SPECIES, "species")

    # The computed predictors reserve those exact names. The new spellings still match the user's headers.
    spellings = {G_VALUE: "G value", RECORD_COUNT: RECORD_COUNT.replace("_", " ")}
    table = sort_by_species(table.rename(columns=spellings))
    traits = _parse_traits(table, study, errors)
    validate_unique_species(table, errors)
    parse_outcomes(table, "species", study, context)
    table[REGIONS_COLUMN] = join_regions(table, [ranges])
    training = table[table[ROLE_COLUMN] == "training"]

    has_enough_species = _validate_sample_size(training, format_file_names(table), errors)
    predictors, fold_group = traits, None
    if has_enough_species:
        predictors = select_predictors(training, traits, study.predictors, study.trusted_predictors, context)
        validate_region_leakage(training, ranges, study.trusted_predictors, errors)
        folds, fold_group = assign_groups_and_folds(training, traits, study.folds, seed, context)
        table[[GROUP_COLUMN, FOLD_COLUMN]] = folds.reindex(table.index)
    validate_count(table, len(predictors), MAX_PREDICTORS, "predictors")
    record_counts = read_record_counts(records, table, training, study, context)
    if len(record_counts):
        # A training species has been grown for long enough that no record means none. Another may be new.
        counts = get_record_counts(table["species"], record_counts)
        table[RECORD_COUNT] = counts.mask(counts.isna() & (table[ROLE_COLUMN] == "training"), 0)
        traits, predictors = [*traits, RECORD_COUNT], [*predictors, RECORD_COUNT]
    design = _build_design(table, traits, predictors, ranges, fold_group, study, context)
    errors.raise_if_any()
    references = ReferenceTables(ranges[["species", "region"]], record_counts)
    return SpeciesDataset(select_validated_columns(table, traits), design), references


def _read_table(source: TableSource, study: InvasionStudy, context: ValidationContext) -> pd.DataFrame:
    """With `predictors`, no other column can raise an error: if one would, they are all read as text."""
    columns = [Column("naturalized", "infer")]
    if study.predictors is None:
        return read_species_table(source, "species", columns, context, "infer")
    trial_context = ValidationContext()
    table = read_species_table(source, "species", columns, trial_context, "infer")
    if not trial_context.errors:
        return read_species_table(source, "species", columns, context, "infer")
    names = [*study.predictors, *([study.external_marker.column] if study.external_marker else [])]
    columns += [Column(name, "infer") for name in match_headers(names, table.columns).values() if name]
    return read_species_table(source, "species", columns, context, "text")


def _parse_traits(table: pd.DataFrame, study: InvasionStudy, errors: ErrorCollector) -> list[str]:
    """Convert boolean traits and add the role column, in place. Return the names of the traits."""
    traits = [name for name in table.columns if name not in ("species", "naturalized", *PROVENANCE_COLUMNS)]
    categorical_headers = set(map(normalize_header, study.species.categorical))
    for name in traits:
        if normalize_header(name) not in categorical_headers and is_boolean_text(table[name]):
            table[name] = parse_boolean_column(table, name, errors, "Or list the column under `categorical`.")
    table[ROLE_COLUMN] = "training"
    if marker := study.external_marker:
        for column in resolve_column_names([marker.column], traits, "external_marker.column", errors):
            table.loc[_match_external_marker(table[column], marker, errors), ROLE_COLUMN] = "external"
            traits.remove(column)
    return traits


def _match_external_marker(column: pd.Series, marker: ExternalMarker, errors: ErrorCollector) -> pd.Series:
    column = convert_to_text(column)
    is_external = pd.Series(match_levels(column, format_levels(marker.values)), index=column.index)
    if not is_external.any():
        errors.add(
            f"No species has {format_truncated_list(marker.values)} in the column '{column.name}', which "
            f"holds {format_truncated_list(column.dropna().unique())}. Set `external_marker.values`."
        )
    return is_external


def _validate_sample_size(training: pd.DataFrame, file_names: str, errors: ErrorCollector) -> bool:
    """Return whether there are enough training species of each outcome, and add an error if not."""
    naturalized_count = int(training["naturalized"].sum())
    minority_count = min(naturalized_count, len(training) - naturalized_count)
    if minority_count >= MIN_SPECIES_PER_OUTCOME and len(training) >= MIN_SPECIES:
        return True
    cause = (
        "a single class. A model needs species that naturalized and species that did not. If a blank means "
        "not naturalized, set `blank_outcome: false`."
        if len(training) and not minority_count
        else f"too few. Give at least {MIN_SPECIES}, and {MIN_SPECIES_PER_OUTCOME} of each outcome."
    )
    errors.add(
        f"{file_names} has {len(training)} training species, of which {naturalized_count} naturalized: "
        f"{cause}"
    )
    return False


def _build_design(
    table: pd.DataFrame,
    traits: list[str],
    predictors: list[str],
    ranges: pd.DataFrame,
    fold_group: str | None,
    study: InvasionStudy,
    context: ValidationContext,
) -> StudyDesign:
    """Add the G-value to the predictors if there are ranges, and resolve `neighbors` and `history`."""
    errors, training = context.errors, table[table[ROLE_COLUMN] == "training"]
    training_region_count = training[REGIONS_COLUMN].explode().nunique()
    regions = sorted({*ranges["region"]}, key=normalize_name)
    neighbors = resolve_neighbors(study.neighbors, regions, errors)
    if len(ranges):
        exclude_unmatched_ranges(ranges, table, "native_ranges", context)
        note_missing_ranges(training, ranges, context)
        if not training_region_count:
            errors.add(f"{format_file_names(ranges)} names none of the training species. {context.notes[-1]}")
        predictors = [*predictors, G_VALUE]
    if not predictors and not errors:
        errors.add(
            f"{format_file_names(table)} has no usable predictor. Add trait columns, or give `native_ranges`."
        )
    history_predictors = resolve_column_names(study.history, predictors, "history", errors)
    if RECORD_COUNT in predictors and RECORD_COUNT not in history_predictors:
        history_predictors.append(RECORD_COUNT)
    known_names = set(map(normalize_header, [*traits, *regions]))
    if not study.naturalized_elsewhere:
        unknown_names = [
            name for name in study.trusted_predictors if normalize_header(name) not in known_names
        ]
        resolve_column_names(unknown_names, [*traits, *regions], "trusted_predictors", errors)
    if history_predictors and set(history_predictors) == set(predictors):
        errors.add(
            "Every predictor is invasion history, which leaves none for a plant new to trade. Add traits or "
            "`native_ranges`, or remove `history`."
        )
    return StudyDesign(
        traits=traits,
        predictors=predictors,
        history_predictors=history_predictors,
        regions=sorted({*regions, *neighbors}, key=normalize_name),
        training_region_count=training_region_count,
        neighbors=neighbors,
        fold_group=fold_group,
    )
