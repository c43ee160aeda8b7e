"""Findings: the statements that the report and tables/findings.csv share."""

from collections.abc import Iterable
from typing import Literal

import pandas as pd

from woodcast.io.serialization import JsonRecord

type Answer = Literal["yes", "no", "not shown", "not tested"]

_COLUMN_DTYPES = {
    "question": "str",
    "subject": "str",
    "answer": "str",
    "estimate": "float64",
    "lower": "float64",
    "upper": "float64",
    "p_value": "float64",
    "sentence": "str",
}


class Finding(JsonRecord):
    """The answer to one question.

    subject: a species or trait set, or "" for the whole study.
    answer: "not tested" also marks a description that no test supports.
    lower, upper: the interval of `estimate`.
    """

    question: str
    subject: str = ""
    answer: Answer = "not tested"
    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    p_value: float | None = None
    sentence: str


def tabulate_findings(findings: Iterable[Finding]) -> pd.DataFrame:
    rows = [finding.model_dump() for finding in findings]
    return pd.DataFrame(rows, columns=list(_COLUMN_DTYPES)).astype(_COLUMN_DTYPES)


def parse_findings(table: pd.DataFrame) -> list[Finding]:
    """The inverse of `tabulate_findings`."""
    return [Finding(**row.dropna()) for _, row in table.iterrows()]
