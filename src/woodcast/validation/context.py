"""The state that a validation accumulates while it reads a study's tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from woodcast.validation.errors import ErrorCollector
from woodcast.validation.exclusions import ExclusionCollector
from woodcast.validation.summary import ValidationSummary
from woodcast.validation.tables import Column, OtherColumns, TableSource, read_table


@dataclass
class ValidationContext:
    """Errors, excluded rows, notes, and the row count of each table."""

    errors: ErrorCollector = field(default_factory=ErrorCollector)
    exclusions: ExclusionCollector = field(default_factory=ExclusionCollector)
    notes: list[str] = field(default_factory=list)
    row_counts: dict[str, int] = field(default_factory=dict)

    def read_table(
        self, source: TableSource, columns: Sequence[Column], label: str, others: OtherColumns = "drop"
    ) -> pd.DataFrame:
        """Call `read_table`, and add unparsable cells to `errors` and filtered rows to `exclusions`."""
        table = read_table(
            source, columns, label=label, others=others, errors=self.errors, exclusions=self.exclusions
        )
        self.row_counts[label] = table.attrs["row_count"]
        return table

    def summarize(self) -> ValidationSummary:
        usages = [self.exclusions.count_rows(label, count) for label, count in self.row_counts.items()]
        return ValidationSummary(tables=usages, notes=self.notes)
