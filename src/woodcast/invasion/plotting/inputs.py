"""The argument of every figure's function."""

from dataclasses import dataclass

from woodcast.invasion.config import DecisionSettings
from woodcast.invasion.evaluation.lookup import Tables
from woodcast.invasion.models.collection import ModelCollection


@dataclass(frozen=True)
class FigureInputs:
    """`tables` has every table of `judge_models`, and `models` every model but the forests."""

    tables: Tables
    models: ModelCollection
    settings: DecisionSettings
    study_name: str
    caveat: str
