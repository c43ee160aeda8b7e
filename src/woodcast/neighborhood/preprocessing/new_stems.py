"""Validation of a stem map to predict growth for."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from woodcast.exceptions import InputError
from woodcast.io.writers import write_table
from woodcast.messages import format_truncated_list
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.preprocessing.columns import (
    DEFAULT_PLOT,
    STEM_KEYS,
    format_stem_ids,
    list_covariates,
    select_first_reason,
)
from woodcast.neighborhood.preprocessing.neighbor_search import validate_pair_count
from woodcast.neighborhood.preprocessing.reader import ForestReader
from woodcast.neighborhood.preprocessing.serialization import write_stem_table
from woodcast.neighborhood.preprocessing.stems import assign_stem_codes, join_plot_data
from woodcast.validation.names import format_name_hints, match_names
from woodcast.validation.summary import ValidationSummary
from woodcast.validation.tables import TableSource

_LABEL = "new_stems"


@dataclass(frozen=True)
class NewStemSources:
    """The input tables of a new stem map.

    study_plots: replaces a missing `plots` if the stems are in the study's plots, or lack a covariate.
    """

    stems: TableSource
    plots: TableSource | None
    outline: TableSource | None
    study_plots: TableSource | None


@dataclass(frozen=True)
class StudyNames:
    """The names in the fitted study, to which a new stem map's are matched."""

    species: list[str]
    plots: list[str]
    covariates: list[str]


@dataclass(frozen=True)
class Stand:
    """The living stems of a validated stem map, in cm and m, with names spelled as in the study."""

    stems: pd.DataFrame
    excluded: pd.DataFrame
    summary: ValidationSummary

    def save(self, paths: Mapping[str, str]) -> None:
        """Write each field to the path of its name."""
        write_stem_table(self.stems, paths["stems"])
        write_table(self.excluded, paths["excluded"])
        self.summary.save(paths["summary"])


def _read_plot_tables(
    reader: ForestReader, sources: NewStemSources, rows: pd.DataFrame, names: StudyNames
) -> dict[str, pd.DataFrame]:
    tables = {}
    if sources.plots is not None:
        tables["plots"] = reader.read_plots(sources.plots, "new_plots")
    elif sources.study_plots is not None:
        is_in_study_plots = "plot" in rows and match_names(rows["plot"], names.plots).notna().all()
        if is_in_study_plots or len(list_covariates(rows)) < len(names.covariates):
            tables["plots"] = reader.read_plots(sources.study_plots, "plots")
    if sources.outline is not None:
        tables["outline"] = reader.read_corners(sources.outline, "new_outline")
    return tables


def _select_usable_rows(reader: ForestReader, rows: pd.DataFrame) -> pd.DataFrame:
    conditions = {f"no {name}": rows[name].isna() for name in ("tree", "species", "x", "y")}
    conditions |= {"not recorded as alive": ~rows["alive"], "no diameter": ~(rows["dbh"] > 0)}
    reasons = select_first_reason(rows.index, conditions)
    rows_with_ids = rows.assign(id=format_stem_ids(rows))
    usable = reader.exclusions.drop_rows(_LABEL, rows_with_ids, reasons.notna(), reasons, "id")
    reader.errors.add_rows(
        usable,
        usable.duplicated(STEM_KEYS, keep=False),
        "tree",
        "this stem appears twice",
        "Give each stem one row, or tell them apart with `columns: {stem: ...}` or `columns: {plot: ...}`.",
    )
    if usable.empty:
        reader.errors.add(
            f"{rows['_file'].iloc[0]} has no living stem with species, position and diameter. Add some."
        )
        reader.errors.raise_if_any()
    return usable


def _match_species(reader: ForestReader, rows: pd.DataFrame, study_species: list[str]) -> pd.Series:
    matches = match_names(rows["species"], study_species)
    hints = format_name_hints(rows["species"][matches.isna()], study_species)
    unknown_species = format_truncated_list((name + hint for name, hint in hints.items()), 15)
    if matches.isna().all():
        raise InputError(
            f"{rows['_file'].iloc[0]}: no species is one of the study's: {unknown_species}. "
            "Use the same names."
        )
    if unknown_species:
        reader.notes.append(
            f"In {_LABEL}, these species are new to the study and count as rare neighbors: {unknown_species}."
        )
    return matches.fillna(rows["species"])


def read_new_stems(sources: NewStemSources, names: StudyNames, settings: NeighborhoodSettings) -> Stand:
    reader = ForestReader(settings=settings.model_copy(update={"covariates": names.covariates}))
    required, optional = ["tree", "species", "x", "y", "dbh"], ["plot", "stem", "status"]
    rows = reader.read_stems(sources.stems, _LABEL, required, optional)
    tables = _read_plot_tables(reader, sources, rows, names)
    rows = rows.assign(plot=rows.get("plot", DEFAULT_PLOT), stem=rows.get("stem", ""))
    rows["plot"] = match_names(rows["plot"], names.plots).fillna(rows["plot"])
    reader.match_plot_names(tables, rows)

    usable = _select_usable_rows(reader, rows)
    stems = assign_stem_codes(usable.assign(species=_match_species(reader, usable, names.species)))
    stems, _ = join_plot_data(reader, stems, usable, tables, default_outline=None)
    validate_pair_count(stems, stems.assign(eligible=True), settings.radius)
    stems = stems.drop(columns=["_file", "_row", "id"])
    stems.attrs = {}
    usage = reader.exclusions.count_rows(_LABEL, reader.row_counts[_LABEL])
    excluded = reader.exclusions.to_frame().query("table != 'plots'")  # the census lists those rows
    excluded = excluded.drop_duplicates()
    return Stand(stems, excluded, ValidationSummary(tables=[usage], notes=reader.notes))
