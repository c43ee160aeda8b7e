"""The tables of one study's fits, and the tables that compare studies."""

from collections.abc import Mapping

import pandas as pd

from woodcast.curves.config import GradeSettings
from woodcast.curves.evaluation.comparison import concatenate_studies
from woodcast.curves.evaluation.queries import Tables
from woodcast.curves.evaluation.scoring import score_fits
from woodcast.curves.models.results import FitResults
from woodcast.curves.outputs import TABLES
from woodcast.curves.preprocessing.dataset import CurveDataset
from woodcast.reporting.specs import build_tables


def evaluate_fits(
    dataset: CurveDataset, fits: FitResults, grades: GradeSettings, seed: int
) -> dict[str, pd.DataFrame]:
    results = score_fits(dataset, fits, grades, seed)
    return results.tables | build_tables(TABLES, "score_curves", results)


def compare_studies(tables_by_study: Mapping[str, Tables]) -> dict[str, pd.DataFrame]:
    """`tables_by_study` maps each study's label to its results of `evaluate_fits`."""
    tables = concatenate_studies(tables_by_study)
    return tables | build_tables(TABLES, "compare_curves", tables)
