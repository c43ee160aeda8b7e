"""Selection of the focal trees: the stems whose growth is modelled."""

import numpy as np
import pandas as pd

from woodcast.exceptions import InputError
from woodcast.messages import format_truncated_list
from woodcast.neighborhood.preprocessing.columns import COVARIATE_PREFIX, list_covariates, select_first_reason


def _describe_focal_tree_shortage(
    stems: pd.DataFrame, has_growth: pd.Series, reasons: pd.Series, radius: float, min_count: int
) -> str:
    """Return the error message, with the largest radius at which one species has `min_count` focal trees."""
    focal_counts = stems["species"][reasons.isna()].value_counts()
    edge_distances = stems[has_growth].groupby("species")["edge_m"]
    max_radii = edge_distances.apply(
        lambda distances: distances.nlargest(min_count).min() if len(distances) >= min_count else 0
    )
    max_radius = np.floor(max_radii.max() * 10) / 10 if len(max_radii) else 0
    remedy = f"Set `radius: {max_radius:g}` or less, lower" if max_radius >= 1 else "Lower"
    exclusions = format_truncated_list(
        f"{count:,} {reason}" for reason, count in reasons.value_counts().items()
    )
    commonest = (
        f" The commonest species, {focal_counts.idxmax()}, has {focal_counts.max():,}."
        if focal_counts.any()
        else ""
    )
    return (
        f"There are too few focal trees: of {len(stems):,} stems, {has_growth.sum():,} have a growth rate "
        f"and {focal_counts.sum():,} of those stand at least {radius:g} m inside the plot, while a species "
        f"needs {min_count}.{commonest} Not focal: {exclusions}. {remedy} "
        "`census: {min_focal_trees: ...}`, or add plots or censuses."
    )


def classify_stems(stems: pd.DataFrame, radius: float, min_focal_trees: int) -> pd.DataFrame:
    """Add `reason` (why a stem is not focal, or NaN) and `interior` (whether it is assigned to a split)."""
    missing_values = {
        "no species": stems["species"].isna(),
        "no coordinates": stems["edge_m"].isna(),
        "never measured alive": stems["start"].isna(),
        "no DBH in the stem map": ~(stems["dbh_cm"] > 0),
    }
    missing_covariates = {
        f"no {name}": stems[COVARIATE_PREFIX + name].isna() for name in list_covariates(stems)
    }
    near_edge = {
        "outside the plot's outline": stems["edge_m"] < 0,
        f"within {radius:g} m of the edge": stems["edge_m"] < radius,
        f"within {radius:g} m of the edge of its first census": stems["census_edge_m"] < radius,
    }
    reasons = select_first_reason(stems.index, missing_values).fillna(stems["no_interval"])
    if missing_covariates:
        reasons = reasons.fillna(select_first_reason(stems.index, missing_covariates))
    has_growth = reasons.isna() & stems["gross_error"].isna()
    reasons = reasons.fillna(select_first_reason(stems.index, near_edge))
    is_interior = reasons.isna()
    stems = stems.assign(edge_m=np.minimum(stems["edge_m"], stems["census_edge_m"]))
    reasons = reasons.fillna(stems["gross_error"])

    focal_counts = stems["species"][reasons.isna()].value_counts()
    modelled_species = focal_counts.index[focal_counts >= min_focal_trees]
    if modelled_species.empty:
        raise InputError(_describe_focal_tree_shortage(stems, has_growth, reasons, radius, min_focal_trees))
    is_rare = reasons.isna() & ~stems["species"].isin(modelled_species)
    reasons = reasons.mask(is_rare, f"its species has under {min_focal_trees} focal trees")
    return stems.assign(interior=is_interior, reason=reasons)
