"""The steps that a census and a new stem map share: stem codes, covariates and distances to the edge."""

import numpy as np
import pandas as pd
import shapely

from woodcast.exceptions import InputError
from woodcast.io.text import normalize_name
from woodcast.messages import format_suggestion, format_truncated_list
from woodcast.neighborhood.preprocessing.columns import (
    AREA_COLUMNS,
    BOUND_COLUMNS,
    CANDIDATE_PREFIX,
    COVARIATE_PREFIX,
    strip_prefix,
)
from woodcast.neighborhood.preprocessing.outlines import Outlines, build_outlines, compute_edge_distances
from woodcast.neighborhood.preprocessing.reader import ForestReader
from woodcast.neighborhood.preprocessing.units import validate_units
from woodcast.validation.names import match_headers

MAX_SPECIES = 5_000


def assign_stem_codes(stems: pd.DataFrame) -> pd.DataFrame:
    """Sort by species, plot and identifier, and add `plot_code`, `stem_code` and `tree_code`."""
    species = sorted(stems["species"].dropna().unique(), key=normalize_name)
    if len(species) > MAX_SPECIES:
        raise InputError(
            f"There are {len(species):,} species; the limit is {MAX_SPECIES:,}. Is `species` the right "
            "column?"
        )
    plots = sorted(stems["plot"].dropna().unique(), key=normalize_name)
    stems = stems.assign(
        species=pd.Categorical(stems["species"], species),
        plot_code=pd.Categorical(stems["plot"], plots).codes.astype(np.int64),
    ).sort_values(["species", "plot_code", "tree", "stem"], ignore_index=True)
    tree_codes = stems.groupby(["plot_code", "tree"]).ngroup()
    return stems.assign(stem_code=np.arange(len(stems)), tree_code=tree_codes)


def _join_covariates(reader: ForestReader, stems: pd.DataFrame, plots: pd.DataFrame | None) -> pd.DataFrame:
    """Join the numeric columns of `plots`: the study's covariates, and the others as candidates."""
    numeric_names = [] if plots is None else list(plots.select_dtypes("float"))
    numeric_names = [name for name in numeric_names if name not in BOUND_COLUMNS]
    covariates = numeric_names if reader.settings.covariates is None else reader.settings.covariates
    headers = match_headers(covariates, numeric_names)
    header_by_column = {
        COVARIATE_PREFIX + name: header
        for name, header in headers.items()
        if COVARIATE_PREFIX + name not in stems
    } | {CANDIDATE_PREFIX + name: name for name in numeric_names if name not in headers.values()}
    for column, header in header_by_column.items():
        if plots is None or header is None:
            name = strip_prefix(column)
            reader.errors.add(
                f"covariates: no table has a numeric column '{name}'."
                f"{format_suggestion(name, numeric_names)} "
                "Add it to the table of plots or of stems."
            )
            continue
        if column.startswith(COVARIATE_PREFIX):
            is_missing = plots[header].isna() & plots["plot"].isin(stems["plot"].unique())
            remedy = "Fill it in, or list only complete columns under `covariates`."
            reader.errors.add_rows(plots, is_missing, header, "a covariate is missing", remedy)
        stems[column] = stems["plot"].map(plots.groupby("plot")[header].first())
    if plots is not None:
        joined_names = format_truncated_list((name for name, header in headers.items() if header), 20)
        reader.notes.append(f"Covariates from plots: {joined_names or 'none'}.")
    return stems


def join_plot_data(
    reader: ForestReader,
    stems: pd.DataFrame,
    rows: pd.DataFrame,
    tables: dict[str, pd.DataFrame],
    default_outline: shapely.Geometry | None,
) -> tuple[pd.DataFrame, Outlines]:
    """Add covariates, `edge_m` and AREA_COLUMNS to `stems`, validate the units, and raise all errors so far.

    `rows` are the measurements behind `stems`. `default_outline` is for the plots without their own.
    """
    stems = _join_covariates(reader, stems, tables.get("plots"))
    outlines, inferred_count = build_outlines(
        stems, tables.get("outline"), tables.get("plots"), default_outline, reader.errors
    )
    area_m2 = sum(outline.area for outline in outlines.values())
    validate_units(rows, stems, area_m2, reader.settings, reader.errors)
    reader.errors.raise_if_any()
    if inferred_count:
        reader.notes.append(
            f"The outline of {inferred_count} of {len(outlines)} plots is inferred from the stems: look at "
            "it in the stem map, and give `outline`, `plot_bounds` or `plot_radius` if it is wrong."
        )
    areas = pd.DataFrame(
        [(outline.area, outline.buffer(-reader.settings.radius).area) for outline in outlines.values()],
        index=list(outlines),
        columns=AREA_COLUMNS,
    )
    return stems.assign(edge_m=compute_edge_distances(stems, outlines)).join(areas, on="plot"), outlines
