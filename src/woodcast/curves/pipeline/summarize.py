"""The text of the report's sections: one for each study, and one across the studies."""

from collections.abc import Sequence

from woodcast.config.base import COMPARISON_SECTION
from woodcast.curves.config import CurvesStudy
from woodcast.curves.evaluation.comparison import list_comparison_findings
from woodcast.curves.evaluation.queries import Tables
from woodcast.curves.outputs import QUESTIONS
from woodcast.curves.reporting.cautions import (
    iterate_comparison_cautions,
    iterate_fit_cautions,
    iterate_prediction_cautions,
)
from woodcast.curves.reporting.glossary import TERMS
from woodcast.curves.reporting.methods import COMPARISON_METHODS, describe_methods, list_equations
from woodcast.curves.reporting.paper import CITATION, compare_with_paper
from woodcast.reporting.findings import parse_findings
from woodcast.reporting.sections import ReportSection


def summarize_study(study: CurvesStudy, tables: Tables, public_datasets: Sequence[str]) -> ReportSection:
    return ReportSection(
        study=study.name,
        analysis="curves",
        findings=parse_findings(tables["findings"]),
        questions=QUESTIONS,
        terms=TERMS,
        cautions=[*iterate_fit_cautions(tables), *iterate_prediction_cautions(tables)],
        comparison=compare_with_paper(tables, public_datasets),
        methods=describe_methods(study, tables),
        equations=list_equations(study, tables),
        citations=[CITATION],
    )


def summarize_comparison(tables: Tables) -> ReportSection:
    return ReportSection(
        study=COMPARISON_SECTION,
        analysis="curves",
        findings=list_comparison_findings(tables),
        cautions=list(iterate_comparison_cautions(tables)),
        terms=TERMS,
        methods=COMPARISON_METHODS,
        citations=[CITATION],
    )
