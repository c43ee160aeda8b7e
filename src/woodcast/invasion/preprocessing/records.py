"""Records of naturalization in other regions, as a count per species."""

import numpy as np
import pandas as pd

from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.preprocessing.native_ranges import UNMATCHED_REASON, read_ranges
from woodcast.invasion.preprocessing.species_names import (
    find_name_key,
    get_species_keys,
    match_species,
)
from woodcast.invasion.preprocessing.species_tables import format_file_names
from woodcast.io.text import normalize_name
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import format_name_hints
from woodcast.validation.tables import TableSource

RECORDS_LABEL = "naturalized_elsewhere"
# A region that shares this fraction of the naturalizers of either list is the study's own, or holds it.
_MIN_OWN_REGION_OVERLAP = 0.95
_MIN_COMPARED_NATURALIZERS = 10


def read_record_counts(
    source: TableSource | None,
    plants: pd.DataFrame,
    training: pd.DataFrame,
    study: InvasionStudy,
    context: ValidationContext,
) -> pd.DataFrame:
    """Return each recorded species' `key` and its `count` of regions, without the study's own region."""
    records = read_ranges(source, RECORDS_LABEL, context)
    if len(records):
        file_names, regions = format_file_names(records), records["region"].unique()
        for region in study.region:
            if normalize_name(region) not in map(normalize_name, regions) and (
                suggestion := format_suggestion(region, regions)
            ):
                context.notes.append(f"No row of {file_names} has the `region` '{region}'.{suggestion}")
        is_own = records["region"].map(normalize_name).isin(map(normalize_name, study.region))
        records = context.exclusions.drop_rows(RECORDS_LABEL, records, is_own, "the study's own region")
        is_unmatched = ~match_species(records["species"], plants["species"])
        context.exclusions.drop_rows(RECORDS_LABEL, records, is_unmatched, UNMATCHED_REASON)
        _validate_regions(records, training, study, context)
        _note_unrecorded_species(training, records, records["species"][is_unmatched], context)
    counts = records["region"].groupby(get_species_keys(records["species"]).rename("key")).nunique()
    return counts.rename("count").reset_index()


def get_record_counts(names: pd.Series, record_counts: pd.DataFrame) -> pd.Series:
    """Return each name's count, or NaN if its species has no record."""
    counts = dict(zip(record_counts["key"], record_counts["count"], strict=True))
    return names.map(lambda name: counts.get(find_name_key(name, counts), np.nan)).astype(float)


def _validate_regions(
    records: pd.DataFrame, training: pd.DataFrame, study: InvasionStudy, context: ValidationContext
) -> None:
    training_keys = get_species_keys(training["species"])
    all_keys, naturalizers = set(training_keys), set(training_keys[training["naturalized"] == 1])
    trusted_names = set(map(normalize_name, study.trusted_predictors))
    for region, keys in get_species_keys(records["species"]).groupby(records["region"]):
        recorded = set(keys) & all_keys
        overlap = len(recorded & naturalizers)
        min_overlap = max(_MIN_COMPARED_NATURALIZERS, _MIN_OWN_REGION_OVERLAP * len(recorded | naturalizers))
        if overlap >= min_overlap and normalize_name(region) not in trusted_names:
            context.errors.add(
                f"{format_file_names(records)}, column 'region': '{region}' copies the outcome: it lists "
                f"{overlap} of the {len(naturalizers)} naturalizers and {len(recorded) - overlap} other "
                "training species. If it is or overlaps the study's region, add it to `region`; if not, to "
                "`trusted_predictors`."
            )


def _note_unrecorded_species(
    training: pd.DataFrame, records: pd.DataFrame, unmatched_names: pd.Series, context: ValidationContext
) -> None:
    names = training["species"][~match_species(training["species"], records["species"])]
    if len(names) == len(training):
        context.errors.add(
            f"`{RECORDS_LABEL}` names none of the training species outside `region`. Use the names of the "
            "`species` table, or remove the setting."
        )
    elif len(names):
        hints = format_name_hints(names, unmatched_names, max_searches=20)
        listed_names = (name + hints[name] for name in sorted(hints, key=lambda name: not hints[name]))
        context.notes.append(
            f"{len(names)} of {len(training)} training species have no record in `{RECORDS_LABEL}`, and "
            f"count as naturalized in no other region: {format_truncated_list(listed_names, 8)}."
        )
