"""Lookup of column specifications, and the columns that all analyses share."""

from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from woodcast.reporting.specs import ColumnSpec

SHARED_COLUMNS = {
    "findings.question": ColumnSpec("Question", "The identifier of the question."),
    "findings.subject": ColumnSpec("Subject", "The species or trait set; empty for the whole study."),
    "findings.answer": ColumnSpec(
        "Answer",
        "yes; no, if the interval excludes an effect that matters; not shown, if the data allow both; "
        "not tested, if no test was made.",
    ),
    "findings.estimate": ColumnSpec("Estimate", "The quantity that the sentence states."),
    "findings.lower": ColumnSpec("Lower limit", "The lower limit of the estimate's interval."),
    "findings.upper": ColumnSpec("Upper limit", "The upper limit of the estimate's interval."),
    "findings.p_value": ColumnSpec("p-value", "The p-value of the test behind the answer."),
    "findings.sentence": ColumnSpec("Sentence", "The finding as the report states it."),
    "excluded.table": ColumnSpec("Table", "The setting that names the input table."),
    "excluded.file": ColumnSpec("File", "The input file."),
    "excluded.row": ColumnSpec("Row", "The row number in that file, as a spreadsheet counts it."),
    "excluded.id": ColumnSpec("Identifier", "The row's species or tree."),
    "excluded.reason": ColumnSpec("Reason", "Why the row was left out, or has a reduced role."),
    "excluded.role": ColumnSpec("Role", "'left out', or the reduced role in which the row is still used."),
    "data": ColumnSpec("Data", "'simulated' in every table of a simulated study; otherwise absent."),
}


def find_column_spec(specs: Mapping[str, ColumnSpec], table: str, column: str) -> ColumnSpec:
    """Look up "table.column", then "column", then patterns such as "table.*" for columns named by the data.

    A pattern's label may contain "{column}".
    """
    specs = SHARED_COLUMNS | dict(specs)
    key = f"{table}.{column}"
    if spec := specs.get(key) or specs.get(column):
        return spec
    for pattern, spec in specs.items():
        if fnmatchcase(key, pattern):
            return replace(spec, label=spec.label.replace("{column}", column))
    # Only a table that is under development gets here: a test requires every definition.
    return ColumnSpec(column, "")
