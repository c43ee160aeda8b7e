"""The paper's citation, and its figures beside ours."""

from collections.abc import Sequence

from woodcast.curves.evaluation.queries import Tables
from woodcast.reporting.sections import PaperComparison

CITATION = (
    "Thomas, F. M., Yen, J. D. L. and Vesk, P. A. (2019). Using functional traits to predict species growth "
    "trajectories, and cross-validation to evaluate these models for ecological prediction. Ecology and "
    "Evolution."
)


def _explain_absence(tables: Tables, trait_set: str, is_held_out: bool = True) -> str:
    """Return why the trait set has no converged result."""
    validations = tables["performance"].query("trait_set == @trait_set")["validation"]
    if validations.empty:
        return "not fitted"
    return "not cross-validated" if is_held_out and (validations == "naive").all() else "none converged"


def _format_best_held_out_r2(tables: Tables, trait_set: str) -> str:
    rows = tables["performance"].query("converged and validation != 'naive' and trait_set == @trait_set")
    if rows.empty:
        return _explain_absence(tables, trait_set)
    best = rows.loc[rows["r2"].idxmax()]
    return f"{best['r2']:.2f} ({best['form']})"


def compare_with_paper(tables: Tables, public_datasets: Sequence[str]) -> list[PaperComparison]:
    """Return no rows for a study that uses none of the public datasets."""
    if not public_datasets:
        return []
    performance = tables["performance"].query("converged")
    naive_r2 = performance.query("trait_set == 'specific' and validation == 'naive'")["r2"]
    rows = [
        PaperComparison(
            quantity="Naive r², specific traits",
            paper="0.71 to 0.88",
            ours=f"{naive_r2.min():.2f} to {naive_r2.max():.2f}"
            if len(naive_r2)
            else _explain_absence(tables, "specific", is_held_out=False),
            remark="The paper's range covers its three data sets. Ours count converged fits only.",
        ),
        PaperComparison(
            quantity="Best held-out r², specific traits",
            paper="0.43 (HS3, mallee)",
            ours=_format_best_held_out_r2(tables, "specific"),
            remark="Both are the best of several forms, and so optimistic. The paper predicts the mean over "
            "draws, and we predict the median.",
        ),
        PaperComparison(
            quantity="Best held-out r², all traits",
            paper="below the best with specific traits",
            ours=_format_best_held_out_r2(tables, "all"),
        ),
        PaperComparison(
            quantity="Best held-out r², no traits",
            paper="not fitted",
            ours=_format_best_held_out_r2(tables, "none"),
        ),
    ]
    if "myall" in public_datasets:
        ranked_forms = tables["ranking"].query("trait_set == 'specific'")["form"]
        rows.append(
            PaperComparison(
                quantity="Best form on Myall, specific traits",
                paper="WEIB3",
                ours=next(iter(ranked_forms), _explain_absence(tables, "specific")),
                remark="We rank by CRPS. Our species, and our choice of specific traits, differ from the "
                "paper's.",
            )
        )
    return rows
