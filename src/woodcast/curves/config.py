"""Settings of a growth-curve study."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, ValidationInfo, field_validator, model_validator

from woodcast.config.base import Settings, Study, Table, wrap_in_list
from woodcast.curves.models.forms import FORMS, PAPER_FORMS
from woodcast.exceptions import InputError
from woodcast.messages import format_suggestion

HeightUnit = Literal["mm", "cm", "m", "in", "ft"]
AgeUnit = Literal["days", "months", "years", "decades", "centuries"]
TraitSetName = Literal["none", "all", "specific"]
GradeLimits = tuple[PositiveFloat, PositiveFloat, PositiveFloat]


class SpecificTraits(Settings):
    """The traits that predict each parameter. A form ignores parameters that it lacks."""

    alpha: list[str] = Field(default=[], description="Traits for alpha: the asymptote, or the height scale.")
    beta: list[str] = Field(default=[], description="Traits for beta: the rate, in most forms.")
    omega: list[str] = Field(
        default=[], description="Traits for omega: the timing or shape. The spline's later slopes share them."
    )

    _wrap_lists = field_validator("*", mode="before")(wrap_in_list)

    @model_validator(mode="after")
    def _validate_not_empty(self) -> Self:
        if not (self.alpha or self.beta or self.omega):
            raise ValueError("name at least one trait, or remove `specific`.")
        return self


class CrossValidationSettings(Settings):
    """How species are held out. A bare word stands for `{method: ...}`."""

    method: Literal["loso", "kfold", "none"] = Field(
        default="loso",
        description="`loso` leaves out one species at a time; `kfold` leaves out groups of whole species, "
        "which is quicker when there are many; `none` gives in-sample results only.",
    )
    folds: int = Field(default=10, ge=2, le=1000, description="The number of groups for `kfold`.")

    @model_validator(mode="before")
    @classmethod
    def _expand_bare_method(cls, values: Any) -> Any:
        return {"method": values} if isinstance(values, str) else values

    @model_validator(mode="after")
    def _validate_folds(self) -> Self:
        if "folds" in self.model_fields_set and "method" not in self.model_fields_set:
            raise ValueError("`folds` applies to grouped k-fold alone. Add `method: kfold`.")
        return self


class SamplerSettings(Settings):
    """The first run of each fit, with four chains. The convergence gate is fixed."""

    tune: int = Field(default=100, ge=20, le=20_000, description="Warm-up draws in each chain.")
    draws: int = Field(
        default=500,
        ge=20,
        le=20_000,
        description="Kept draws in each chain, at least. Chains too short for the gate are extended.",
    )
    retries: int = Field(
        default=3,
        ge=0,
        le=3,
        description="How often chains that diverge or disagree are started again with smaller steps. With 0, "
        "1, 2 and 3, a fit may take 2, 8, 20 and 60 times `draws` in all.",
    )


class GradeThresholds(Settings):
    """The limits between good, adequate, poor and bad, in that order."""

    r2: GradeLimits = Field(description="r2 above the first is good; below the last it is bad.")
    rmsd: GradeLimits = Field(description="RMSD in cm: below the first is good; above the last it is bad.")
    md: GradeLimits = Field(
        description="Absolute MD in cm: below the first is good; above the last it is bad."
    )

    @model_validator(mode="after")
    def _validate_order(self) -> Self:
        if not 1 >= self.r2[0] >= self.r2[1] >= self.r2[2]:
            raise ValueError("r2 takes three decreasing limits of at most 1, such as [0.75, 0.4, 0.1].")
        if any(list(limits) != sorted(limits) for limits in (self.rmsd, self.md)):
            raise ValueError("rmsd and md each take three increasing limits, such as [50, 100, 200].")
        return self


class GradeSettings(Settings):
    """Grade thresholds. The defaults are the paper's Table 2, which suits shrubs; raise them for trees."""

    naive: GradeThresholds = Field(
        default=GradeThresholds(r2=(0.75, 0.4, 0.1), rmsd=(50, 100, 200), md=(10, 30, 100)),
        description="For the fit to all species. A metric left out keeps its default.",
    )
    held_out: GradeThresholds = Field(
        default=GradeThresholds(r2=(0.4, 0.2, 0.1), rmsd=(100, 200, 500), md=(50, 100, 500)),
        description="For held-out species and other data sets. A metric left out keeps its default.",
    )

    @field_validator("naive", "held_out", mode="before")
    @classmethod
    def _merge_with_defaults(cls, values: Any, info: ValidationInfo) -> Any:
        defaults = cls.model_fields[str(info.field_name)].default
        return defaults.model_dump() | values if isinstance(values, dict) else values


class ExternalDataSettings(Settings):
    """Another data set to predict. A bare name stands for another curves study of this config."""

    name: str = Field(description="A label; without `heights`, the name of the study to predict.")
    heights: Table | None = Field(default=None, description="Its heights: species, age, height.")
    traits: Table | None = Field(default=None, description="Its traits, in the units of this study's.")
    height_unit: HeightUnit | None = Field(default=None, description="Required with `heights`.")
    age_unit: AgeUnit = Field(default="years", description="The unit of its ages.")

    @model_validator(mode="before")
    @classmethod
    def _expand_bare_name(cls, values: Any) -> Any:
        return {"name": values} if isinstance(values, str) else values

    @model_validator(mode="after")
    def _validate_tables(self) -> Self:
        if (self.heights is None) != (self.height_unit is None) or (self.traits and not self.heights):
            raise ValueError("give `heights` and `height_unit` together, or only the name of another study.")
        return self


class PredictionSettings(Settings):
    """What to report for measured species and for `new_species`."""

    target_heights_cm: list[PositiveFloat] = Field(
        default=[100.0], min_length=1, max_length=20, description="Report the age at which each is reached."
    )
    max_age_years: float | None = Field(
        default=None,
        gt=0,
        le=6000,
        description="Where the curves end. By default, at the oldest age measured.",
    )

    reference_ages_years: tuple[PositiveFloat, PositiveFloat] | None = Field(
        default=None,
        description="A young and an old age, at which species' heights and the traits' effects are reported. "
        "By default, the 20th and 90th percentiles of the distinct measured ages.",
    )

    _wrap_lists = field_validator("target_heights_cm", mode="before")(wrap_in_list)

    @model_validator(mode="after")
    def _validate_order(self) -> Self:
        if (ages := self.reference_ages_years) and ages[0] >= ages[1]:
            raise ValueError("`reference_ages_years` takes a young and then an old age, such as [2, 20].")
        return self


class CurvesStudy(Study):
    """Height-growth curves of many species, predicted from their traits."""

    analysis: Literal["curves"] = Field(description="Selects this analysis.")
    heights: Table = Field(
        description="A row per measurement: age, height and, unless there is only one, species; optionally "
        "site and individual. Any other grouping can be mapped to `species`."
    )
    traits: Table | None = Field(
        default=None,
        description="A row per species: species, then numeric or categorical traits. "
        "Without it, only the trait set `none` is fitted.",
    )
    height_unit: HeightUnit = Field(description="The unit of the heights. Results are in cm.")
    age_unit: AgeUnit = Field(default="years", description="The unit of the ages. Results are in years.")
    age_offset_years: float = Field(
        default=0.0,
        ge=0,
        le=100,
        description="Added to every age. For ring counts at breast height, the years taken to reach it.",
    )
    trust_units: bool = Field(
        default=False, description="Accept heights and ages that look implausible for their units."
    )
    species: list[str] = Field(default=[], description="Fit only these species; one is enough.")
    forms: list[str] = Field(
        default=list(PAPER_FORMS),
        min_length=1,
        description=f"Any of {', '.join(FORMS)}. The default is the paper's 11.",
    )
    hierarchy: Literal["regularized", "published"] = Field(
        default="regularized",
        description="`published` has the paper's priors, under which many fits do not converge.",
    )
    specific: SpecificTraits | None = Field(
        default=None, description="Adds the trait set `specific`: your hypothesis for each parameter."
    )
    trait_sets: list[TraitSetName] | None = Field(
        default=None, min_length=1, description="Fit only these. By default, every set that the study has."
    )
    effects: list[Literal["site", "individual"]] | None = Field(
        default=None,
        description="The columns that group the heights: `site`, and `individual` for remeasured plants. By "
        "default, those that the table has, or none under the published hierarchy. `[]` turns them off.",
    )
    validation: CrossValidationSettings = Field(
        default=CrossValidationSettings(), description="Cross-validation over species."
    )
    sampler: SamplerSettings = Field(default=SamplerSettings(), description="Chain lengths and retries.")
    grades: GradeSettings = Field(
        default=GradeSettings(), description="Thresholds for good, adequate, poor and bad."
    )
    validate_on: list[ExternalDataSettings] = Field(
        default=[], description="Other data sets, whose heights are predicted from their traits."
    )
    new_species: Table | None = Field(
        default=None, description="A row per species to predict: species, and the columns of `traits`."
    )
    prediction: PredictionSettings = Field(
        default=PredictionSettings(),
        description="Target heights and ages, for measured species and `new_species`.",
    )
    example_species: str | None = Field(
        default=None,
        description="The species on which every form is drawn. By default, the one with the most ages.",
    )

    _wrap_lists = field_validator("species", "forms", "trait_sets", "effects", "validate_on", mode="before")(
        wrap_in_list
    )

    @field_validator("forms")
    @classmethod
    def _normalize_forms(cls, forms: list[str]) -> list[str]:
        requested_names = {form.casefold() for form in forms}
        for form in forms:
            if form.casefold() not in map(str.casefold, FORMS):
                raise ValueError(
                    f"unknown form '{form}'.{format_suggestion(form, FORMS)} Choose from {', '.join(FORMS)}."
                )
        return [form for form in FORMS if form.casefold() in requested_names]

    @field_validator("effects")
    @classmethod
    def _normalize_effects(cls, effects: list[str] | None) -> list[str] | None:
        """Remove duplicates, and put site before individual."""
        return effects and sorted(set(effects), reverse=True)

    @model_validator(mode="after")
    def _validate_dependencies(self) -> Self:
        requested_sets = set(self.trait_sets or ())
        if self.traits is None and (self.specific or requested_sets - {"none"}):
            raise ValueError("`specific` and trait sets other than `none` need a `traits` table. Add one.")
        if "specific" in requested_sets and self.specific is None:
            raise ValueError("`trait_sets` lists specific, so `specific` must name its traits.")
        names = [dataset.name for dataset in self.validate_on]
        if len(set(names)) < len(names) or self.name in names:
            raise ValueError("each entry of `validate_on` needs a name of its own, other than this study's.")
        return self

    def validate_references(self, studies: Sequence[Study]) -> None:
        known_names = [study.name for study in studies if isinstance(study, CurvesStudy)]
        for entry in self.validate_on:
            if entry.heights is None and entry.name not in known_names:
                raise InputError(
                    f"study '{self.name}': `validate_on` names '{entry.name}', which is not a curves study "
                    f"of this config.{format_suggestion(entry.name, known_names)} "
                    "Correct it, or give its tables."
                )
