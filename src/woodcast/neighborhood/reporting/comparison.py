"""The headline results beside the published ones, with the reasons for each difference."""

from collections.abc import Iterator

import pandas as pd

from woodcast.messages import format_truncated_list
from woodcast.neighborhood.evaluation.findings import Tables, compute_mean_test_r2
from woodcast.neighborhood.models.registry import METHOD_LABELS
from woodcast.reporting.sections import PaperComparison

_SCORE_REMARKS = {
    "likelihood_aic": "The same model at better optima, which need not predict better.",
    "likelihood_cv": "Other random folds, and each fold fitted to convergence.",
    "lasso": "Transformed scale. Other folds, and test trees are scaled by the training set.",
}
_OTHER_SAMPLE_REMARK = "Other trees, sizes, folds and splits than the paper's, so only roughly comparable."


def _compare_sample_sizes(cells: pd.DataFrame) -> Iterator[PaperComparison]:
    if len(cells):
        yield PaperComparison(
            quantity="Trees in all training sets",
            paper=f"{cells['published'].sum():,.0f}",
            ours=f"{cells['ours'].sum():,.0f}",
            remark=f"All {len(cells)} sample sizes are the same.",
        )


def _compare_test_scores(cells: pd.DataFrame, performance: pd.DataFrame) -> Iterator[PaperComparison]:
    scores = cells.groupby("item")[["published", "ours"]].mean()
    for method, remark in _SCORE_REMARKS.items():
        if method in scores.index:
            published, ours = scores.loc[method]
            quantity = f"Mean test R², {METHOD_LABELS[method]}"
            yield PaperComparison(
                quantity=quantity, paper=f"{published:.3f}", ours=f"{ours:.3f}", remark=remark
            )
    if len(scores):
        yield PaperComparison(
            quantity="Mean test R², best of the paper against the ensemble",
            paper=f"{scores['published'].max():.3f}",
            ours=f"{compute_mean_test_r2(performance, 'growth')['ensemble']:.3f}",
            remark="On growth. Part of the gain is from terms for plots, which do not help in new plots.",
        )


def _compare_model_selection(cells: pd.DataFrame) -> Iterator[PaperComparison]:
    deltas = cells.pivot(index=["species", "split"], columns="item", values=["published", "ours"])
    if len(deltas) and "none" in deltas["ours"]:
        agreement_count = (deltas["published"].idxmin(axis=1) == deltas["ours"].idxmin(axis=1)).sum()
        published_gains, our_gains = (
            deltas[source].rsub(deltas[source]["none"], axis=0).drop(columns="none")
            for source in ("published", "ours")
        )
        yield PaperComparison(
            quantity="Structure with the lowest AICc",
            paper=f"{len(deltas)} training sets",
            ours=f"the same in {agreement_count}",
            remark="The paper's simulated annealing stopped short of the optimum: crowding improves on no "
            f"crowding by more in {(our_gains > published_gains).sum().sum()} of our {our_gains.size} "
            "fits than in the paper's.",
        )


def _compare_feedback(feedback: pd.DataFrame) -> Iterator[PaperComparison]:
    for method, cells in feedback.groupby("method", sort=False):
        differences = [f"{cell.species} {cell.split}" for cell in cells[~cells["agree"]].itertuples()]
        cause = (
            "The lambdas moved with the better optima"
            if method == "likelihood"
            else "The folds are other random ones"
        )
        yield PaperComparison(
            quantity=f"Table 2, {'LASSO' if method == 'lasso' else method}",
            paper=f"{len(cells)} cells",
            ours=f"{cells['agree'].sum()} agree",
            remark=f"Differs for {format_truncated_list(differences, 8)}. {cause}." if differences else "",
        )


def list_paper_comparisons(tables: Tables) -> list[PaperComparison]:
    if "published_comparison" not in tables:
        return []
    cells = tables["published_comparison"].dropna(subset="ours")
    sample_sizes = cells[cells["quantity"] == "n"]
    comparisons = [
        *_compare_sample_sizes(sample_sizes),
        *_compare_test_scores(cells[cells["quantity"] == "test_r2"], tables["performance"]),
        *_compare_model_selection(cells[cells["quantity"] == "delta_aicc"]),
        *_compare_feedback(tables["published_feedback"]),
    ]
    if len(sample_sizes) and (sample_sizes["difference"] == 0).all():
        return comparisons
    return [comparison.model_copy(update={"remark": _OTHER_SAMPLE_REMARK}) for comparison in comparisons]
