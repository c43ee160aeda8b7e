"""Cautions on what did not converge, what could not be fitted, and what the data do not identify."""

from collections.abc import Iterator

import pandas as pd

from woodcast.messages import format_truncated_list
from woodcast.neighborhood.evaluation.blocks import MIN_BLOCKS
from woodcast.neighborhood.evaluation.findings import Tables, format_species


def _describe_unconverged_fits(fits: pd.DataFrame, final_parameters: pd.DataFrame) -> Iterator[str]:
    split_fits = fits[~(fits["converged"] & fits["cv_converged"])]
    final_fits = final_parameters[~final_parameters["converged"]].drop_duplicates(["species", "structure"])
    labels = [f"{fit.species} {fit.structure} in split {fit.split}" for fit in split_fits.itertuples()]
    labels += [f"{fit.species} {fit.structure} on all trees" for fit in final_fits.itertuples()]
    if labels:
        yield (
            "These likelihood fits, or folds of theirs, did not converge and are not ranked: "
            f"{format_truncated_list(labels)}."
        )


def generate_fit_cautions(tables: Tables, covariates: list[str]) -> Iterator[str]:
    """Yield the cautions that follow from the tables of `fit_ensembles`."""
    fits, final_parameters, performance = (
        tables["likelihood_fits"],
        tables["final_parameters"],
        tables["performance"],
    )
    species = pd.Index(final_parameters["species"].unique())
    yield from _describe_unconverged_fits(fits, final_parameters)
    for name in covariates:
        fitted_species = final_parameters["species"][final_parameters["parameter"] == f"{name}:optimum"]
        if len(unfitted_species := species.difference(fitted_species)):
            yield (
                f"{name} is left out of the likelihood model of {format_species(unfitted_species)}: it takes "
                "too few distinct values there to carry a Gaussian effect (three, and two more for each "
                "earlier covariate)."
            )
    scored_split_counts = performance.dropna(subset="test_r2").groupby("species")["split"].nunique()
    lacks_splits = scored_split_counts.reindex(species, fill_value=0) < fits["split"].nunique()
    if lacks_splits.any():
        yield (
            f"Some splits leave too few trees to train on or to test for "
            f"{format_species(species[lacks_splits])}, and give them no score."
        )
    if len(
        outliers := performance.query("method == 'likelihood_aic' and scale == 'growth' and test_r2 < -1")
    ):
        yield (
            f"For {format_species(outliers['species'].unique())}, the structure that AICc prefers predicts "
            "some test sets far worse than their mean (R² below −1), which drags down that method's average. "
            "Its parameters there are not to be trusted."
        )
    best_parameters = final_parameters[final_parameters["best_by_aicc"]]
    if flagged_count := (best_parameters["at_bound"] | ~best_parameters["identified"]).sum():
        yield (
            f"In the structures that AICc prefers for all trees, {flagged_count} of {len(best_parameters)} "
            "parameters are at a bound or not identified. Look at the flags in final_parameters.csv before "
            "quoting one."
        )


def generate_outlier_cautions(influential_records: pd.DataFrame) -> Iterator[str]:
    if len(influential_records):
        yield (
            f"Growth is extreme for the tree's species and size in {len(influential_records):,} records, "
            "which influential_records.csv lists. Check them for mistyped diameters. The tests limit their "
            "influence; the other models use them as they are."
        )


def generate_interval_cautions(competition: pd.DataFrame, resample_count: int) -> Iterator[str]:
    lacks_interval = (competition["quantity"] == "alpha") & competition["lower"].isna()
    if resample_count and lacks_interval.any():
        yield (
            "competition.csv has no intervals for "
            f"{format_species(competition['species'][lacks_interval].unique())}: they need {MIN_BLOCKS} "
            "spatial blocks, and 90% of resamples to converge. A smaller `uncertainty.block_size_m` gives "
            "more blocks."
        )
