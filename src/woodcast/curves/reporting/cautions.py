"""Warnings about a study's results, for the report and for notebooks."""

from collections.abc import Iterator

from woodcast.curves.evaluation.labels import FAILED, format_model_name
from woodcast.curves.evaluation.misfit import MAX_HEIGHT_RATIO
from woodcast.curves.evaluation.queries import Tables, find_best_model, select_model_rows
from woodcast.curves.models.specification import MODEL_COLUMNS
from woodcast.messages import format_truncated_list

MIN_HELD_OUT_COVERAGE = 0.8  # of the 90% intervals
_PREDICTED_SPECIES_LABELS = {
    "new_species_ages": "New species",
    "external_predictions": "Species of other data sets",
}


def iterate_fit_cautions(tables: Tables) -> Iterator[str]:
    diagnostics = tables["diagnostics"]
    failures = diagnostics[~diagnostics["converged"]]
    if len(failures):
        counts = [
            f"{format_model_name(model)} ({len(rows)})"
            for model, rows in failures.groupby(MODEL_COLUMNS, sort=False)
        ]
        yield (
            f"{len(failures)} of {len(diagnostics)} fits and folds did not converge. Their models are kept "
            "out of the ranking and the average, and the affected rows are graded 'failed': "
            f"{format_truncated_list(counts, 12)}."
        )
    misfits = tables["performance"].query("validation == 'naive' and converged and missed_species != ''")
    if len(misfits):
        names = [
            f"{format_model_name((row.form, row.trait_set))} ({row.missed_species})"
            for row in misfits.itertuples()
        ]
        yield (
            f"These models miss a species' own heights, over a third of its ages, by more than a factor of "
            f"{MAX_HEIGHT_RATIO:g}, and are graded 'poor' at best: {format_truncated_list(names, 6)}."
        )
    if (model := find_best_model(tables)) is None:
        return
    if species_text := select_model_rows(diagnostics, model)["unsettled_species"].iloc[0]:
        yield (
            f"In {format_model_name(model)}, the fitted heights converged but the raw parameters of these "
            "species did not, so do not interpret their rows of species_parameters.csv: "
            f"{format_truncated_list(species_text.split('; '), 8)}."
        )
    if (tables["stack_performance"]["coverage_90"] < MIN_HELD_OUT_COVERAGE).any():
        yield (
            "The intervals for species left out of the fit are too narrow, and so will be those of new "
            "species."
        )


def iterate_prediction_cautions(tables: Tables) -> Iterator[str]:
    """Report extrapolation, in those of the prediction tables that `tables` has."""
    for name, label in _PREDICTED_SPECIES_LABELS.items():
        if name in tables and len(tables[name]):
            species = tables[name].query("traits_outside_range != ''")["species"].unique()
            if len(species):
                yield (
                    f"{label} with a trait outside the fitted range, and so extrapolated: "
                    f"{format_truncated_list(species, 8)}."
                )
    if "new_species_heights" in tables and tables["new_species_heights"]["age_outside_range"].any():
        yield "The curves of new species extend beyond the measured ages, where the form alone decides them."


def iterate_comparison_cautions(tables: Tables) -> Iterator[str]:
    sensitivity = tables["grade_sensitivity"]
    if len(studies := sensitivity.loc[sensitivity["grade"] == FAILED, "study"].unique()):
        yield f"Models that did not converge are graded 'failed' in {format_truncated_list(studies)}."
