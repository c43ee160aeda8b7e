"""Settings of a neighborhood study, grouped by the pipeline stage that uses them."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from woodcast.config.base import Settings, Study
from woodcast.neighborhood.extension_config import SimilaritySettings, SurvivalSettings, ThinningSettings
from woodcast.neighborhood.input_config import InputSettings, InputTables, wrap_codes

Range = tuple[float, float]
# A batch is the training sets of one job. These two fit all focal trees, and leave each plot out.
ALL_TREES_BATCH, PLOTS_BATCH = "all", "plots"


class PoolingSettings(Settings):
    """Which neighbor species get a coefficient of their own. The rest are pooled as OTHR."""

    min_pairs: int = Field(
        default=100,
        ge=1,
        description="Pairs with the focal species that it takes, averaged over the training sets.",
    )
    max_species: int = Field(
        default=30,
        ge=1,
        le=200,
        description="At most this many of the commonest, besides the focal species itself.",
    )


class SplitSettings(Settings):
    """How focal trees are divided into test sets. Each training set is the rest."""

    by: Literal["random", "block", "plot", "column"] = Field(
        default="random",
        description="Trees at random within each plot, square blocks, whole plots, or the values of the "
        "`split` column (trees with none, or with `train`, are never tested).",
    )
    count: int = Field(
        default=4, ge=2, le=20, description="Test sets; with `column`, only the number of jobs."
    )
    block_size_m: PositiveFloat | None = Field(
        default=None, description="The side of a block; twice the radius by default."
    )
    seed: int | None = Field(
        default=None, ge=0, lt=2**31, description="Overrides the run's seed for the splits."
    )


class LikelihoodSettings(Settings):
    """The nonlinear model."""

    starts: int = Field(
        default=4,
        ge=1,
        le=8,
        description="Starting points for each fit, besides the next simpler structure's optimum.",
    )
    variance: Literal["constant", "size"] = Field(
        default="constant", description="`size` makes the residual SD a fitted power of the focal tree's DBH."
    )
    bounds: dict[str, Range] = Field(
        default={},
        description="[low, high] for X0 (cm), Xb, C, alpha, beta, `<covariate>:optimum` or "
        "`<covariate>:width`. By default alpha and beta lie in 0 to 4 and the others follow the training "
        "data.",
    )

    @field_validator("bounds")
    @classmethod
    def _validate_bounds(cls, bounds: dict[str, Range]) -> dict[str, Range]:
        for name, (low, high) in bounds.items():
            if name not in {"X0", "Xb", "C", "alpha", "beta"} and not name.endswith((":optimum", ":width")):
                raise ValueError(
                    f"'{name}' takes no bounds. Use X0, Xb, C, alpha, beta, <covariate>:optimum or "
                    "<covariate>:width."
                )
            if low >= high:
                raise ValueError(f"the bounds of {name} must be [low, high], with low below high.")
            if name in {"alpha", "beta"} and (low < -4 or high > 6):
                raise ValueError(f"the bounds of {name} must lie within -4 and 6.")
            if low < 0 and name not in {"alpha", "beta"} and not name.endswith(":optimum"):
                raise ValueError(f"{name} cannot be negative. Raise its lower bound to 0.")
            if name == "C" and low != 0:
                raise ValueError("the lower bound of C must be 0, since a lambda can be 0.")
        return bounds


class LassoSettings(Settings):
    """The paper's LASSO, with a row per pair of a focal tree and a neighbor."""

    repeats: int = Field(default=100, ge=1, le=10_000, description="Cross-validations, each with new folds.")
    fold_by: Literal["trees", "rows"] = Field(
        default="trees", description="`rows`, as in the paper, lets one tree's rows fall into several folds."
    )
    predict_at: Literal["min", "1se"] = Field(
        default="min",
        description="`min` predicts at the lambda with the lowest error over all repeats, and at most the "
        "fastest training tree's growth; `1se`, as in the paper, at lambda.1se of the best repeat. Inference "
        "always uses lambda.1se.",
    )


class UncertaintySettings(Settings):
    """Tests and intervals, from the fit to all focal trees."""

    resamples: int = Field(
        default=400, ge=0, le=100_000, description="Resamples of spatial blocks; 0 for none."
    )
    permutations: int = Field(
        default=999,
        ge=0,
        le=100_000,
        description="Random sign flips of the blocks in each test; 0 for no tests.",
    )
    block_size_m: PositiveFloat | None = Field(
        default=None,
        description="The side of a block. By default the tests use 1.5 to 5 radii and resampling 1 to 4, as "
        "large as leaves enough blocks, and a study of several plots resamples plots too. If set, blocks "
        "alone are resampled.",
    )


class NeighborhoodSettings(InputSettings):
    """Everything but the tables. The notebook functions take these as keywords."""

    covariates: list[str] | None = Field(
        default=None,
        description="Numeric columns of `plots`, `stem_map` or `trees` that affect growth, such as climate. "
        "By default every numeric column of `plots`.",
    )
    pooling: PoolingSettings = Field(default=PoolingSettings(), description="Rare neighbor species.")
    splits: SplitSettings = Field(default=SplitSettings(), description="Training and test sets.")
    folds: int = Field(
        default=10, ge=3, le=50, description="Of every cross-validation within a training set."
    )
    likelihood: LikelihoodSettings = Field(default=LikelihoodSettings(), description="The nonlinear model.")
    lasso: LassoSettings = Field(default=LassoSettings(), description="The paper's LASSO.")
    uncertainty: UncertaintySettings = Field(
        default=UncertaintySettings(), description="Intervals and tests."
    )
    survival: SurvivalSettings = Field(default=SurvivalSettings(), description="Deaths, with `dead`.")
    similarity: SimilaritySettings = Field(
        default=SimilaritySettings(), description="Neighbors' traits and relatedness."
    )
    compare_radii: list[PositiveFloat] | None = Field(
        default=None,
        max_length=12,
        description="Radii in m to compare on the same focal trees: by default a third, two thirds and all "
        "of `radius`; [] for none.",
    )
    climate_candidates: list[str] | None = Field(
        default=None,
        description="Covariates or columns of `plots` for the LASSO to choose among: by default all; [] for "
        "none.",
    )
    leave_plots_out: bool = Field(
        default=True, description="With a `plots` table, also predict each plot from the others."
    )
    lead_with_paper: bool = Field(
        default=False,
        description="Open the report with the answers of the paper's AICc and LASSO, which can mistake plots "
        "and soil for competition.",
    )

    _wrap_names = field_validator("covariates", "climate_candidates", mode="before")(wrap_codes)

    @model_validator(mode="after")
    def _validate_radii(self) -> Self:
        if max(self.compare_radii or [0]) > 100:
            raise ValueError("compare_radii can be at most 100 m.")
        return self

    @model_validator(mode="after")
    def _validate_survival(self) -> Self:
        if self.models_survival and (self.census.sizes == "stem_map" or self.increment_years):
            raise ValueError(
                "survival needs each stem's size in each census. Remove `dead` and `survival`, or else "
                "`census.sizes: stem_map` and `increment_years`."
            )
        return self

    @property
    def models_survival(self) -> bool:
        return bool(self.dead) or self.survival.absent == "dead"

    @property
    def split_batches(self) -> list[str]:
        """The numbered batches, among which the splits are distributed."""
        return [str(number) for number in range(1, self.splits.count + 1)]

    @property
    def split_block_size_m(self) -> float:
        return self.splits.block_size_m or 2 * self.radius

    @property
    def radii(self) -> list[float]:
        thirds = [round(self.radius / 3, 2), round(2 * self.radius / 3, 2), self.radius]
        return sorted(set(thirds if self.compare_radii is None else self.compare_radii))


class NeighborhoodStudy(NeighborhoodSettings, InputTables, Study):
    """Tree growth from mapped neighbors."""

    analysis: Literal["neighborhood"] = Field(description="Selects this analysis.")
    thinning: ThinningSettings | None = Field(
        default=None, description="Predict the remaining trees' growth and survival after a removal."
    )

    @model_validator(mode="after")
    def _validate_thinned_stand(self) -> Self:
        if self.thinning and self.thinning.stand == "new_stems" and self.new_stems is None:
            raise ValueError("thinning.stand is new_stems. Add that table, or use `stand: census`.")
        return self

    @property
    def models_similarity(self) -> bool:
        return self.traits is not None or self.phylogeny is not None

    @property
    def evaluates_extrapolation(self) -> bool:
        return self.plots is not None and self.leave_plots_out

    def list_batches(self, leave_plots_out: bool) -> list[str]:
        return [*self.split_batches, ALL_TREES_BATCH, *([PLOTS_BATCH] if leave_plots_out else [])]
