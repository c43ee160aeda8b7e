"""Settings of an invasion study, grouped by the pipeline stage that uses them."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from woodcast.config.base import Settings, Source, Study, Table, wrap_in_list
from woodcast.config.datasets import load_manifest
from woodcast.paths import ROOT_DIRECTORY

EXAMPLE_KEY_DIRECTORY = ROOT_DIRECTORY / "resources" / "keys"
EXAMPLE_PREFIX = "example:"
# The tables of species that no fit uses, each with the setting that holds its own native ranges.
NEW_SPECIES_TABLES = {"external": "external_ranges", "candidates": "candidate_ranges"}


class ExternalMarker(Settings):
    """Marks the external species within the species table."""

    column: str = Field(description="The column that marks them. It is never a predictor.")
    values: list[StrictBool | str] = Field(
        default=[True], min_length=1, description="The values that mean external. The others train."
    )

    _wrap_lists = field_validator("values", mode="before")(wrap_in_list)


class FoldSettings(Settings):
    """Cross-validation."""

    count: int | None = Field(
        default=None, ge=2, le=50, description="Number of folds: by default 10, or 5 above 1,000 species."
    )
    group: str | None = Field(
        default=None,
        description="Keep a `genus`, a `family` or any other column's groups together, in folds and in the "
        "forest's bootstrap samples. By default the genus, if that makes enough groups; `species` keeps "
        "nothing together. Without a genus column, the genus is the name's first word.",
    )


class ForestSettings(Settings):
    """The random forest."""

    trees: int = Field(default=1000, ge=50, le=5000, description="Number of trees; the paper grew 1,000.")
    prior: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="Prior probability of not naturalizing. By default the training species' share, as in "
        "the paper, where it was 0.72.",
    )


class KeyFiles(Settings):
    """YAML keys. `example:<name>` stands for an example in woodcast's resources/keys."""

    key: str | None = Field(
        default=None, description="The key. Without it, the three key models are left out."
    )
    modified_key: str | None = Field(
        default=None,
        description="Steps that replace one branch of the key, or a whole key. Fitted if not given.",
    )
    matrix: str | None = Field(
        default=None,
        description="A matrix for the species that the key leaves undecided. Fitted if not given.",
    )

    @model_validator(mode="after")
    def _validate_dependencies(self) -> Self:
        if self.key is None and (self.modified_key or self.matrix):
            raise ValueError("`modified_key` and `matrix` require `key`. Set it too.")
        return self

    def resolve_paths(self) -> dict[str, Path]:
        """Return the path of each file that is set, by setting name."""
        return {
            setting: EXAMPLE_KEY_DIRECTORY / f"{name.removeprefix(EXAMPLE_PREFIX).strip()}.yaml"
            if name.startswith(EXAMPLE_PREFIX)
            else Path(name)
            for setting, name in self
            if name
        }


class ErrorLimits(Settings):
    """The highest error rates that the tuned rule may have, as fractions."""

    biological_error: float = Field(
        default=0.1, gt=0, le=1, description="Naturalizers accepted, over species classified."
    )
    horticultural_error: float = Field(
        default=0.2, gt=0, le=1, description="Non-naturalizers rejected, over species classified."
    )
    missed_naturalizers: float = Field(
        default=0.1, gt=0, le=1, description="Naturalizers accepted, over all naturalizers."
    )
    accepted_naturalizers: float = Field(
        default=0.1, gt=0, le=1, description="Naturalizers accepted, over species accepted."
    )


class DecisionSettings(Settings):
    """From probabilities to decisions. Changing these refits nothing."""

    rule: Literal["tuned", "published"] = Field(
        default="tuned", description="The rule that screens candidates. Both are always evaluated."
    )
    limits: ErrorLimits = Field(default=ErrorLimits(), description="The error limits.")
    confidence: float = Field(
        default=0.9,
        ge=0.5,
        lt=1,
        description="The probability with which the tuned rule must keep all limits at once on new species. "
        "Higher is safer and classifies fewer species.",
    )
    accept_below: float = Field(
        default=0.12, ge=0, le=1, description="The published rule accepts below this probability."
    )
    reject_from: float = Field(
        default=0.28, ge=0, le=1, description="The published rule rejects from this probability."
    )
    min_answered: float = Field(
        default=0.5,
        gt=0,
        le=1,
        description="A plant needs this share of the predictors answered, both by count and by importance. "
        "With less, it gets further analysis.",
    )

    @model_validator(mode="after")
    def _validate_threshold_order(self) -> Self:
        if self.accept_below > self.reject_from:
            raise ValueError("`accept_below` must not exceed `reject_from`.")
        return self


class InvasionStudy(Study):
    """Which non-native plants will naturalize, after Kapler et al. (2012)."""

    analysis: Literal["invasion"] = Field(description="Selects this analysis.")
    species: Table = Field(
        description="A row per species: `species`, `naturalized` (yes or no; blank if uncertain) and "
        "predictors."
    )
    naturalized: list[str] | None = Field(
        default=None,
        min_length=1,
        description="For a graded outcome, the codes that mean naturalized. Every other code means not "
        "naturalized.",
    )
    blank_outcome: StrictBool | None = Field(
        default=None,
        description="What a blank `naturalized` means: `false` for a list that marks only naturalizers. By "
        "default, uncertain.",
    )
    native_ranges: Table | None = Field(
        default=None, description="A row per `species` and native `region`, from which G-values are computed."
    )
    neighbors: dict[str, str] = Field(
        default={}, description="For a region without training species, the region whose share it borrows."
    )
    naturalized_elsewhere: Table | None = Field(
        default=None,
        description="A row per `species` and `region` where it has naturalized. The number of regions other "
        "than the study's own becomes a history predictor.",
    )
    region: list[str] = Field(
        default=[],
        description="The study's own region, under every name that it or its parts have in "
        "`naturalized_elsewhere`. Those rows are never used. With `source: iowa`, the state.",
    )
    predictors: list[str] | None = Field(
        default=None,
        description="The columns to predict from, besides the G-value. By default all, except row numbers, "
        "free text and constants.",
    )
    trusted_predictors: list[str] = Field(
        default=[],
        description="Columns or regions that the check refuses for giving the outcome away, but that would "
        "be known for a plant that has never been grown in the region.",
    )
    history: list[str] = Field(
        default=[],
        description="Predictors that record invasion history. The forest is also judged without them.",
    )
    external: Table | None = Field(
        default=None,
        description="Species for external validation, laid out like `species`. They may be from another "
        "region.",
    )
    external_ranges: Table | None = Field(
        default=None, description="Native ranges of external species, if `native_ranges` lacks them."
    )
    external_marker: ExternalMarker | None = Field(
        default=None, description="Or a column of `species` that marks the external ones."
    )
    candidates: Table | None = Field(
        default=None,
        description="Species to screen: `species`, predictors, and optionally `native_regions`, separated by "
        "semicolons.",
    )
    candidate_ranges: Table | None = Field(
        default=None, description="Native ranges of candidates, laid out like `native_ranges`."
    )
    folds: FoldSettings = Field(default=FoldSettings(), description="Cross-validation.")
    forest: ForestSettings = Field(default=ForestSettings(), description="The random forest.")
    key_files: KeyFiles = Field(default=KeyFiles(), description="The key, its modification and its matrix.")
    decisions: DecisionSettings = Field(
        default=DecisionSettings(), description="Thresholds and error limits."
    )
    permutations: int = Field(
        default=999, ge=99, le=99_999, description="Permutations in each test among models."
    )

    _wrap_lists = field_validator(
        "naturalized", "region", "predictors", "trusted_predictors", "history", mode="before"
    )(wrap_in_list)

    @model_validator(mode="before")
    @classmethod
    def _fill_region_from_source(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("source") is not None:
            source = Source.model_validate(values["source"])
            if source.dataset == "iowa":
                return {"region": source.state} | values
        return values

    @model_validator(mode="after")
    def _validate_dependencies(self) -> Self:
        dependencies = [
            ("naturalized_elsewhere", "region"),
            ("neighbors", "native_ranges"),
            ("external_ranges", "native_ranges"),
            ("external_ranges", "external"),
            ("candidate_ranges", "native_ranges"),
            ("candidate_ranges", "candidates"),
        ]
        messages = [
            f"`{setting}` needs `{required}`."
            for setting, required in dependencies
            if getattr(self, setting) and not getattr(self, required)
        ]
        if messages:
            raise ValueError(" ".join(messages))
        return self

    @property
    def stand_in_note(self) -> str:
        """How the study's public data differ from the paper's, or "" for a user's own data."""
        return " ".join(filter(None, (load_manifest()[name].stand_in for name in self.datasets)))
