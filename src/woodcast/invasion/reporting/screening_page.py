"""The offline screening page: one HTML file that embeds the forest and runs it in the browser."""

import base64
import gzip
from dataclasses import asdict
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from woodcast.invasion.evaluation.annotations import MAX_LISTED_CONTRIBUTIONS, MIN_LISTED_CONTRIBUTION
from woodcast.invasion.evaluation.labels import (
    describe_decision_outcome,
    describe_limit_answer,
    describe_performance,
    describe_rule,
)
from woodcast.invasion.evaluation.lookup import get_row
from woodcast.invasion.evaluation.metrics import assess_limits
from woodcast.invasion.evaluation.screening import ScreeningModel
from woodcast.invasion.models.encoding import Term
from woodcast.invasion.models.forest.model import NODE_ARRAYS, SHRINKAGE
from woodcast.invasion.models.keys.key import Key, Step
from woodcast.invasion.models.keys.model import KeyModel, QuestionModel
from woodcast.invasion.models.registry import FOREST, MODELS
from woodcast.invasion.preprocessing.traits import RECORD_COUNT, format_trait_label, match_levels
from woodcast.paths import TEMPLATE_DIRECTORY


def render_screening_page(model: ScreeningModel, study_name: str, caveat: str) -> str:
    forest, settings, regions = model.models.forest, model.settings, model.dataset.design.regions
    thresholds, names = model.get_thresholds(FOREST.name), forest.encoder.names
    held_out = get_row(model.tables["performance"], model=FOREST.name, rule=settings.rule, validation="cv")
    outcomes = {
        row["decision"]: describe_decision_outcome(row) for row in model.decision_outcomes.to_dict("records")
    }
    payload = {
        **forest.build_header(),
        **thresholds._asdict(),
        "study": study_name,
        "caveat": caveat,
        "identifier": model.identifier,
        "shrinkage": SHRINKAGE if settings.rule == "tuned" else 0,
        "shares": [forest.region_shares.get(region) for region in regions],
        "regions": regions,
        "labels": list(map(format_trait_label, names)),
        "domains": [asdict(model.domains[name]) if name in model.domains else None for name in names],
        "is_important": [name in model.important_predictors for name in names],
        "record_index": names.index(RECORD_COUNT) if RECORD_COUNT in names else None,
        "first_columns": forest.encoder.first_columns,
        "term_indices": forest.encoder.term_indices.tolist(),
        "min_answered": settings.min_answered,
        "max_listed_contributions": MAX_LISTED_CONTRIBUTIONS,
        "min_listed_contribution": MIN_LISTED_CONTRIBUTION,
        "nodes": {name: _encode_array(getattr(forest, name)) for name in NODE_ARRAYS},
        "outcomes": outcomes,
        "known_plants": _serialize_known_plants(model),
        "keys": {
            MODELS[name].label: [_serialize_key(key, forest.encoder.terms) for key in _list_keys(model, name)]
            for name in model.key_names
        },
    }
    loader = jinja2.FileSystemLoader(TEMPLATE_DIRECTORY / "invasion")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.get_template("screening.html").render(
        model=payload,
        tree_count=len(forest.roots),
        species_count=len(model.dataset.training),
        rule_description=describe_rule(settings.rule, thresholds),
        performance_description=describe_performance(held_out),
        limit_description=describe_limit_answer(assess_limits(held_out, settings.limits)),
    )


def _serialize_known_plants(model: ScreeningModel) -> list[tuple[str, dict[str, Any]]]:
    """Return each known name's key, outcome and held-out result, and none of its answers."""
    held_out = model.get_held_out_decisions(FOREST.name)[["probability", "decision"]].to_dict("index")
    return [
        (key, {"is_naturalized": plant.is_naturalized, "held_out": held_out.get(plant.training_name)})
        for key, plant in sorted(model.known_plants.items())
    ]


def _list_keys(model: ScreeningModel, name: str) -> list[Key]:
    """Return a model as a sequence of keys, each for the plants that the one before leaves undecided."""
    fitted_model = model.models[name]
    assert isinstance(fitted_model, QuestionModel)
    question_model = fitted_model.select_rule(model.settings.rule)
    key = question_model.export_key(model.get_thresholds(name))
    if isinstance(key, Key):
        return [key]
    assert isinstance(question_model, KeyModel)
    return [question_model.key, key.convert_to_key()]


def _serialize_key(key: Key, terms: list[Term]) -> dict[str, Any]:
    """A step on a column that is not a predictor has no term, so its answer is unknown on the page."""
    term_indices = {term.name: index for index, term in enumerate(terms)}

    def serialize_step(step: Step) -> dict[str, Any]:
        index = term_indices.get(step.column)
        fields: dict[str, Any] = {"term": index, "if_yes": step.if_yes, "if_no": step.if_no}
        if step.comparison:
            return fields | {"comparison": step.comparison, "operand": getattr(step, step.comparison)}
        values = pd.Series([] if index is None else terms[index].values or [False, True])
        return fields | {"comparison": "is", "operand": values[match_levels(values, step.levels)].tolist()}

    return {"root": key.root, "steps": [(name, serialize_step(step)) for name, step in key.steps.items()]}


def _encode_array(array: np.ndarray) -> str:
    """Return little-endian 32-bit values, gzipped and in Base64."""
    content = array.astype("<f4" if array.dtype.kind == "f" else "<i4").tobytes()
    return base64.b64encode(gzip.compress(content, compresslevel=4, mtime=0)).decode()
