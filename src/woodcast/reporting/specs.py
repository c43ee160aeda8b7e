"""Specifications of figures and tables: the entries of each analysis' `outputs.py`."""

import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from woodcast.io.file_sets import MANIFEST_NAME
from woodcast.paths import RESULTS_DIRECTORY

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class OutputSpec:
    """One output of a study.

    rule: the rule that writes it.
    function: "module:function", imported on use, so that a registry imports no implementation.
    condition: whether a study's settings call for the output. By default, every study has it.
    section: its directory under results/. Only an output that compares studies sets it.
    """

    name: str
    title: str
    caption: str
    _: KW_ONLY
    rule: str
    function: str | None = None
    condition: Callable[[Any], object] = lambda study: True
    section: str = "{study}"

    def get_path(self, relative_path: str, study: str) -> str:
        return f"{RESULTS_DIRECTORY}/{self.section.format(study=study)}/{relative_path}"


@dataclass(frozen=True, kw_only=True)
class TableSpec(OutputSpec):
    """A table. Without `function`, it is a direct result of its rule's pipeline stage.

    expanded: whether the report shows it unfolded.
    in_report: whether the report embeds it, or only names its file. False for a table with records of
        individual trees or plants, and for a grid of values behind a figure.
    """

    expanded: bool = False
    in_report: bool = True

    def get_csv_path(self, study: str = "{study}") -> str:
        return self.get_path(f"tables/{self.name}.csv", study)

    def get_parquet_path(self, study: str = "{study}") -> str:
        return self.get_path(f"intermediate/{self.name}.parquet", study)


@dataclass(frozen=True, kw_only=True)
class FigureSpec(OutputSpec):
    """A figure. `function` takes the results that its rule loads, and returns a Matplotlib figure.

    per_species: `function` yields (species, figure) pairs instead, and `title` has a "{species}" field.
    expanded: whether it is one of the study's main figures, which the report shows unfolded.
    """

    function: str
    per_species: bool = False
    expanded: bool = False

    def get_image_path(self, suffix: str, study: str = "{study}") -> str:
        return self.get_path(f"figures/{self.name}.{suffix}", study)

    def get_manifest_path(self, study: str = "{study}") -> str:
        return self.get_path(f"figures/{self.name}/{MANIFEST_NAME}", study)


@dataclass(frozen=True)
class QuestionSpec:
    """A question that the report answers on its first screen.

    name: the value of `question` in findings.csv.
    evidence: the name of the figure or table that the answer links to.
    """

    name: str
    text: str
    evidence: str

    @property
    def is_yes_or_no(self) -> bool:
        """Whether the report shows the finding's `answer`. An open question has only its sentence."""
        return not self.text.startswith(("How ", "What ", "When ", "Where ", "Which "))


@dataclass(frozen=True)
class ColumnSpec:
    """A column's header in the report, with its unit, and its definition in the data dictionary.

    value_labels: the report's text for each coded value. The CSV file keeps the codes.
    """

    label: str
    definition: str
    value_labels: dict[str, str] = field(default_factory=dict)


def build_tables(specs: Iterable[TableSpec], rule: str, results: object) -> dict[str, pd.DataFrame]:
    """Call the function of each of the rule's tables with `results`."""
    return {
        spec.name: pkgutil.resolve_name(spec.function)(results)
        for spec in specs
        if spec.rule == rule and spec.function
    }


def create_findings_spec(rule: str) -> TableSpec:
    """Return the specification of findings.csv, which every study has."""
    caption = "Each question's answer, with the estimate, interval and p-value behind it."
    return TableSpec("findings", "Findings", caption, rule=rule, in_report=False)
