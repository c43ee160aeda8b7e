"""The neighborhood analysis on data frames, for notebooks.

Columns are named as in the workflow's tables, and keywords are a study's settings. With the same seed, the
results equal the workflow's, and the report's notes and cautions are issued as warnings.
"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from woodcast.config.base import DEFAULT_SEED
from woodcast.config.parsing import parse_settings
from woodcast.exceptions import InputError
from woodcast.neighborhood.config import NeighborhoodSettings, NeighborhoodStudy
from woodcast.neighborhood.extension_config import ThinningSettings
from woodcast.neighborhood.models.registry import MODELS
from woodcast.neighborhood.models.saved_fit import SavedFit
from woodcast.neighborhood.pipeline import (
    block_tests,
    climate,
    lasso_rows,
    radius,
    report,
    similarity,
    survival,
    uncertainty,
    validate,
)
from woodcast.neighborhood.pipeline.evaluate import Results, evaluate_models
from woodcast.neighborhood.pipeline.fit import fit_batch
from woodcast.neighborhood.pipeline.predict import predict_growth
from woodcast.neighborhood.pipeline.thinning import predict_thinning
from woodcast.neighborhood.preprocessing.census import Census, CensusSources
from woodcast.neighborhood.preprocessing.extensions.similarity import SimilarityData, read_similarity
from woodcast.neighborhood.preprocessing.extensions.survival import SurvivalData, build_survival_data
from woodcast.neighborhood.preprocessing.extensions.thinning import select_removed_stems
from woodcast.neighborhood.preprocessing.neighbor_search import build_neighborhoods
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.neighborhood.preprocessing.new_stems import NewStemSources, Stand, StudyNames, read_new_stems
from woodcast.neighborhood.reporting.cautions import (
    generate_fit_cautions,
    generate_interval_cautions,
    generate_outlier_cautions,
)
from woodcast.neighborhood.reporting.extension_methods import generate_extension_cautions
from woodcast.validation.tables import TableSource


@dataclass(frozen=True)
class Forest:
    """A validated forest. `pairs.trees` are the focal trees, and `published` the validated table, if any."""

    settings: NeighborhoodStudy
    seed: int
    census: Census
    pairs: Neighborhoods
    published: pd.DataFrame
    survival: SurvivalData | None
    similarity: SimilarityData | None

    @property
    def survival_intervals(self) -> pd.DataFrame:
        if self.survival is None:
            raise InputError("This forest has no survival data. Give `dead=[codes]` to `prepare`.")
        return self.survival.intervals

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables `splits` and `excluded`."""
        parts = (self.census, self.survival, self.similarity)
        return validate.tabulate_stems(self.census.trees, [part.excluded for part in parts if part])


def _warn_all(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def _label_frames(sources: dict[str, Any]) -> dict[str, Any]:
    """Replace each data frame by its label, which stands for its path in the settings."""
    return {label: label if isinstance(source, pd.DataFrame) else source for label, source in sources.items()}


def _run_tasks[Key](tasks: dict[Key, Callable[[], Any]], threads: int) -> dict[Key, Any]:
    """Run the tasks in `threads` processes, since the LASSOs and GLMs hold the interpreter's lock."""
    results = Parallel(threads, max_nbytes=None, batch_size=1)(delayed(task)() for task in tasks.values())
    return dict(zip(tasks, results, strict=True))


def _parse_study(sources: dict[str, Any], settings: dict[str, Any], simulated: bool) -> NeighborhoodStudy:
    """Validate the keywords as a config's study."""
    parse_settings(NeighborhoodSettings, settings)  # rejects a study's other keys, which would be ignored
    identity = {"name": "notebook", "analysis": "neighborhood", "simulated": simulated}
    return parse_settings(NeighborhoodStudy, identity | _label_frames(sources) | settings)


def prepare(
    trees: TableSource,
    stem_map: TableSource | None = None,
    plots: TableSource | None = None,
    outline: TableSource | None = None,
    *,
    published: TableSource | None = None,
    traits: TableSource | None = None,
    phylogeny: str | Path | None = None,
    seed: int = DEFAULT_SEED,
    simulated: bool = False,
    **settings: Any,
) -> Forest:
    """Validate the tables, select the focal trees and their test sets, and find their neighbors."""
    sources = CensusSources(trees, stem_map, plots, outline)
    phylogeny = phylogeny and str(phylogeny)
    study = _parse_study(vars(sources) | {"traits": traits, "phylogeny": phylogeny}, settings, simulated)
    census = validate.validate_census(sources, study, seed)
    published_results = validate.validate_options(census.focal_trees, study, published)
    survival_data = build_survival_data(census.records, study, seed) if study.models_survival else None
    similarity_data = None
    if study.models_similarity:
        similarity_data = read_similarity(traits, study.phylogeny, census.focal_trees, study.similarity)
    _warn_all(
        note for part in (census, survival_data, similarity_data) if part for note in part.summary.notes
    )
    neighborhoods = build_neighborhoods(census.focal_trees, census.neighbors, study)
    return Forest(study, seed, census, neighborhoods, published_results, survival_data, similarity_data)


def fit(forest: Forest, leave_plots_out: bool | None = None, threads: int = 1) -> Results:
    """Fit and score every method in every split, and survival and similarity if the forest has their data.

    `leave_plots_out` adds the table `extrapolation`. By default it is the forest's setting of that name if
    the forest has a `plots` table, and else false.
    """
    study = forest.settings
    if leave_plots_out is None:
        leave_plots_out = study.evaluates_extrapolation
    pairs, seed = forest.pairs, forest.seed
    extension_tasks: dict[Any, Callable[[], Any]] = {}
    if forest.survival:
        intervals, neighbors = forest.survival.intervals, forest.census.neighbors
        extension_tasks["survival"] = partial(survival.analyze_survival, intervals, neighbors, study, seed)
    if forest.similarity:
        features = forest.similarity.features
        extension_tasks["similarity"] = partial(similarity.analyze_similarity, pairs, features, study, seed)
    batches = {model.name: model.select_batches(study.list_batches(leave_plots_out)) for model in MODELS}
    # The longest batches come last in each list, and start first.
    tasks = extension_tasks | {
        (model.name, batch): partial(fit_batch, model.function, pairs, batch, study, seed)
        for model in MODELS
        for batch in reversed(batches[model.name])
    }
    outputs = _run_tasks(
        tasks | {"responses": partial(block_tests.estimate_growth_responses, pairs, study)}, threads
    )
    model_results = {name: {batch: outputs[name, batch] for batch in batches[name]} for name in batches}
    results = evaluate_models(pairs.trees, model_results, study, study.is_simulated)
    for name in extension_tasks:
        results.tables.update(outputs[name][0])
    extensions = [outputs["responses"], *(outputs[name][1] for name in extension_tasks)]
    results = Results(results.tables, results.fit.extend(extensions))
    if not leave_plots_out:
        del results.tables["extrapolation"]
    if len(forest.published):
        results.tables.update(report.compare_with_published(forest.published, results.tables))
    _warn_all(generate_fit_cautions(results.tables, results.fit.covariates))
    _warn_all(generate_extension_cautions(results.tables))
    return results


def run_neighbor_tests(forest: Forest) -> dict[str, pd.DataFrame]:
    """Return the tables `neighbor_tests`, `effect_sizes`, `influential_records` and `identity_test`."""
    tables = block_tests.run_neighbor_tests(forest.pairs, forest.settings, forest.seed)
    _warn_all(generate_outlier_cautions(tables["influential_records"]))
    return tables


def assess_uncertainty(forest: Forest, threads: int = 1) -> dict[str, pd.DataFrame]:
    """Return the table `competition` (with 95% intervals) and those of `run_neighbor_tests`."""
    tables = uncertainty.assess_uncertainty(forest.pairs, forest.settings, forest.seed, threads)
    _warn_all(generate_interval_cautions(tables["competition"], forest.settings.uncertainty.resamples))
    return tables | run_neighbor_tests(forest)


def compare_radii(forest: Forest, threads: int = 1) -> pd.DataFrame:
    """Return the table `radius`, for the radii in the setting `compare_radii`."""
    return radius.compare_radii(
        forest.pairs.trees, forest.census.neighbors, forest.settings, forest.seed, threads
    )


def choose_climate(forest: Forest) -> pd.DataFrame:
    """Return the table `climate_choice`, for the setting `climate_candidates`."""
    return climate.choose_climate(forest.pairs, forest.settings, forest.seed)


def get_lasso_rows(forest: Forest, species: str, split: int, method: str = "lasso") -> pd.DataFrame:
    """Return the rows of one fit of `lasso` or `lasso_tree`: `fold`, `response` and each term."""
    return lasso_rows.tabulate_lasso_rows(forest.pairs, species, split, method, forest.settings, forest.seed)


def get_survival_rows(forest: Forest, species: str) -> pd.DataFrame:
    """Return the rows behind one species' `survival_coefficients`: `died`, `years` and each term."""
    return survival.tabulate_survival_rows(
        forest.survival_intervals, forest.census.neighbors, species, forest.settings
    )


def list_findings(tables: dict[str, pd.DataFrame], lead_with_paper: bool = False) -> pd.DataFrame:
    """Return the table `findings`, from any of the other tables by name."""
    return report.build_findings_table(tables, lead_with_paper)


def _read_stand(saved_fit: SavedFit, sources: NewStemSources, settings: dict[str, Any]) -> Stand:
    fitted_settings = dict(covariates=saved_fit.covariates, radius=saved_fit.radius_m, **settings)
    fitted_plots = [plot for species in saved_fit.species.values() for plot in species.plots]
    new_stems = read_new_stems(
        sources,
        StudyNames(saved_fit.known_species, fitted_plots, saved_fit.covariates),
        parse_settings(NeighborhoodSettings, fitted_settings),
    )
    _warn_all(new_stems.summary.notes)
    return new_stems


def predict(
    fit: SavedFit | str | Path,
    stems: TableSource,
    plots: TableSource | None = None,
    outline: TableSource | None = None,
    *,
    same_plots: bool | None = None,
    years: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Return growth in mm a year, with 95% intervals, for a new stem map, from a fit or a study's fit.json.

    `same_plots` says whether a plot with the name of a fitted plot is that plot; by default it is, unless
    `plots` is given. Excluded rows come last, with the reason in `note`. The intervals are for growth
    as measured over `years`, by default the species' median interval in the study.
    """
    if years is not None and not years > 0:
        raise InputError(f"years is {years}. Give a period above 0.")
    saved_fit = fit if isinstance(fit, SavedFit) else SavedFit.load(fit)
    new_stems = _read_stand(saved_fit, NewStemSources(stems, plots, outline, study_plots=None), settings)
    predictions = predict_growth(
        saved_fit, new_stems.stems, plots is None if same_plots is None else same_plots, years
    )
    excluded_rows = new_stems.excluded[["id", "reason"]].set_axis(["tree", "note"], axis=1)
    return pd.concat([predictions, excluded_rows], ignore_index=True)


def thin(
    fit: SavedFit | str | Path,
    stems: Forest | TableSource,
    plots: TableSource | None = None,
    outline: TableSource | None = None,
    *,
    remove: TableSource | None = None,
    rule: str | None = None,
    basal_area_m2_ha: float | None = None,
    species: Sequence[str] = (),
    same_plots: bool | None = None,
    seed: int | None = None,
    **settings: Any,
) -> dict[str, pd.DataFrame]:
    """Return the tables `thinning_trees`, `thinning_response` and `thinning_stands`.

    `stems` is a forest, whose latest census is thinned, or a stem map as for `predict`. `remove`, `rule`,
    `basal_area_m2_ha` and `species` are the settings of `thinning`. `seed` is by default the forest's.
    """
    saved_fit = fit if isinstance(fit, SavedFit) else SavedFit.load(fit)
    selection = {"remove": remove, "rule": rule, "basal_area_m2_ha": basal_area_m2_ha, "species": species}
    if isinstance(stems, Forest):
        if plots is not None or outline is not None or settings:
            raise InputError("A forest has its own plots, outline and units. Give them only with a stem map.")
        stand, table, default_seed = "census", stems.census.records, stems.seed
    else:
        sources = NewStemSources(stems, plots, outline, study_plots=None)
        stand, table, default_seed = (
            "new_stems",
            _read_stand(saved_fit, sources, settings).stems,
            DEFAULT_SEED,
        )
    thinning = parse_settings(ThinningSettings, _label_frames(selection) | {"stand": stand})
    thinned = select_removed_stems(table, thinning, remove, default_seed if seed is None else seed)
    _warn_all(thinned.summary.notes)
    return predict_thinning(saved_fit, thinned.stems, plots is None if same_plots is None else same_plots)
