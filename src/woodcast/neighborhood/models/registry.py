"""The growth models. Rules, scores, figures and the ensemble derive from `MODELS`."""

from dataclasses import dataclass, field

from woodcast.neighborhood.config import ALL_TREES_BATCH


@dataclass(frozen=True, kw_only=True)
class ModelSpecification:
    """One model, which the rule `fit_<name>` fits to each species in each training set.

    function: its `interface.FitFunction`, as "module:function".
    methods: the labels, by name, of the outputs that are scored on the test trees.
    settings: the dotted names of the study's settings that `function` reads.
    ensemble_priors: the prior weights, by name, of the outputs that are members of the ensemble.
    predictor: the `interface.Predictor` class of its outputs, as "module:class". Members need one.
    """

    name: str
    function: str
    methods: dict[str, str]
    settings: tuple[str, ...] = ()
    ensemble_priors: dict[str, float] = field(default_factory=dict)
    predictor: str | None = None

    def select_batches(self, batches: list[str]) -> list[str]:
        """Only the ensemble is saved, so a model without members is not fitted to all trees."""
        return [batch for batch in batches if self.ensemble_priors or batch != ALL_TREES_BATCH]


BASELINE_METHOD = "baseline"
_PACKAGE = "woodcast.neighborhood.models"

LIKELIHOOD = ModelSpecification(
    name="likelihood",
    function=f"{_PACKAGE}.likelihood.model:fit_likelihood",
    methods={"likelihood_aic": "Likelihood (AICc)", "likelihood_cv": "Likelihood (CV)"},
    settings=("likelihood",),
    ensemble_priors={"none": 0.0, "equivalent": 1 / 6, "conspecific": 1 / 6, "species": 1 / 6},
    predictor=f"{_PACKAGE}.likelihood.growth_model:GrowthModel",
)
MODELS = [
    LIKELIHOOD,
    ModelSpecification(
        name="lasso",
        function=f"{_PACKAGE}.lasso.pair_model:fit_pair_lasso",
        methods={"lasso": "LASSO of pairs"},
        settings=("lasso",),
    ),
    ModelSpecification(
        name="lasso_tree",
        function=f"{_PACKAGE}.lasso.tree_model:fit_tree_lasso",
        methods={"lasso_tree": "LASSO of trees", BASELINE_METHOD: "Size and plot only"},
        ensemble_priors={"lasso_tree": 1 / 2},
        predictor=f"{_PACKAGE}.lasso.tree_model:TreeLasso",
    ),
]

METHOD_LABELS = {name: label for model in MODELS for name, label in model.methods.items()} | {
    "ensemble": "Ensemble"
}
ENSEMBLE_PRIORS = {name: prior for model in MODELS for name, prior in model.ensemble_priors.items()}
PREDICTOR_CLASSES = {
    name: model.predictor
    for model in MODELS
    if model.predictor
    for name in [*model.methods, *model.ensemble_priors]
}

MORTALITY_METHOD_LABELS = {
    BASELINE_METHOD: "Size and plot only",
    "glm": "With crowding",
    "lasso": "With crowding, LASSO",
}
