"""Tables and findings across all curve studies of a run."""

from collections.abc import Iterator, Mapping

import pandas as pd

from woodcast.curves.evaluation.labels import FAILED, GRADES, describe_model
from woodcast.curves.evaluation.queries import Tables, select_focal_trait_set
from woodcast.curves.models.specification import MODEL_COLUMNS
from woodcast.reporting.findings import Finding


def concatenate_studies(tables_by_study: Mapping[str, Tables]) -> dict[str, pd.DataFrame]:
    """Concatenate the tables of the same name, with a first column `study`."""
    concatenated = {}
    for name in next(iter(tables_by_study.values())):
        table = pd.concat({study: tables[name] for study, tables in tables_by_study.items()}, names=["study"])
        concatenated[name] = table.reset_index("study").reset_index(drop=True)
    return concatenated


def tabulate_held_out_grades(tables: Tables) -> pd.DataFrame:
    held_out = tables["performance"].query("validation != 'naive'")
    counts = pd.crosstab([held_out[column] for column in MODEL_COLUMNS], held_out["grade"])
    counts = counts.reindex(columns=[*GRADES, FAILED], fill_value=0).rename_axis(columns=None)
    return counts.sort_values(list(GRADES[:3]), ascending=False, kind="stable").reset_index()


def tabulate_best_models(tables: Tables) -> pd.DataFrame:
    """Return each study's top-ranked model, and the held-out scores of its stack."""
    scores = tables["stack_performance"][
        ["study", "crps", "error_factor", "r2", "relative_rmsd", "coverage_90"]
    ]
    return tables["ranking"].query("rank == 1")[["study", *MODEL_COLUMNS, "p_best"]].merge(scores)


def list_comparison_findings(tables: Tables) -> list[Finding]:
    findings = [*_describe_best_models(tables["best_models"]), *_describe_scores(tables)]
    return findings or [Finding(question="best_model", sentence="No fit converged.")]


def _describe_best_models(best_models: pd.DataFrame) -> Iterator[Finding]:
    for _, row in best_models.iterrows():
        yield Finding(
            question="best_model",
            subject=row["study"],
            estimate=row["p_best"],
            sentence=f"In {row['study']}, {describe_model((row['form'], row['trait_set']))} has the lowest "
            f"error score (CRPS) for species left out of the fit, and ranks first in {row['p_best']:.0%} of "
            "resamples of the species.",
        )
    if len(best_models) > 1:
        is_unanimous = best_models["form"].nunique() == 1
        yield Finding(
            question="same_best_form",
            sentence="The same form of curve has the lowest held-out error in each study."
            if is_unanimous
            else "No one form of curve has the lowest held-out error in every study.",
        )


def _describe_scores(tables: Tables) -> Iterator[Finding]:
    performance = select_focal_trait_set(tables["performance"]).query("converged")
    median_r2 = performance.groupby(performance["validation"] == "naive")["r2"].median()
    if len(median_r2) == 2:
        naive_r2, held_out_r2 = median_r2[True], median_r2[False]
        sentence = (
            f"Over the forms and studies, the median r² is {naive_r2:.2f} for species that a fit has seen, "
            f"and {held_out_r2:.2f} for species left out of it."
        )
        yield Finding(question="median_r2", estimate=held_out_r2, sentence=sentence)
    sensitivity = tables["grade_sensitivity"]
    graded = sensitivity[sensitivity["grade"] != FAILED]
    if len(graded):
        halved_count = (graded["thresholds_halved"] != graded["grade"]).sum()
        doubled_count = (graded["thresholds_doubled"] != graded["grade"]).sum()
        yield Finding(
            question="grade_sensitivity",
            sentence=f"Halving the thresholds of the paper's grading scheme changes {halved_count} of "
            f"{len(graded)} grades, and doubling them changes {doubled_count}.",
        )
