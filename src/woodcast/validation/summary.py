"""The result of a successful validation, as both HTML pages show it."""

from collections.abc import Iterable
from typing import Self

from woodcast.io.serialization import JsonRecord

LEFT_OUT = "left out"


class RowCount(JsonRecord):
    """The number of rows that are left out, or used in a reduced role, for one reason."""

    role: str
    reason: str
    count: int


class TableUsage(JsonRecord):
    """The number of rows that one input table has, and the number that the analysis uses in any role."""

    table: str
    rows_in: int
    rows_used: int
    counts: list[RowCount] = []

    @property
    def rows_fully_used(self) -> int:
        return self.rows_in - sum(row.count for row in self.counts)


class ValidationSummary(JsonRecord):
    tables: list[TableUsage]
    notes: list[str] = []

    @classmethod
    def load_all(cls, paths: Iterable[str]) -> Self:
        """Concatenate the summaries of a study's check rules."""
        summaries = list(map(cls.load, paths))
        return cls(
            tables=[usage for summary in summaries for usage in summary.tables],
            notes=list(dict.fromkeys(note for summary in summaries for note in summary.notes)),
        )
