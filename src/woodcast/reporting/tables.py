"""Result tables as the report embeds them: rounded text to read, and the exact CSV to download."""

import base64
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from woodcast.reporting.columns import SHARED_COLUMNS
from woodcast.reporting.sections import ReportSection, ReportTable

# A longer table is too long to read, but can still be downloaded whole.
MAX_DISPLAYED_ROWS = 2000


@dataclass(frozen=True)
class EmbeddedTable:
    is_numeric: list[bool]
    rows: list[tuple[str, ...]]
    row_count: int
    csv_url: str


def _format_numbers(column: pd.Series) -> list[str]:
    """Use the same number of decimals throughout, enough for three digits of the median magnitude."""
    values = column.to_numpy(float, na_value=np.nan)
    magnitudes = np.sort(np.abs(values[np.isfinite(values) & (values != 0)]))
    if (magnitudes % 1 == 0).all():
        return ["" if math.isnan(value) else f"{value:.12g}" for value in values]
    decimals = min(4, max(0, 3 - math.ceil(math.log10(magnitudes[len(magnitudes) // 2] / 2))))
    # Values that are already rounded get no trailing zeros, which would pass for digits.
    decimals = next(
        (count for count in range(decimals) if (magnitudes.round(count) == magnitudes).all()), decimals
    )

    def format_number(value: float) -> str:
        text = f"{value:.{decimals}f}"
        return f"{value:.2g}" if value and (not float(text) or abs(value) >= 1e9) else text

    return ["" if math.isnan(value) else format_number(value) for value in values]


def _format_text(column: pd.Series, value_labels: dict[str, str]) -> list[str]:
    if pd.api.types.infer_dtype(column) == "boolean":
        column = column.map({True: "yes", False: "no"})
    return column.astype("str").fillna("").replace(value_labels).tolist()


def embed_table(table: ReportTable) -> EmbeddedTable:
    frame = pd.read_parquet(table.parquet_path)
    displayed = frame if len(frame) <= MAX_DISPLAYED_ROWS else frame.head(0)
    is_numeric = [pd.api.types.is_any_real_numeric_dtype(dtype) for dtype in frame.dtypes]
    columns = [
        _format_numbers(column) if numeric else _format_text(column, table.columns[str(name)].value_labels)
        for (name, column), numeric in zip(displayed.items(), is_numeric, strict=True)
    ]
    csv_url = f"data:text/csv;charset=utf-8;base64,{base64.b64encode(Path(table.path).read_bytes()).decode()}"
    return EmbeddedTable(is_numeric, list(zip(*columns, strict=True)), len(frame), csv_url)


def build_data_dictionary(sections: list[ReportSection]) -> pd.DataFrame:
    """Return one row for each column of each exported table, and one for the label of simulated data."""
    rows = [
        (section.study, Path(table.path).name, name, spec.label, spec.definition)
        for section in sections
        for table in section.tables
        for name, spec in table.columns.items()
    ]
    data_spec = SHARED_COLUMNS["data"]
    rows.append(("any", "any", "data", data_spec.label, data_spec.definition))
    return pd.DataFrame(rows, columns=["study", "table", "column", "label", "definition"])
