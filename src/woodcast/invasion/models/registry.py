"""The models, in the order of tables and legends. It imports no implementation."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from woodcast.invasion.config import InvasionStudy

type DecisionRule = Literal["published", "tuned", "fixed"]

_PACKAGE = "woodcast.invasion.models"
_KEY_MODEL = f"{_PACKAGE}.keys.model:KeyModel"
_TREE_MODEL = f"{_PACKAGE}.keys.model:TreeModel"


@dataclass(frozen=True)
class ModelSpec:
    """One model.

    fit_function: "module:function", from a `TrainingFold` to a `FitResult`.
    model_class: "module:class" of the fitted `Model`. A JsonRecord, unless `is_forest`.
    rules: its decision rules. "tuned" needs out-of-bag predictions in the `FitResult`.
    condition: whether a study has the model.
    settings: the study's settings that `fit_function` reads, and `condition` unless `is_forest`.
    is_forest: whether it has a `fit_forest` job and a forest.npz. `fit_simple_models` fits the rest.
    surrogate_of: a forest that this model approximates. It shares that forest's job and thresholds.
    is_compared: whether the performance tables and figures include it.
    key_file: the stem of its file in keys/, for a `QuestionModel`.
    """

    name: str
    label: str
    _: KW_ONLY
    fit_function: str
    model_class: str
    rules: tuple[DecisionRule, ...]
    condition: Callable[[InvasionStudy], object] = lambda study: True
    settings: tuple[str, ...] = ()
    is_forest: bool = False
    surrogate_of: str | None = None
    is_compared: bool = True
    key_file: str | None = None


def _create_key_spec(name: str, label: str, function_name: str, key_file: str | None = None) -> ModelSpec:
    return ModelSpec(
        name,
        label,
        fit_function=f"{_PACKAGE}.keys.training:{function_name}",
        model_class=_KEY_MODEL,
        rules=("fixed",),
        condition=lambda study: study.key_files.key,
        settings=("key_files",),
        key_file=key_file,
    )


KEY = _create_key_spec("key", "Key", "fit_key")
MODIFIED_KEY = _create_key_spec("modified_key", "Modified key", "fit_modified_key", key_file="modified_key")
KEY_MATRIX = _create_key_spec("key_matrix", "Key with matrix", "fit_key_with_matrix", key_file="matrix")
CART = ModelSpec(
    "cart",
    "CART",
    fit_function=f"{_PACKAGE}.cart:fit_cart",
    model_class=_TREE_MODEL,
    # Its few leaves vary too much between samples for thresholds tuned on them to generalize.
    rules=("published",),
    key_file="cart",
)
FOREST = ModelSpec(
    "forest",
    "Random forest",
    fit_function=f"{_PACKAGE}.forest.training:fit_forest",
    model_class=f"{_PACKAGE}.forest.model:Forest",
    rules=("published", "tuned"),
    settings=("forest",),
    is_forest=True,
)
PRINTABLE_KEY = ModelSpec(
    "printable_key",
    "Printable key",
    fit_function=f"{_PACKAGE}.printable_key:fit_printable_key",
    model_class=f"{_PACKAGE}.keys.model:SurrogateModel",
    rules=FOREST.rules,
    surrogate_of=FOREST.name,
    is_compared=False,
    key_file="printable_key",
)
FOREST_WITHOUT_HISTORY = ModelSpec(
    "forest_without_history",
    "Random forest without history",
    fit_function=f"{_PACKAGE}.forest.training:fit_forest_without_history",
    model_class=FOREST.model_class,
    rules=FOREST.rules,
    condition=lambda study: study.history or study.naturalized_elsewhere,
    settings=FOREST.settings,
    is_forest=True,
    is_compared=False,
)

MODELS = {
    spec.name: spec
    for spec in (KEY, MODIFIED_KEY, KEY_MATRIX, CART, FOREST, PRINTABLE_KEY, FOREST_WITHOUT_HISTORY)
}
FOREST_MODELS = [spec for spec in MODELS.values() if spec.is_forest]
SIMPLE_MODELS = [spec for spec in MODELS.values() if not spec.is_forest and not spec.surrogate_of]
COMPARED_MODEL_NAMES = [name for name, spec in MODELS.items() if spec.is_compared]


def list_with_surrogates(name: str) -> list[ModelSpec]:
    """Return the model with this name, followed by its surrogates."""
    return [MODELS[name], *(spec for spec in MODELS.values() if spec.surrogate_of == name)]


def list_forest_names(study: InvasionStudy) -> list[str]:
    return [spec.name for spec in FOREST_MODELS if spec.condition(study)]
