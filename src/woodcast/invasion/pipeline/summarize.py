"""Stage 5: the findings, and the text of the study's report section."""

from collections.abc import Sequence

import pandas as pd

from woodcast.invasion.config import DecisionSettings, InvasionStudy
from woodcast.invasion.evaluation.findings import list_findings
from woodcast.invasion.evaluation.lookup import Tables
from woodcast.invasion.outputs import QUESTIONS
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.invasion.reporting.cautions import list_cautions
from woodcast.invasion.reporting.columns import TERMS
from woodcast.invasion.reporting.methods import (
    CITATIONS,
    compare_with_paper,
    list_equations,
    list_method_sentences,
)
from woodcast.reporting.findings import parse_findings, tabulate_findings
from woodcast.reporting.sections import ReportSection
from woodcast.validation.summary import ValidationSummary


def build_findings(tables: Tables, settings: DecisionSettings) -> dict[str, pd.DataFrame]:
    return {"findings": tabulate_findings(list_findings(tables, settings))}


def build_section(
    dataset: SpeciesDataset,
    summaries: Sequence[ValidationSummary],
    tables: Tables,
    study: InvasionStudy,
    has_stand_in_data: bool,
) -> ReportSection:
    """Return the section without its files: figures, tables and links."""
    notes = [note for summary in summaries for note in summary.notes]
    cautions = [note for note in notes if note.startswith("Caution")]
    return ReportSection(
        study=study.name,
        analysis="invasion",
        findings=parse_findings(tables["findings"]),
        questions=QUESTIONS,
        terms=TERMS,
        equations=list_equations(dataset),
        cautions=[*cautions, *list_cautions(tables)],
        comparison=list(compare_with_paper(tables)) if has_stand_in_data else [],
        methods=" ".join(list_method_sentences(dataset, study)),
        citations=CITATIONS,
    )
