"""Selection of rows from the result tables."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

type Tables = Mapping[str, pd.DataFrame]
type Row = Mapping[str, Any]


def select_rows(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """Return the rows whose columns equal these values."""
    return table[table[list(values)].eq(pd.Series(values)).all(axis=1)]


def get_row(table: pd.DataFrame, **values: object) -> Row:
    """Return the first row whose columns equal these values, or an empty mapping."""
    return next(iter(select_rows(table, **values).to_dict("records")), {})
