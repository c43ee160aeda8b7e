"""Growth curves from data frames, for notebooks. With the same seed, the results equal the workflow's."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from woodcast.config.base import DEFAULT_SEED
from woodcast.config.parsing import parse_settings
from woodcast.curves.config import CurvesStudy, ExternalDataSettings, PredictionSettings
from woodcast.curves.evaluation.arviz_groups import add_pointwise_groups
from woodcast.curves.evaluation.ensemble import Ensemble
from woodcast.curves.evaluation.findings import list_findings
from woodcast.curves.models.results import FitResults
from woodcast.curves.models.serialization import build_observation_groups, convert_to_datatree, load_datatree
from woodcast.curves.pipeline.evaluate import evaluate_fits
from woodcast.curves.pipeline.fit import fit_form
from woodcast.curves.pipeline.predict import (
    describe_measured_species,
    predict_external_data,
    predict_new_species,
)
from woodcast.curves.pipeline.validate import (
    ValidationReport,
    validate_external_data,
    validate_new_species,
    validate_training_data,
)
from woodcast.curves.preprocessing.dataset import CurveDataset
from woodcast.curves.preprocessing.prediction_inputs import ExternalSource
from woodcast.curves.reporting.cautions import iterate_fit_cautions, iterate_prediction_cautions
from woodcast.exceptions import InputError
from woodcast.messages import format_truncated_list
from woodcast.reporting.findings import tabulate_findings

_PLACEHOLDER_PATH = "data frame"  # the settings models require a path for each table
_WORKFLOW_ONLY_KEYS = {"new_species", "validate_on", "source"}


def _issue_warnings(report: ValidationReport, cautions: Iterable[str]) -> None:
    """Warn of the report's notes and excluded rows, and of `cautions`, at the line of the user's call."""
    exclusions = [
        f"Excluded from {table} ({reason}): row {format_truncated_list(rows)}."
        for (table, reason), rows in report.excluded.groupby(["table", "reason"], sort=False)["row"]
    ]
    for message in (*report.summary.notes, *exclusions, *cautions):
        warnings.warn(message, stacklevel=3)


@dataclass(frozen=True, repr=False)
class CurveResults:
    """`tables` holds the workflow's tables by name: performance, ranking, findings and so on."""

    tables: dict[str, pd.DataFrame]
    notes: list[str]
    data: CurveDataset
    fits: FitResults
    study: CurvesStudy
    seed: int

    def __repr__(self) -> str:
        return "\n".join([*self.tables["findings"]["sentence"], *iterate_fit_cautions(self.tables)])

    @property
    def _ensemble(self) -> Ensemble:
        return Ensemble.from_scores(self.data.traits, self.fits.posteriors, self.tables)

    def posterior(self, form: str, trait_set: str) -> xr.DataTree:
        """Return the draws of a fit to all species for ArviZ, with its log likelihood and predictions."""
        if (form, trait_set) not in self.fits.posteriors:
            raise InputError(
                f"There is no fit of {form, trait_set}. Choose from {list(self.fits.posteriors)}."
            )
        tree = convert_to_datatree(self.fits.posteriors[form, trait_set], self.study.simulated)
        return add_pointwise_groups(tree, self.seed)

    def predict(self, traits: pd.DataFrame, **prediction: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return new species' height curves up to `max_age_years`, and their ages at `target_heights_cm`."""
        if not (ensemble := self._ensemble).stacked_models:
            raise InputError("No fit converged, so nothing can be predicted. See tables['diagnostics'].")
        settings = parse_settings(PredictionSettings, self.study.prediction.model_dump() | prediction)
        validated_traits, report = validate_new_species(traits, self.data.traits)
        tables = predict_new_species(ensemble, validated_traits, settings, self.seed)
        _issue_warnings(report, iterate_prediction_cautions(tables))
        return tables["new_species_heights"], tables["new_species_ages"]

    def validate(
        self, heights: pd.DataFrame, traits: pd.DataFrame | None = None, *, height_unit: str, **units: str
    ) -> pd.DataFrame:
        """Return the scores of each model, and of the stack, on another dataset. `units` takes `age_unit`."""
        values = {"name": "other", "heights": _PLACEHOLDER_PATH, "height_unit": height_unit} | units
        settings = parse_settings(ExternalDataSettings, values)
        source = ExternalSource(heights, traits, height_unit, settings.age_unit)
        datasets, report = validate_external_data({settings.name: source}, self.data.traits, self.study)
        tables = predict_external_data(self._ensemble, datasets, self.study.grades, self.seed)
        _issue_warnings(report, iterate_prediction_cautions(tables))
        return tables["external_performance"]


def open_posterior(
    path: str | Path, heights: pd.DataFrame | None = None, seed: int = DEFAULT_SEED
) -> xr.DataTree:
    """Return a saved posterior for ArviZ, with its log likelihood and posterior predictive draws.

    heights: species, age (years) and height (cm), for a file of format 1, which does not hold them. By
        default, they are read from checked/heights.parquet in the results directory that holds `path`.
    """
    tree = load_datatree(path)
    if "observed_data" not in tree:
        checked_path = Path(path).resolve().parent / "../../checked/heights.parquet"
        if heights is None and not checked_path.exists():
            raise InputError(f"{path} does not hold its heights. Pass them as `heights`, in years and cm.")
        heights = pd.read_parquet(checked_path) if heights is None else heights
        if unknown_names := set(heights["species"]) - set(tree["posterior"].coords["species"].values):
            raise InputError(
                f"`heights` has species that {path} lacks: {format_truncated_list(sorted(unknown_names))}."
            )
        tree = tree.assign(
            {name: xr.DataTree(group) for name, group in build_observation_groups(heights).items()}
        )
    return add_pointwise_groups(tree, seed)


def fit_curves(
    heights: pd.DataFrame,
    traits: pd.DataFrame | None = None,
    *,
    height_unit: str,
    seed: int = DEFAULT_SEED,
    threads: int = 1,
    **settings: Any,
) -> CurveResults:
    """Validate, fit, cross-validate and score. `settings` takes the config's keys, such as `forms`."""
    if unsupported_keys := _WORKFLOW_ONLY_KEYS & settings.keys():
        raise InputError(
            f"Remove {', '.join(sorted(unsupported_keys))}, and call predict() or validate() on the result."
        )
    values = {"name": "notebook", "analysis": "curves", "height_unit": height_unit}
    paths = {"heights": _PLACEHOLDER_PATH, "traits": None if traits is None else _PLACEHOLDER_PATH}
    study = parse_settings(CurvesStudy, values | paths | settings)
    dataset, report = validate_training_data(heights, traits, study)
    fits = FitResults.concatenate([fit_form(dataset, form, study, seed, threads) for form in study.forms])
    tables = evaluate_fits(dataset, fits, study.grades, seed)
    ensemble = Ensemble.from_scores(dataset.traits, fits.posteriors, tables)
    tables |= describe_measured_species(ensemble, dataset.heights, study.prediction, seed)
    tables |= {"findings": tabulate_findings(list_findings(tables)), "excluded": report.excluded}
    _issue_warnings(report, iterate_fit_cautions(tables))
    return CurveResults(tables, report.summary.notes, dataset, fits, study, seed)
