"""Settings of the optional parts of a neighborhood study: survival, similarity and thinning."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from woodcast.config.base import Settings, Table
from woodcast.neighborhood.input_config import wrap_codes


class SurvivalSettings(Settings):
    """Which stems count as dead, and which species are modelled alone."""

    absent: Literal["censored", "dead"] = Field(
        default="censored",
        description="A stem without any later record. Use `dead` only for files that list living stems "
        "alone; it turns on survival without `dead` codes.",
    )
    min_deaths: int = Field(
        default=30, ge=10, description="Species with fewer deaths, or fewer survivals, are pooled as OTHR."
    )


class SimilaritySettings(Settings):
    """The use of `traits` and `phylogeny`."""

    missing_species: Literal["error", "average"] = Field(
        default="error",
        description="A species of the censuses that lacks a trait or a tip. With `average`, it counts as an "
        "average neighbor, and has no similarity model of its own.",
    )


class ThinningSettings(Settings):
    """The stems to remove: either a list (`remove`) or a `rule`."""

    stand: Literal["census", "new_stems"] = Field(
        default="census",
        description="The stems to thin: each plot's latest census, or the table `new_stems`.",
    )
    remove: Table | None = Field(
        default=None,
        description="A row per stem to remove: tree; optionally plot and stem. Without stem, all of a tree's "
        "stems are removed.",
    )
    rule: Literal["below", "above", "species"] | None = Field(
        default=None,
        description="Remove the smallest stems first, the largest first, or stems of `species` in random "
        "order.",
    )
    basal_area_m2_ha: float | None = Field(
        default=None,
        ge=0,
        description="The basal area at which the rule stops, in each plot. Without it, `rule: species` "
        "removes every stem of `species`.",
    )
    species: list[str] = Field(default=[], description="The only species that the rule may remove.")

    _wrap_species = field_validator("species", mode="before")(wrap_codes)

    @model_validator(mode="after")
    def _validate_selection(self) -> Self:
        if (self.remove is None) == (self.rule is None):
            raise ValueError("thinning needs either `remove` (a table of stems) or `rule`, and not both.")
        if self.remove and (self.species or self.basal_area_m2_ha is not None):
            raise ValueError("`species` and `basal_area_m2_ha` belong to `rule`. Remove them, or `remove`.")
        if self.rule in {"below", "above"} and self.basal_area_m2_ha is None:
            raise ValueError(f"`rule: {self.rule}` needs `basal_area_m2_ha`, the basal area to leave.")
        if self.rule == "species" and not self.species:
            raise ValueError("`rule: species` needs `species`, the list of species to remove.")
        return self
