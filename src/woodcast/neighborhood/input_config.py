"""The settings of a neighborhood study that its validation uses."""

from itertools import combinations
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from woodcast.config.base import Settings, Table, wrap_in_list
from woodcast.io.text import normalize_name

# The spellings that the status codes `true` and `false` also match.
_BOOLEAN_CODES = {"true": {"yes", "y", "t", "1"}, "false": {"no", "n", "f", "0"}}


def wrap_codes(values: Any) -> Any:
    """As `wrap_in_list`, for codes such as yes and true, which YAML reads as booleans."""
    if values is None:
        return None
    return [str(code) if isinstance(code, bool) else code for code in wrap_in_list(values)]


def normalize_codes(codes: list[str]) -> set[str]:
    """Return the normalized statuses that `codes` match."""
    names = set(map(normalize_name, codes))
    return names.union(*(_BOOLEAN_CODES.get(name, ()) for name in names))


class CensusColumns(Settings):
    """The headers of one census, in a table with a row per stem."""

    year: float = Field(ge=1600, le=2200, description="The census' year, for the rows without a date.")
    dbh: str | None = Field(default=None, description="The column of diameters.")
    girth: str | None = Field(default=None, description="The column of girths, instead of `dbh`.")
    date: str | None = Field(default=None, description="The column of dates.")
    status: str | None = Field(default=None, description="The column of status codes.")
    hom: str | None = Field(default=None, description="The column of heights of measurement.")

    @model_validator(mode="after")
    def _validate_size_column(self) -> Self:
        if (self.dbh is None) == (self.girth is None):
            raise ValueError("a census needs either `dbh` or `girth`, with the header of its column.")
        return self

    @property
    def headers(self) -> dict[str, str]:
        """The file's header for each of woodcast's column names."""
        return self.model_dump(exclude={"year"}, exclude_none=True)


class CensusSettings(Settings):
    """How measurements become growth rates and neighborhoods."""

    sizes: Literal["start", "stem_map"] = Field(
        default="start",
        description="`start` takes focal trees and living neighbors at their size when the growth interval "
        "opens. `stem_map` takes every mapped stem, dead or alive, at the stem map's `dbh`, as the paper "
        "did.",
    )
    shrinking: Literal["keep", "drop"] = Field(
        default="keep",
        description="What to do with trees whose DBH fell. The paper drops them, which keeps only upward "
        "measurement errors.",
    )
    neighbor_window_years: float = Field(
        default=2, ge=0, description="A neighbor needs a live measurement this close to the interval's start."
    )
    repeated_tags: Literal["error", "neighbors"] = Field(
        default="error",
        description="With `neighbors`, rows that share a tag within a census are stems of one tree that "
        "cannot be followed over time. They are neighbors, and not focal.",
    )
    surveyed_area: Literal["census", "plot"] = Field(
        default="census",
        description="`census` detects the parts of a plot that a census omits, as before an enlargement. "
        "`plot` states that every census covers the whole outline.",
    )
    min_neighbor_dbh_cm: float = Field(
        default=0,
        ge=0,
        description="Smaller stems are not neighbors. Set it if they were mapped in places only.",
    )
    min_distance_m: float = Field(
        default=0.5,
        ge=0,
        description="Closer neighbors count as this far away, so that shared coordinates give no infinity. "
        "With 0, as in the paper, stems at the same point are not each other's neighbors.",
    )
    min_interval_years: float = Field(default=0.5, gt=0, description="Shorter growth intervals are left out.")
    max_growth_mm: float = Field(
        default=75, gt=0, description="Faster diameter growth, in mm a year, is left out as a gross error."
    )
    max_shrinkage_mm: float = Field(
        default=10, gt=0, description="Faster shrinkage, in mm a year, is left out as a gross error."
    )
    max_loss: float = Field(
        default=0.25,
        gt=0,
        le=1,
        description="A stem that loses a larger share of its DBH between two measurements is left out, as a "
        "resprout or another stem.",
    )
    min_focal_trees: int = Field(
        default=100, ge=30, description="Species with fewer focal trees are not modelled."
    )


class InputSettings(Settings):
    """The units, codes and survey design of the input tables."""

    dbh_unit: Literal["mm", "cm", "m", "in"] = Field(
        description="The unit of every `dbh`, `girth` and `increment` column."
    )
    coordinate_unit: Literal["m", "dm", "cm", "ft"] = Field(
        default="m", description="The unit of coordinates, distances, outlines and plot sizes."
    )
    azimuth_unit: Literal["degrees", "gon", "radians"] = Field(
        default="degrees", description="The unit of `azimuth`, which runs clockwise from north."
    )
    trust_units: bool = Field(
        default=False, description="Accept sizes, densities or headers that suggest another unit, or girth."
    )
    trust_censuses: bool = Field(
        default=False, description="Accept censuses that look swapped or identical, or whose tags disagree."
    )
    alive: list[str] = Field(
        default=[],
        description="The `status` codes of living stems. Required with that column; `''` stands for an "
        "empty cell.",
    )
    dead: list[str] = Field(
        default=[],
        description="The `status` codes of dead stems. With them, survival is modelled. A stem with any "
        "other code, such as for not found, is censored: its interval is left out.",
    )
    harvested: list[str] = Field(
        default=[],
        description="The `status` codes of stems that were cut. They are censored, even if a later census "
        "records the stump as dead.",
    )
    census_years: list[float] = Field(
        default=[],
        description="A year for each file of `trees`, in order, where they have no date or year column.",
    )
    censuses: list[CensusColumns] = Field(
        default=[], description="The columns of each census, where `trees` has a row per stem."
    )
    increment_years: float | None = Field(
        default=None,
        gt=0,
        description="For one census with increment cores: the years of diameter growth in its column "
        "`increment`.",
    )
    plot_radius: float | None = Field(
        default=None, gt=0, description="As `plot_bounds`, for circular plots centered on x = 0, y = 0."
    )
    plot_bounds: tuple[float, float, float, float] | None = Field(
        default=None, description="[x_min, y_min, x_max, y_max] of every plot that has no outline of its own."
    )
    radius: float = Field(
        default=15,
        gt=0,
        le=100,
        description="Of a neighborhood, in m. Trees nearer to the edge are not focal.",
    )
    census: CensusSettings = Field(default=CensusSettings(), description="Growth rates and neighbors.")

    _wrap_codes = field_validator("alive", "dead", "harvested", mode="before")(wrap_codes)

    @model_validator(mode="after")
    def _validate_status_codes(self) -> Self:
        for first, second in combinations(("alive", "dead", "harvested"), 2):
            if shared := normalize_codes(getattr(self, first)) & normalize_codes(getattr(self, second)):
                codes = [*getattr(self, second), *getattr(self, first)]
                code = next(code for code in codes if normalize_codes([code]) & shared)
                raise ValueError(
                    f"the status code '{code}' is listed under both `{first}` and `{second}`. Keep it in one."
                )
        return self

    @model_validator(mode="after")
    def _validate_ranges(self) -> Self:
        if self.plot_bounds and not all(
            self.plot_bounds[axis] < self.plot_bounds[axis + 2] for axis in (0, 1)
        ):
            raise ValueError(
                "plot_bounds must be [x_min, y_min, x_max, y_max], each minimum below its maximum."
            )
        if self.census.min_distance_m >= self.radius:
            raise ValueError("census.min_distance_m must be below the radius.")
        return self

    @model_validator(mode="after")
    def _validate_layout(self) -> Self:
        if self.plot_bounds and self.plot_radius:
            raise ValueError("plot_bounds and plot_radius are alternatives. Remove one.")
        if self.censuses and (self.census_years or self.increment_years):
            raise ValueError("censuses cannot be combined with census_years or increment_years. Remove one.")
        years = {census.year for census in self.censuses}
        size_headers = {census.dbh or census.girth for census in self.censuses}
        if len(self.censuses) == 1 or min(len(years), len(size_headers)) < len(self.censuses):
            raise ValueError("censuses needs two or more entries, each with its own year and size column.")
        return self


class InputTables(InputSettings):
    """The input tables."""

    trees: Table = Field(
        description="A row per stem and census: tree, dbh, and date or year; species, x and y unless the "
        "stem map has them; optionally plot, stem (within a tree), status, hom (height of measurement) and "
        "split. girth can replace dbh, and distance and azimuth can replace x and y."
    )
    stem_map: Table | None = Field(
        default=None,
        description="A row per stem: tree, x, y; optionally plot, stem, species and split. With "
        "`census.sizes: stem_map` also dbh, and `competes` (false for stems that count in densities only).",
    )
    plots: Table | None = Field(
        default=None,
        description="A row per plot: plot and numeric covariates; optionally x_min, y_min, x_max and y_max.",
    )
    outline: Table | None = Field(
        default=None,
        description="Corners of each plot's polygon: x, y; optionally plot, and order (else the rows' own). "
        "Without it or bounds, the outline is inferred from the stems.",
    )
    new_stems: Table | None = Field(
        default=None,
        description="A stem map to predict growth for, in the study's units: tree, species, x, y, dbh; "
        "optionally plot, stem, status and covariates.",
    )
    new_plots: Table | None = Field(
        default=None, description="As `plots`, for the plots of `new_stems`; by default `plots` itself."
    )
    new_outline: Table | None = Field(default=None, description="As `outline`, for the plots of `new_stems`.")
    traits: Table | None = Field(
        default=None,
        description="A row per species: species and numeric traits. A neighbor's effect can then depend on "
        "its traits, and on their distance from the focal species'.",
    )
    phylogeny: Table | None = Field(
        default=None,
        description="A Newick file with branch lengths and a tip for each species; only `path` applies. A "
        "neighbor's effect can then depend on its distance from the focal species in that tree.",
    )
    published: Table | None = Field(
        default=None,
        description="Results to set ours beside: quantity, species, split, item, value. `source: rainier` "
        "gives the authors'.",
    )

    @model_validator(mode="after")
    def _validate_table_dependencies(self) -> Self:
        if self.census.sizes == "stem_map" and self.stem_map is None:
            raise ValueError("census.sizes: stem_map needs a stem_map table with a dbh column.")
        if self.census_years and len(self.census_years) != len(self.trees.path) * max(
            1, len(self.trees.sheet)
        ):
            raise ValueError(
                "census_years needs one year for each file or sheet of trees, in the same order."
            )
        if self.new_stems is None and (self.new_plots or self.new_outline):
            raise ValueError("new_plots and new_outline describe new_stems. Add that table, or remove them.")
        return self
