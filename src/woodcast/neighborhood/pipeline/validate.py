"""The validation stage: from a study's files to a census with test sets, and its neighborhoods."""

from dataclasses import replace

import pandas as pd

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.preprocessing.census import Census, CensusSources, build_census
from woodcast.neighborhood.preprocessing.columns import list_covariates
from woodcast.neighborhood.preprocessing.new_stems import NewStemSources, Stand, StudyNames, read_new_stems
from woodcast.neighborhood.preprocessing.options import (
    find_candidate_columns,
    select_radius_comparison_trees,
    validate_bound_names,
)
from woodcast.neighborhood.preprocessing.published import read_published_results
from woodcast.neighborhood.preprocessing.splits import assign_splits
from woodcast.validation.context import ValidationContext
from woodcast.validation.tables import TableSource


def validate_census(sources: CensusSources, settings: NeighborhoodSettings, seed: int) -> Census:
    """Read and validate the tables, select the focal trees, and assign their test sets."""
    census = build_census(sources, settings)
    return replace(census, trees=assign_splits(census.trees, settings, seed))


def validate_options(
    focal_trees: pd.DataFrame,
    settings: NeighborhoodSettings,
    published: TableSource | None,
    context: ValidationContext | None = None,
) -> pd.DataFrame:
    """Validate the radii, climate candidates and bounds, and return the possibly empty `published`.

    `context` receives the row counts of `published`.
    """
    context = context or ValidationContext()
    errors, published_results = context.errors, pd.DataFrame()
    with errors.collect():
        find_candidate_columns(focal_trees, settings.climate_candidates)
    if settings.radii:
        with errors.collect():
            select_radius_comparison_trees(focal_trees, settings.radii)
    validate_bound_names(focal_trees, list(settings.likelihood.bounds), errors)
    if published is not None:
        with errors.collect():
            published_results = read_published_results(
                published, list(focal_trees["species"].unique()), context
            )
    errors.raise_if_any()
    return published_results


def tabulate_stems(trees: pd.DataFrame, excluded_rows: list[pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Return the tables `splits`, with each interior tree's test set, and `excluded`."""
    splits = trees.rename(columns={"split": "given_split", "test_set": "split"}).astype({"species": "str"})
    splits = splits.sort_values(["plot_code", "tree", "stem"], ignore_index=True)
    return {
        "splits": splits.filter(["plot", "tree", "stem", "species", "split", "given_split", "focal"]),
        "excluded": pd.concat(excluded_rows, ignore_index=True),
    }


def validate_new_stems(sources: NewStemSources, trees: pd.DataFrame, settings: NeighborhoodSettings) -> Stand:
    """Validate a stem map against the species, plots and covariates of a census' `trees`."""
    names = StudyNames(
        list(trees["species"].cat.categories), list(trees["plot"].unique()), list_covariates(trees)
    )
    return read_new_stems(sources, names, settings)
