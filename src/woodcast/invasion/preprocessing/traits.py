"""Trait columns. The dtype gives the kind: float is a number, `boolean` is yes or no, text is a category."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from woodcast.io.text import normalize_name
from woodcast.io.values import parse_boolean
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.reporting.labels import format_column_label
from woodcast.validation.errors import ErrorCollector
from woodcast.validation.names import match_headers

type TraitKind = Literal["number", "boolean", "category", "g_value"]

G_VALUE = "g_value"
RECORD_COUNT = "regions_naturalized_elsewhere"
_UNKNOWN_CODES = {"unknown", "uncertain", "unk", "u", "nd", "nodata", "notknown"}


def get_trait_kind(trait: pd.Series) -> TraitKind:
    if trait.name == G_VALUE:
        return "g_value"
    if pd.api.types.is_bool_dtype(trait):
        return "boolean"
    return "number" if pd.api.types.is_numeric_dtype(trait) else "category"


def format_trait_label(name: str) -> str:
    labels = {G_VALUE: "native-range risk", RECORD_COUNT: "number of other regions where it has naturalized"}
    return labels.get(name, format_column_label(name))


def to_float_array(trait: pd.Series) -> np.ndarray:
    """Convert a numeric or boolean column, with NaN for missing values."""
    return trait.to_numpy(dtype=float, na_value=np.nan)


def convert_to_text(trait: pd.Series) -> pd.Series:
    """Return a numeric column as its codes, such as "2" for 2.0. Other columns are unchanged."""
    if get_trait_kind(trait) != "number":
        return trait
    return trait.map("{:.12g}".format, na_action="ignore").astype("str")


def format_levels(values: Iterable[object]) -> list[str]:
    """Convert YAML values to text. YAML parses an unquoted yes or no as a boolean."""
    return [("yes" if value else "no") if isinstance(value, bool) else str(value) for value in values]


def match_levels(trait: pd.Series, levels: Iterable[str]) -> np.ndarray:
    """Return a mask of the rows that equal one of `levels`, in any spelling."""
    normalize = parse_boolean if get_trait_kind(trait) == "boolean" else normalize_name
    normalized_levels = set(map(normalize, levels))
    matches = [value for value in trait.dropna().unique() if normalize(value) in normalized_levels]
    return trait.isin(matches).to_numpy(bool)


def resolve_column_names(
    requested_names: Sequence[str], columns: Sequence[str], setting: str, errors: ErrorCollector
) -> list[str]:
    """Return the columns that a setting names, in the table's order and spelling."""
    matches = match_headers(requested_names, columns)
    for name in (name for name, match in matches.items() if match is None):
        errors.add(
            f"`{setting}` names '{name}', which is not among the columns it can use: "
            f"{format_truncated_list(columns, 25)}.{format_suggestion(name, columns)}"
        )
    return [column for column in columns if column in matches.values()]


def is_unknown_code(trait: pd.Series) -> pd.Series:
    return trait.astype(object).map(normalize_name).isin(_UNKNOWN_CODES)


def _parse_booleans(trait: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return the column as nullable booleans, and a mask of the cells that cannot be parsed."""
    cells = trait.astype(object)
    booleans = cells.map(parse_boolean, na_action="ignore").astype("boolean")
    return booleans, trait.notna() & booleans.isna() & ~is_unknown_code(trait)


def is_boolean_text(trait: pd.Series) -> bool:
    """Whether a text column holds yes and no, apart from codes for unknown and at most 5% of typos."""
    if get_trait_kind(trait) != "category":
        return False
    booleans, is_invalid = _parse_booleans(trait)
    return booleans.nunique() == 2 and is_invalid.sum() <= max(1, 0.05 * booleans.notna().sum())


def parse_boolean_column(
    table: pd.DataFrame, column: str, errors: ErrorCollector, extra_remedy: str = ""
) -> pd.Series:
    """Parse a column as yes or no. Codes such as "unknown" become missing values."""
    booleans, is_invalid = _parse_booleans(table[column])
    remedy = (
        f"Correct it or, if it marks a missing value, add it to the table's `missing` list. {extra_remedy}"
    )
    errors.add_rows(table, is_invalid, column, "not yes/no, Y/N, TRUE/FALSE or 1/0", remedy.strip())
    return booleans
