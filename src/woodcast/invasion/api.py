"""Invasion screening from a notebook: `fit_screener`, and the `Screener` that it returns."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from woodcast.config.base import DEFAULT_SEED
from woodcast.config.parsing import parse_settings
from woodcast.invasion.config import NEW_SPECIES_TABLES, InvasionStudy
from woodcast.invasion.evaluation.labels import format_data_caveat
from woodcast.invasion.evaluation.screening import ScreeningModel
from woodcast.invasion.models.collection import CrossValidatedModels
from woodcast.invasion.models.registry import FOREST, list_forest_names
from woodcast.invasion.pipeline.evaluate import evaluate_models
from woodcast.invasion.pipeline.fit import fit_forest, fit_simple_models
from woodcast.invasion.pipeline.predict import screen_species
from woodcast.invasion.pipeline.summarize import build_findings, build_section
from woodcast.invasion.pipeline.validate import validate_keys, validate_new_species, validate_species
from woodcast.invasion.preprocessing.dataset import ReferenceTables
from woodcast.invasion.reporting.screening_page import render_screening_page
from woodcast.io.files import write_text
from woodcast.validation.summary import ValidationSummary


def _emit_notes(summaries: Iterable[ValidationSummary]) -> list[str]:
    notes = [note for summary in summaries for note in summary.notes]
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return notes


@dataclass(frozen=True)
class Screener:
    """Fitted models.

    tables: the workflow's result tables, by name.
    notes: the messages of validation, which are also issued as warnings.
    cautions: the limitations that the report lists.
    """

    tables: dict[str, pd.DataFrame]
    notes: list[str]
    cautions: list[str]
    study: InvasionStudy
    model: ScreeningModel
    references: ReferenceTables

    def screen(self, candidates: pd.DataFrame, native_ranges: pd.DataFrame | None = None) -> pd.DataFrame:
        """Return the columns of screening.csv for new species, and issue validation notes as warnings."""
        validated = validate_new_species(
            "candidates", candidates, native_ranges, self.model.dataset, self.references, self.study
        )
        _emit_notes([validated.summary])
        return self.model.screen(validated.plants)

    def write_page(self, path: str | Path) -> None:
        """Write the offline screening page."""
        caveat = format_data_caveat(self.study.is_simulated, self.study.stand_in_note)
        write_text(path, render_screening_page(self.model, self.study.name, caveat))


def fit_screener(
    species: pd.DataFrame,
    native_ranges: pd.DataFrame | None = None,
    external: pd.DataFrame | None = None,
    *,
    seed: int = DEFAULT_SEED,
    threads: int = 1,
    **settings: Any,
) -> Screener:
    """Validate the tables, then fit, cross-validate and evaluate every model, as the workflow does.

    `settings` are those of a study in the config, such as `history=[...]` or `forest={"trees": 500}`. A table
    setting, such as `candidates`, may be a data frame. InputError lists all errors in the tables or settings.
    """
    arguments = {"species": species, "native_ranges": native_ranges, "external": external} | settings
    frames = {name: value for name, value in arguments.items() if isinstance(value, pd.DataFrame)}
    # A frame's name replaces its path. With `source`, `species` keeps the path that sets the stand-in label.
    placeholders = {name: name for name in frames if not (name == "species" and settings.get("source"))}
    values = {name: value for name, value in arguments.items() if name not in frames and value is not None}
    if "species" in frames:  # the source's prepared files need not exist then
        values.setdefault("naturalized_elsewhere", None)
    study = parse_settings(
        InvasionStudy, {"name": "notebook", "analysis": "invasion"} | values | placeholders
    )
    sources = dict(study) | frames

    validated = validate_species(
        sources["species"], sources["native_ranges"], sources["naturalized_elsewhere"], study, seed
    )
    dataset = validated.dataset
    new_tables = [
        validate_new_species(name, sources[name], sources[range_name], dataset, validated.references, study)
        for name, range_name in NEW_SPECIES_TABLES.items()
        if sources[name] is not None
    ]
    keys, key_summary = validate_keys(study.key_files, dataset)
    summaries = [validated.summary, *(table.summary for table in new_tables), key_summary]
    notes = _emit_notes(summaries)

    fits, importance = [fit_simple_models(dataset, keys, study, seed)], {}
    for name in list_forest_names(study):
        forest_fit, importance[name] = fit_forest(name, dataset, study, seed, threads)
        fits.append(forest_fit)
    fit = CrossValidatedModels.merge(fits)

    new_species = [table.plants for table in new_tables]
    tables = evaluate_models(dataset, new_species, fit, importance[FOREST.name], study, seed).tables
    model = ScreeningModel(dataset, fit, dict(tables), study.decisions)
    tables |= screen_species(model, new_species, [table.excluded for table in (validated, *new_tables)])
    tables |= build_findings(tables, study.decisions)
    section = build_section(dataset, summaries, tables, study, bool(study.stand_in_note))
    return Screener(tables, notes, section.cautions, study, model, validated.references)
