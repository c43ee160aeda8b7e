"""The reporting stage: the comparison with published results, the findings and the report section."""

import pandas as pd

from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.evaluation.findings import Tables, list_findings
from woodcast.neighborhood.outputs import PAPER_QUESTION, QUESTIONS, TABLES
from woodcast.neighborhood.reporting.cautions import (
    generate_fit_cautions,
    generate_interval_cautions,
    generate_outlier_cautions,
)
from woodcast.neighborhood.reporting.columns import TERMS
from woodcast.neighborhood.reporting.comparison import list_paper_comparisons
from woodcast.neighborhood.reporting.extension_methods import (
    describe_extension_methods,
    generate_extension_cautions,
    list_extension_equations,
)
from woodcast.neighborhood.reporting.methods import CITATIONS, EQUATIONS, describe_methods
from woodcast.reporting.findings import parse_findings, tabulate_findings
from woodcast.reporting.sections import ReportFigure, ReportLink, ReportSection, ReportTable
from woodcast.reporting.specs import build_tables


def compare_with_published(published: pd.DataFrame, tables: Tables) -> Tables:
    """Return the tables `published_comparison` and `published_feedback`."""
    return build_tables(TABLES, "compare_with_published", tables | {"published": published})


def build_findings_table(tables: Tables, lead_with_paper: bool) -> pd.DataFrame:
    return tabulate_findings(list_findings(tables, lead_with_paper))


def build_report_section(
    study: NeighborhoodStudy,
    covariates: list[str],
    tables: Tables,
    figure_entries: list[ReportFigure],
    table_entries: list[ReportTable],
    fit_path: str,
) -> ReportSection:
    answered = set(tables["findings"]["question"])
    return ReportSection(
        study=study.name,
        analysis="neighborhood",
        findings=parse_findings(tables["findings"]),
        questions=[question for question in (PAPER_QUESTION, *QUESTIONS) if question.name in answered],
        terms=TERMS,
        cautions=[
            *generate_fit_cautions(tables, covariates),
            *generate_extension_cautions(tables),
            *generate_outlier_cautions(tables["influential_records"]),
            *generate_interval_cautions(tables["competition"], study.uncertainty.resamples),
        ],
        comparison=list_paper_comparisons(tables),
        links=[ReportLink(path=fit_path, title="The saved fit (JSON)")],
        figures=figure_entries,
        tables=table_entries,
        methods=" ".join(
            [describe_methods(study, covariates, tables), *describe_extension_methods(study, tables)]
        ),
        equations=EQUATIONS | list_extension_equations(tables),
        citations=CITATIONS,
    )
