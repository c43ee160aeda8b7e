"""Reading of a forest's tables into cm and m, with the validations that need only one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from woodcast.exceptions import InputError
from woodcast.io.text import normalize_header, normalize_name
from woodcast.messages import format_truncated_list
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.input_config import CensusColumns, normalize_codes
from woodcast.neighborhood.preprocessing import hints, layouts
from woodcast.neighborhood.preprocessing.columns import (
    BOUND_COLUMNS,
    COVARIATE_PREFIX,
    DEFAULT_PLOT,
)
from woodcast.neighborhood.preprocessing.units import CM_PER_UNIT, M_PER_UNIT
from woodcast.validation.columns import SPECIES_COLUMN, Column, OtherColumns
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import format_name_hints, match_names
from woodcast.validation.tables import TableSource, parse_table_settings

MAX_ROWS = 20_000_000

_STEM_COLUMNS = {
    column.name: column
    for column in [
        Column("tree", "text"),
        Column("stem", "text"),
        Column("plot", "name", hint=hints.PLOT_HINT),
        Column("quadrat", "text", aliases=hints.QUADRAT_ALIASES),
        SPECIES_COLUMN,
        Column("status", "text", hint=hints.STATUS_HINT),
        Column("date", "date", aliases=("ExactDate",)),  # ForestGEO's `date` counts days since 1960
        Column("split", "name"),
        Column("competes", "boolean"),
        *(Column(name, "number", is_continuous=True) for name in ("dbh", "girth")),
        *(Column(name, "number") for name in ("x", "y", "year", "hom")),
    ]
}
_LAYOUT_HINT = (
    "`girth` can replace `dbh`, and `distance` and `azimuth` can replace `x` and `y`. For a size column per "
    "census, set `censuses`."
)
_NUMBER_WITH_UNIT_PATTERN = r"[-+]?\d[\d.,]*\s*[^\d\s.,][^\s]{0,7}"


def _create_column(name: str, required: bool) -> Column:
    """Return the column of a stem table. One that `_STEM_COLUMNS` lacks is a number."""
    return replace(_STEM_COLUMNS.get(name, Column(name, "number")), required=required)


@dataclass(kw_only=True)
class ForestReader(ValidationContext):
    """Reads tables in a study's units, and collects their errors and notes.

    has_invalid_cells: whether an unparsable cell was read as missing, which would mislead later validations.
    """

    settings: NeighborhoodSettings
    has_invalid_cells: bool = False

    def _read_in_metres(
        self, source: TableSource, columns: list[Column], label: str, others: OtherColumns = "drop"
    ) -> pd.DataFrame:
        error_count = len(self.errors.messages)
        table = self.read_table(source, columns, label, others)
        self.has_invalid_cells |= len(self.errors.messages) > error_count
        if len(table) > MAX_ROWS:
            raise InputError(
                f"{label} has {len(table):,} rows; the limit is {MAX_ROWS:,}. Divide it by plot."
            )
        for name in {"x", "y", *BOUND_COLUMNS} & set(table):
            # Rounding gives a point the same coordinates in every input unit.
            table[name] = (table[name] * M_PER_UNIT[self.settings.coordinate_unit]).round(9)
        return table

    def _read_with_substitutes(self, source: TableSource, columns: list[Column], label: str) -> pd.DataFrame:
        """Read `columns`, or `layouts.SUBSTITUTES` in the files that lack one.

        The standard columns are requested first, because required columns select a workbook's sheet.
        """
        try:
            return self._read_in_metres(source, columns, label)
        except InputError as error:
            standard_error = error
        replaceable = [column for column in columns if column.name in layouts.SUBSTITUTES]
        names = dict.fromkeys(name for column in replaceable for name in layouts.SUBSTITUTES[column.name])
        relaxed = [replace(column, required=False) if column in replaceable else column for column in columns]
        relaxed += [_create_column(name, False) for name in names]
        try:
            table = self._read_in_metres(source, relaxed, label)
        except InputError:
            if names.keys() & map(normalize_header, parse_table_settings(source, label).columns):
                raise
            raise standard_error from None
        for file, headers in table.attrs["headers"].items():
            for name in (column.name for column in replaceable if column.required):
                if name not in headers and not headers.keys() >= set(layouts.SUBSTITUTES[name]):
                    if f"'{name}'" not in str(standard_error):
                        raise InputError(f"{file} has no column '{name}'. Map it with `columns`.")
                    raise InputError(f"{standard_error} {_LAYOUT_HINT}")
        return table

    def _convert_layout(self, table: pd.DataFrame, censuses: Sequence[CensusColumns]) -> pd.DataFrame:
        """Return a row per measurement, with `has_status`: whether its census has a status column."""
        if not self.settings.trust_units:
            for name in [census.dbh for census in censuses if census.dbh] or ["dbh"]:
                layouts.validate_diameter_header(table, name, self.errors)
        if {"distance", "azimuth"} <= set(table):
            table["distance"] *= M_PER_UNIT[self.settings.coordinate_unit]
            table = layouts.convert_polar_coordinates(table, self.settings.azimuth_unit, self.errors)
        if {"quadrat", "x", "y"} <= set(table):
            hints.validate_quadrat_coordinates(table, self.errors)
        if censuses:
            table = layouts.stack_census_columns(table, censuses, self.errors)
        else:
            files = table["_file"][table["status"].notna()].unique() if "status" in table else []
            table["has_status"] = table["_file"].isin(files)
        table = layouts.convert_girths(table) if "girth" in table else table
        return table.drop(columns=["quadrat", "distance", "azimuth"], errors="ignore")

    def read_stems(
        self,
        source: TableSource,
        label: str,
        required: list[str],
        optional: list[str],
        censuses: Sequence[CensusColumns] = (),
    ) -> pd.DataFrame:
        """Read a table of stems, with any covariates that it has, and add `dbh_cm` and `alive`."""
        covariates = self.settings.covariates or []
        if reserved := [name for name in covariates if normalize_header(name) in _STEM_COLUMNS]:
            raise InputError(
                f"covariates: '{reserved[0]}' is one of woodcast's own columns. "
                "Use a copy under another name."
            )
        columns = [_create_column(name, name in required) for name in [*required, *optional, "quadrat"]]
        columns += [_create_column(name, False) for name in covariates]
        columns += [
            replace(_STEM_COLUMNS[name], name=header, aliases=(), hint=None)
            for census in censuses
            for name, header in census.headers.items()
        ]
        columns = list({normalize_header(column.name): column for column in columns}.values())
        table = self._read_with_substitutes(source, columns, label)
        optional = [column.name for column in columns if not column.required and column.name in table]
        table = table.drop(columns=[name for name in optional if table[name].isna().all()])
        table = table.rename(columns={name: COVARIATE_PREFIX + name for name in covariates})
        table = self._convert_layout(table, censuses)
        if "plot" in table:
            is_stem = table["tree"].notna() & table.filter(["x", "dbh"]).notna().any(axis=1)
            self.errors.add_rows(
                table, is_stem & table["plot"].isna(), "plot", "the plot is missing", "Fill it in."
            )
        if "stem" in table:
            table["stem"] = table["stem"].fillna("")
        if "dbh" in table:
            remedy = "If this is a code for no measurement, list it under the table's `missing`."
            self.errors.add_rows(table, table["dbh"] < 0, "dbh", "a diameter cannot be negative", remedy)
            table["dbh_cm"] = (table["dbh"] * CM_PER_UNIT[self.settings.dbh_unit]).round(9)
        has_status = table.pop("has_status")
        table["alive"] = True
        if has_status.any():
            table.loc[has_status, "alive"] = self._parse_status(table[has_status], label)
        return table

    def _parse_status(self, table: pd.DataFrame, label: str) -> pd.Series:
        """Return whether each row's status is one of the `alive` codes."""
        status = table["status"].fillna("")  # `alive: [""]` suits files that mark only dead stems
        row_counts = status.value_counts().sort_index()
        accepted_codes = normalize_codes(self.settings.alive)
        alive_codes = [code for code in row_counts.index if normalize_name(code) in accepted_codes]
        other_codes = format_truncated_list(
            (f"'{code}' ({count:,} rows)" for code, count in row_counts.drop(alive_codes).items()), 12
        )
        if not alive_codes:
            self.errors.add(
                f"{table['_file'].iloc[0]}: the status column holds {other_codes}. "
                "List the codes of living stems in the study's settings, such as `alive: [A]`."
            )
            return pd.Series(True, table.index)
        if other_codes:
            self.notes.append(f"In {label}, these status codes count as not alive: {other_codes}.")
        return status.isin(alive_codes)

    def parse_times(self, table: pd.DataFrame) -> pd.Series:
        """Return each row's time in years: from its date, else its year, else its file's census year."""
        times = pd.Series(np.nan, table.index)
        if "date" in table:
            times = 1970 + (table["date"] - pd.Timestamp("1970-01-01")).dt.days / 365.25
        midyear_offset = 0.5 if "date" in table else 0.0
        if "year" in table:
            is_invalid = table["year"].notna() & ~table["year"].between(1600, 2200)
            remedy = "Give four digits, such as 2018."
            self.errors.add_rows(table, is_invalid, "year", "not a calendar year", remedy)
            times = times.fillna(table["year"] + midyear_offset * (table["year"] % 1 == 0))
        year_by_file = dict(zip(table["_file"].unique(), self.settings.census_years, strict=False))
        times = times.fillna(table["_file"].map(year_by_file).astype(float) + midyear_offset)
        for file, has_time in times.notna().groupby(table["_file"]).any().items():
            if not has_time and not self.has_invalid_cells:
                self.errors.add(
                    f"{file} has no date or year. Name its column with `columns: {{date: ...}}` or "
                    "`columns: {year: ...}`, or give a year for each file in `census_years`."
                )
        return times

    def read_plots(self, source: TableSource, label: str) -> pd.DataFrame:
        numeric_columns = [*BOUND_COLUMNS, *(self.settings.covariates or [])]
        columns = [Column("plot", "name"), *(Column(name, "number", False) for name in numeric_columns)]
        table = self._read_in_metres(source, columns, label, others="infer")
        has_values = table.select_dtypes("float").notna().any(axis=1)
        is_ambiguous = (table["plot"].duplicated(keep=False) | table["plot"].isna()) & has_values
        self.errors.add_rows(
            table, is_ambiguous, "plot", "each plot needs one row, with its name", "Keep one."
        )
        for name in table.select_dtypes("str").columns.difference(["plot", "_file"]):
            has_unit = table[name].dropna().str.fullmatch(_NUMBER_WITH_UNIT_PATTERN)
            if self.settings.covariates is None and has_unit.all() and len(has_unit):
                remedy = "Leave the bare number, or list the column under the table's `ignore`."
                self.errors.add_rows(
                    table, table[name].notna(), name, "a covariate cannot hold a unit", remedy
                )
        if 0 < len(set(BOUND_COLUMNS) & set(table)) < len(BOUND_COLUMNS):
            self.errors.add(
                f"{table['_file'].iloc[0]}: a plot's extent needs all of {', '.join(BOUND_COLUMNS)}. "
                "Add the rest."
            )
        return table

    def read_corners(self, source: TableSource, label: str) -> pd.DataFrame:
        optional = [Column("plot", "name", False), Column("order", "number", False)]
        table = self._read_in_metres(source, [Column("x", "number"), Column("y", "number"), *optional], label)
        corners = table[table[["x", "y"]].notna().any(axis=1)]
        is_missing = corners.isna()
        if not self.has_invalid_cells:
            for name in table:
                self.errors.add_rows(
                    corners, is_missing[name], name, "a corner needs this value", "Fill it in."
                )
        self.has_invalid_cells |= bool(is_missing.any(axis=None))
        return table

    def match_plot_names(self, tables: dict[str, pd.DataFrame], stems: pd.DataFrame) -> None:
        """Give the plots of `plots` and `outline` their spelling in `stems`, in place.

        No later validation is reliable with invalid cells, so their errors are raised here.
        """
        for label in ("plots", "outline"):
            if label in tables and "plot" in tables[label]:
                tables[label] = tables[label].assign(plot=self._match_plot_column(tables[label], stems))
        if self.has_invalid_cells:
            self.errors.raise_if_any()

    def _match_plot_column(self, table: pd.DataFrame, stems: pd.DataFrame) -> pd.Series | str:
        """If the stems have no `plot` column, a table of one plot matches whatever its name."""
        stem_plots = list(stems["plot"][stems["tree"].notna()].dropna().unique())
        if stem_plots == [DEFAULT_PLOT] and table["plot"].nunique() == 1:
            return DEFAULT_PLOT
        matches = match_names(table["plot"], stem_plots)
        if missing_plots := set(stem_plots) - set(matches):
            name_hints = format_name_hints(missing_plots, table["plot"].dropna())
            self.errors.add(
                f"{table['_file'].iloc[0]}, column 'plot': no row for "
                f"{format_truncated_list(name + hint for name, hint in name_hints.items())}. Add each plot, "
                "spelled as in the table of stems, which needs a `plot` column too."
            )
        return matches.fillna(table["plot"])
