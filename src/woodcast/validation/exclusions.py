"""Collection of the input rows that an analysis excludes."""

from typing import Any

import pandas as pd

from woodcast.validation.summary import LEFT_OUT, RowCount, TableUsage

EXCLUSION_COLUMNS = ["table", "file", "row", "id", "reason", "role"]
MAX_COUNTED_REASONS = 12


class ExclusionCollector:
    """Drops rows from results of `read_table`, and records each with its reason."""

    def __init__(self) -> None:
        self._frames: list[pd.DataFrame] = []
        self._merged_rows: dict[str, pd.DataFrame] = {}

    def register_merged_rows(self, table: str, merged: pd.DataFrame, records: pd.DataFrame) -> None:
        """Make the exclusion of a `merged` row list the `records` with the same index value instead."""
        source_rows = records[["_file", "_row"]].set_axis(["source_file", "source_row"], axis=1)
        self._merged_rows[table] = (
            merged[["_file", "_row"]].set_axis(["file", "row"], axis=1).join(source_rows, how="inner")
        )

    def drop_rows(
        self,
        table: str,
        frame: pd.DataFrame,
        mask: Any,
        reason: str | pd.Series,
        key: str = "species",
        role: str = LEFT_OUT,
    ) -> pd.DataFrame:
        """Return `frame` without the masked rows. `reason` may differ by row; column `key` fills `id`.

        `role` names a reduced role, such as "neighbor only", for rows that the analysis still uses.
        """
        mask = pd.Series(mask, index=frame.index).fillna(False).astype(bool)
        if mask.any():
            columns = {"table": table, "file": frame["_file"], "row": frame["_row"], "id": frame[key]}
            rows = pd.DataFrame(columns).assign(reason=reason, role=role)[mask]
            if table in self._merged_rows:
                rows = rows.merge(self._merged_rows[table], on=["file", "row"])
                rows = rows.assign(file=rows["source_file"], row=rows["source_row"])[EXCLUSION_COLUMNS]
            self._frames.append(rows)
        return frame[~mask]

    def to_frame(self) -> pd.DataFrame:
        """Return the contents of excluded.csv. `row` is the spreadsheet's row number, header included."""
        dtypes = dict.fromkeys(EXCLUSION_COLUMNS, "str") | {"row": "int64"}
        rows = pd.concat(self._frames) if self._frames else pd.DataFrame(columns=EXCLUSION_COLUMNS)
        return rows.astype(dtypes).sort_values(["table", "file", "row"], kind="stable", ignore_index=True)

    def count_rows(self, table: str, rows_in: int) -> TableUsage:
        """Count each row of `table` once, by role and first reason. "left out" overrides other roles."""
        rows = self.to_frame().query("table == @table")
        rows = rows.sort_values("role", key=lambda role: role != LEFT_OUT, kind="stable")
        rows = rows.drop_duplicates(["file", "row", "id"])
        reasons = rows["reason"].str.replace(r" \(.*", "", regex=True)  # without the row's own details
        is_frequent = reasons.isin(reasons.value_counts().index[:MAX_COUNTED_REASONS])
        counts = rows.assign(reason=reasons.where(is_frequent, "other reasons")).value_counts(
            ["role", "reason"]
        )
        return TableUsage(
            table=table,
            rows_in=rows_in,
            rows_used=rows_in - (rows["role"] == LEFT_OUT).sum(),
            counts=[
                RowCount(role=role, reason=reason, count=count) for (role, reason), count in counts.items()
            ],
        )
