"""Validation of a table of published results."""

import pandas as pd

from woodcast.validation.columns import Column
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import match_names
from woodcast.validation.tables import TableSource

QUANTITIES = ["n", "train_r2", "test_r2", "delta_aicc", "feedback"]
CELL_KEYS = ["quantity", "species", "split", "item"]
_COLUMNS = [
    Column("quantity", "text"),
    Column("species", "name"),
    Column("split", "number"),
    Column("item", "text"),
    Column("value", "number"),
]


def read_published_results(
    source: TableSource, study_species: list[str], context: ValidationContext
) -> pd.DataFrame:
    table, errors = context.read_table(source, _COLUMNS, "published"), context.errors
    is_unknown = ~table["quantity"].isin(QUANTITIES)
    errors.add_rows(table, is_unknown, "quantity", "unknown", f"Use {', '.join(QUANTITIES)}.")
    errors.add_rows(table, table.duplicated(CELL_KEYS), "item", "this result is given twice", "Keep one.")
    errors.add_rows(table, table["split"] % 1 != 0, "split", "not a split's number", "Number them from 1.")
    species = match_names(table["species"], study_species).fillna(table["species"])
    return table.assign(species=species)[[*CELL_KEYS, "value"]]
