"""Validation of native ranges, and their join to species."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from woodcast.invasion.preprocessing.dataset import REGIONS_COLUMN
from woodcast.invasion.preprocessing.leakage import MIN_REGION_COVERAGE, describe_marked_outcome
from woodcast.invasion.preprocessing.species_names import get_species_key, match_species
from woodcast.invasion.preprocessing.species_tables import (
    format_file_names,
    read_species_table,
    validate_count,
)
from woodcast.invasion.preprocessing.traits import match_levels
from woodcast.io.text import normalize_name
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.validation.context import ValidationContext
from woodcast.validation.errors import ErrorCollector
from woodcast.validation.names import format_name_hints, match_names
from woodcast.validation.tables import Column, TableSource

MAX_REGIONS = 5_000
UNMATCHED_REASON = "matches no species"
_INTRODUCED_LEVELS = [
    *("introduced", "alien", "exotic", "non-native", "nonnative", "naturalized", "naturalised", "invasive"),
    *("cultivated", "adventive", "casual", "neophyte", "archaeophyte"),
]
# Optional columns, as WCVP, GBIF and USDA PLANTS have them, and their values for a row that is not native.
_ORIGIN_COLUMNS = {
    "introduced": ["yes", "1", "y", "true"],
    "native": ["no", "0", "n", "false"],
    **dict.fromkeys(["status", "origin", "establishment_means", "establishment"], _INTRODUCED_LEVELS),
}


def read_ranges(source: TableSource | None, label: str, context: ValidationContext) -> pd.DataFrame:
    """Return the distinct (species, region) rows. The table is empty if `source` is None or unreadable."""
    if source is not None:
        with context.errors.collect():
            return _read_range_table(source, label, context)
    return pd.DataFrame(columns=["species", "region", "_file", "_row"], dtype="str")


def _read_range_table(source: TableSource, label: str, context: ValidationContext) -> pd.DataFrame:
    # "NA" is a valid region code: North America, or Namibia.
    columns = [Column("region", "name", keep_na=True)]
    columns += [Column(name, "text", required=False) for name in _ORIGIN_COLUMNS]
    ranges = read_species_table(source, label, columns, context)
    file_names, drop_rows = format_file_names(ranges), context.exclusions.drop_rows
    ranges = drop_rows(label, ranges, ranges["region"].isna(), "no region")
    if label.endswith("_ranges"):
        for name in ranges.columns.intersection(list(_ORIGIN_COLUMNS)):
            is_introduced = match_levels(ranges[name], _ORIGIN_COLUMNS[name])
            ranges = drop_rows(label, ranges, is_introduced, "marked as introduced, not native")
    else:
        for name in ranges.columns.intersection(list(_ORIGIN_COLUMNS)):
            is_native = match_levels(ranges[name], ["native"])
            ranges = drop_rows(label, ranges, is_native, "marked as native, not naturalized")
    ranges = drop_rows(label, ranges, ranges.duplicated(["species", "region"]), "repeats a row")
    context.errors.add_rows(
        ranges,
        _find_joined_regions(ranges),
        "region",
        "several regions in one cell",
        "Give each its own row or, if it is one region, join its words with hyphens.",
    )
    validate_count(ranges, ranges["region"].nunique(), MAX_REGIONS, "regions")
    if ranges.empty:
        context.errors.add(
            f"{file_names or label} has no row with a species and a region. Add them, or remove `{label}`."
        )
    elif na_count := (ranges["region"] == "NA").sum():
        context.notes.append(
            f"'NA' in {na_count} rows of {file_names} is read as a region. Empty the cells if it means "
            "unknown."
        )
    return ranges


def _find_joined_regions(ranges: pd.DataFrame) -> pd.Series:
    """Return a mask of the cells that list regions: with ";" or "|", or as parts that also stand alone."""
    regions = set(ranges["region"])
    # "North East" can be a region beside "North" and "East", but not where no species has a second row.
    separator = r"\s*[,/+]\s*" if ranges["species"].duplicated().any() else r"\s*[,/+]\s*|\s+"

    def is_joined(cell: str) -> bool:
        parts = re.split(separator, cell)
        is_code_list = all(re.fullmatch("[A-Z]{2,3}", part) for part in parts)
        return bool(re.search("[;|]", cell)) or (len(parts) > 1 and (is_code_list or regions >= set(parts)))

    return ranges["region"].isin(filter(is_joined, regions))


def validate_region_leakage(
    training: pd.DataFrame, ranges: pd.DataFrame, trusted_names: Sequence[str], errors: ErrorCollector
) -> None:
    """Add an error for a native region that marks the naturalizers, as the study's own region does."""
    is_naturalized, regions = training["naturalized"] == 1, training[REGIONS_COLUMN].explode()
    trusted_keys = set(map(normalize_name, trusted_names))
    for region, rows in regions.groupby(regions).groups.items():
        in_region = pd.Series(training.index.isin(rows), training.index)
        counts = describe_marked_outcome(in_region, is_naturalized, True, MIN_REGION_COVERAGE)
        if counts and normalize_name(region) not in trusted_keys:
            errors.add(
                f"{format_file_names(ranges)}, column 'region': '{region}' copies the outcome: it lists "
                f"{counts}. Remove the rows of regions where a species is introduced, or mark them in a "
                "column `introduced`. If the species are native there, add it to `trusted_predictors`."
            )


def join_regions(
    plants: pd.DataFrame, range_tables: Sequence[pd.DataFrame], known_regions: Sequence[str] = ()
) -> pd.Series:
    """Return each plant's sorted list of regions: those under its own name or, failing that, its species'.

    Spellings in `known_regions` take precedence.
    """
    regions_by_spelling: dict[str, set[str]] = defaultdict(set)
    regions_by_name: dict[str, set[str]] = {}
    regions_by_species: dict[str, set[str]] = {}
    for ranges in range_tables:
        regions = match_names(ranges["region"], known_regions).fillna(ranges["region"])
        for name, region in zip(ranges["species"].tolist(), regions.tolist(), strict=True):
            regions_by_spelling[name].add(region)
    for name, native_regions in regions_by_spelling.items():
        regions_by_name.setdefault(normalize_name(name), set()).update(native_regions)
        regions_by_species.setdefault(get_species_key(name), set()).update(native_regions)
    sort_keys = {region: normalize_name(region) for region in set().union(*regions_by_species.values())}
    region_lists = [
        sorted(
            regions_by_name.get(normalize_name(name)) or regions_by_species.get(get_species_key(name), set()),
            key=sort_keys.__getitem__,
        )
        for name in plants["species"]
    ]
    return pd.Series(region_lists, index=plants.index, dtype=object)


def list_species_without_range(plants: pd.DataFrame) -> pd.Series:
    return plants["species"][plants[REGIONS_COLUMN].map(len) == 0]


def exclude_unmatched_ranges(
    ranges: pd.DataFrame, plants: pd.DataFrame, label: str, context: ValidationContext
) -> None:
    """Exclude the rows whose species is not in `plants`, naming the nearest species without a range."""
    is_unmatched = ~match_species(ranges["species"], plants["species"])
    hints = format_name_hints(ranges["species"][is_unmatched], list_species_without_range(plants))
    reasons = UNMATCHED_REASON + ranges["species"].map(hints).astype("str")
    context.exclusions.drop_rows(label, ranges, is_unmatched, reasons)


def note_missing_ranges(plants: pd.DataFrame, ranges: pd.DataFrame, context: ValidationContext) -> None:
    """Add a note that lists the species without a range, each with the nearest unmatched name in `ranges`."""
    species_without_range = list_species_without_range(plants)
    if len(species_without_range):
        unmatched_names = ranges["species"][~match_species(ranges["species"], plants["species"])]
        hints = format_name_hints(species_without_range, unmatched_names, max_searches=20)
        names = sorted(hints, key=lambda name: not hints[name])
        context.notes.append(
            f"No native range for {len(species_without_range)} of {len(plants)} species: "
            f"{format_truncated_list((name + hints[name] for name in names), 8)}."
        )


def resolve_neighbors(
    neighbors: Mapping[str, str], regions: Sequence[str], errors: ErrorCollector
) -> dict[str, str]:
    """Return the `neighbors` setting with the spellings of `regions`."""
    spellings = {normalize_name(region): region for region in regions}
    resolved = {}
    for region, neighbor in neighbors.items():
        if normalize_name(neighbor) in spellings:
            resolved[spellings.get(normalize_name(region), region)] = spellings[normalize_name(neighbor)]
        else:
            errors.add(
                f"`neighbors` maps '{region}' to '{neighbor}', which is not a region in "
                f"`native_ranges`.{format_suggestion(neighbor, regions)}"
            )
    return resolved


def merge_exclusions(exclusions: Sequence[pd.DataFrame], new_species: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate the excluded rows, except the study's ranges and records of a plant in `new_species`."""
    excluded = pd.concat(exclusions, ignore_index=True)
    new_names = pd.Series([name for plants in new_species for name in plants["species"]], dtype="str")
    is_shared = excluded["table"].isin(["native_ranges", "naturalized_elsewhere"])
    unmatched_names = excluded["id"][is_shared & excluded["reason"].str.startswith(UNMATCHED_REASON)]
    used_rows = unmatched_names.index[match_species(unmatched_names, new_names)]
    return excluded.drop(index=used_rows).reset_index(drop=True)
