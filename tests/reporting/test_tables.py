import base64

import pandas as pd
import pytest

from woodcast.reporting.sections import ReportTable
from woodcast.reporting.specs import ColumnSpec
from woodcast.reporting.tables import embed_table


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.67, 0.8, None], ["0.67", "0.80", ""]),
        ([0.67123, 0.8], ["0.671", "0.800"]),
        ([0.51234, 0.61234, 4e-8], ["0.512", "0.612", "4e-08"]),
        ([1200.0, 3.0], ["1200", "3"]),
        ([True, False], ["yes", "no"]),
        (["cv", "other"], ["Cross-validated", "other"]),
    ],
)
def test_cells_are_formatted_and_the_download_is_exact(tmp_path, values, expected):
    frame, csv_path, parquet_path = (
        pd.DataFrame({"value": values}),
        tmp_path / "t.csv",
        tmp_path / "t.parquet",
    )
    frame.to_csv(csv_path)
    frame.to_parquet(parquet_path)
    table = ReportTable(
        name="t",
        path=str(csv_path),
        parquet_path=str(parquet_path),
        title="",
        caption="",
        columns={"value": ColumnSpec("Value", "", {"cv": "Cross-validated"})},
        expanded=False,
        in_report=True,
    )
    embedded = embed_table(table)
    assert [cell for (cell,) in embedded.rows] == expected
    assert base64.b64decode(embedded.csv_url.partition(",")[2]) == csv_path.read_bytes()
