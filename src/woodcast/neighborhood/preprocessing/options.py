"""Validation of the settings that depend on the focal trees, before anything is fitted."""

import pandas as pd

from woodcast.exceptions import InputError
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.neighborhood.preprocessing.columns import (
    CANDIDATE_PREFIX,
    COVARIATE_PREFIX,
    list_covariates,
    strip_prefix,
)
from woodcast.validation.errors import ErrorCollector
from woodcast.validation.names import match_headers

MIN_RADIUS_COMPARISON_TREES = 30


def select_radius_comparison_trees(trees: pd.DataFrame, radii: list[float]) -> pd.DataFrame:
    """Return the focal trees whose neighborhood is complete at every radius, in species that have enough."""
    interior = trees[trees["edge_m"] >= max(radii)]
    species_sizes = interior.groupby("species", observed=True)["x"].transform("size")
    interior = interior[species_sizes >= MIN_RADIUS_COMPARISON_TREES]
    if interior.empty:
        raise InputError(
            f"compare_radii: there are too few focal trees at least {max(radii):g} m inside the plot; a "
            f"species needs {MIN_RADIUS_COMPARISON_TREES}. Leave out the largest radius."
        )
    return interior


def find_candidate_columns(trees: pd.DataFrame, requested_names: list[str] | None) -> list[str]:
    """Return the columns that `climate_candidates` names; for None, all without missing values."""
    columns = {
        strip_prefix(column): column
        for column in trees
        if column.startswith((COVARIATE_PREFIX, CANDIDATE_PREFIX))
    }
    complete_names = sorted(name for name, column in columns.items() if trees[column].notna().all())
    matches = match_headers(complete_names if requested_names is None else requested_names, complete_names)
    if unknown_names := [name for name, header in matches.items() if header is None]:
        raise InputError(
            f"climate_candidates: '{unknown_names[0]}' is not a covariate or a complete numeric column of "
            f"plots.{format_suggestion(unknown_names[0], complete_names)} Choose from: "
            f"{format_truncated_list(complete_names, 20) or 'none'}."
        )
    return [columns[header] for header in matches.values() if header]


def validate_bound_names(trees: pd.DataFrame, parameter_names: list[str], errors: ErrorCollector) -> None:
    """Add an error for each key of `likelihood.bounds` that names an unknown covariate."""
    covariates = list_covariates(trees)
    for name in parameter_names:
        if ":" in name and (covariate := name.rsplit(":", 1)[0]) not in covariates:
            errors.add(
                f"likelihood.bounds: '{covariate}' is not a covariate."
                f"{format_suggestion(covariate, covariates)} "
                f"The study has: {format_truncated_list(covariates) or 'none'}."
            )
