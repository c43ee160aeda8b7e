"""The columns that an analysis requests from a table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

ColumnKind = Literal["text", "name", "number", "boolean", "date", "infer"]
OtherColumns = Literal["drop", "infer", "text"]
PROVENANCE_COLUMNS = ["_file", "_row"]


def has_several_values(table: pd.DataFrame, values: pd.Series) -> bool:
    return values.nunique(dropna=False) > 1


@dataclass(frozen=True)
class HeaderHint:
    """Headers that evidently hold a column, so that leaving one unmapped is an error.

    `pattern` is a regular expression for the whole header after `normalize_header`: in lower case, without
    spaces, underscores, full stops or hyphens. `is_relevant` gets the table as read and the unmapped
    column's text, and returns whether the omission matters. The hint applies to files that lack the column
    or, with `is_key_part`, to files that have it: the unmapped column then belongs in its composite key.
    """

    pattern: str
    is_relevant: Callable[[pd.DataFrame, pd.Series], bool] = has_several_values
    is_key_part: bool = False


@dataclass(frozen=True)
class Column:
    """A column that an analysis requests.

    The kinds: "text" is an identifier, kept as typed; "name" is a species or category, whose spellings are
    unified; "infer" is a boolean, number or name, according to the cells.

    `keep_na` makes "NA" a value, as in a column of regions; only empty cells are then missing.
    `aliases` are headers that are read as this column without a mapping, in preference to `name`.
    `is_continuous` marks a size measured on each plant, where a repeated extreme value is a code.
    """

    name: str
    kind: ColumnKind
    required: bool = True
    keep_na: bool = False
    aliases: tuple[str, ...] = ()
    is_continuous: bool = False
    hint: HeaderHint | None = None


def _has_shared_epithet(table: pd.DataFrame, genera: pd.Series) -> bool:
    genus_counts = genera.groupby(table["species"]).nunique()
    return any(" " not in name for name in genus_counts.index[genus_counts > 1])


SPECIES_COLUMN = Column(
    "species", "name", hint=HeaderHint("gen|genus|genusname|genera", _has_shared_epithet, is_key_part=True)
)
