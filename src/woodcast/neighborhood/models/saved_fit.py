"""The saved fit: the versioned format of fit.json."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, PlainSerializer, PlainValidator

from woodcast.exceptions import InputError
from woodcast.io.serialization import JsonRecord
from woodcast.neighborhood.models.ensemble import Ensemble, parse_predictor
from woodcast.neighborhood.models.likelihood.growth_model import STRUCTURES, GrowthModel
from woodcast.neighborhood.models.prediction_intervals import PredictionIntervals
from woodcast.neighborhood.models.response import CrowdingResponse, MortalityFit

# Version 2 adds a cap on predictions and the intervals' measurement error. Their defaults give version 1.
# Version 3 adds the fields of FitExtensions.
FORMAT_VERSION = 3


class _EnsembleRecord(BaseModel, extra="allow"):
    """An ensemble's JSON. The likelihood's members are in `structures`, and each other is an extra field."""

    weights: dict[str, float]
    structures: dict[str, Any]
    intervals: PredictionIntervals


def _dump_ensemble(ensemble: Ensemble) -> dict[str, Any]:
    members = {name: asdict(member) for name, member in ensemble.members.items()}
    structures = {name: members.pop(name) for name in STRUCTURES if name in members}
    return {"weights": ensemble.weights, "structures": structures, **members, "intervals": ensemble.intervals}


def _parse_ensemble(content: Any) -> Ensemble:
    if isinstance(content, Ensemble):
        return content
    record = _EnsembleRecord.model_validate(content)
    parameters = record.structures | dict(record)
    members = {name: parse_predictor(name, parameters[name]) for name in record.weights}
    return Ensemble(record.weights, members, record.intervals)


type SavedEnsemble = Annotated[Ensemble, PlainValidator(_parse_ensemble), PlainSerializer(_dump_ensemble)]


@dataclass(frozen=True)
class SpeciesFit:
    """One species' ensembles, fitted to all its focal trees.

    ranges: the minimum and maximum of `dbh_cm` and of each covariate among those trees.
    in_new_plots: has no plot terms; its weights and intervals come from folds of whole plots if possible.
    """

    plots: list[str]
    ranges: dict[str, list[float]]
    in_known_plots: SavedEnsemble
    in_new_plots: SavedEnsemble


class FitExtensions(JsonRecord):
    """The parts of a saved fit that other stages than the ensembles' give, by species.

    mortality: the pooled species have one entry.
    similarity: models whose `named` are all species with traits or a tip.
    """

    growth_responses: dict[str, CrowdingResponse] = {}
    mortality: dict[str, MortalityFit] = {}
    similarity: dict[str, GrowthModel] = {}


class SavedFit(FitExtensions):
    """Everything that prediction needs. Sizes are in cm, distances in m, and growth in mm a year."""

    format: Literal["woodcast-neighborhood-fit"] = "woodcast-neighborhood-fit"
    version: Literal[1, 2, 3] = 3
    simulated: bool = False
    radius_m: float
    min_distance_m: float
    min_neighbor_dbh_cm: float
    covariates: list[str]
    known_species: list[str]
    species: dict[str, SpeciesFit]

    def extend(self, extensions: Iterable[FitExtensions]) -> Self:
        """Return a copy with the non-empty fields of `extensions`."""
        return self.model_copy(update={name: value for part in extensions for name, value in part if value})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            content = json.loads(Path(path).read_bytes())
            version = content.get("version", FORMAT_VERSION) if isinstance(content, dict) else FORMAT_VERSION
            if version in range(1, FORMAT_VERSION + 1):
                return cls.model_validate(content)
        except (ValueError, KeyError) as error:  # invalid JSON, invalid fields, or an unknown member
            raise InputError(f"{path} is not a saved neighborhood fit. Use a study's fit.json.") from error
        raise InputError(
            f"{path} has format version {version}, and this woodcast reads 1 to {FORMAT_VERSION}. "
            "Use the release that wrote it, or run the study again."
        )
