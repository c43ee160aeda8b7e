"""The similarity stage: the test, and the similarity structure beside the paper's four."""

import numpy as np
import pandas as pd

from woodcast.io.text import normalize_name
from woodcast.neighborhood.config import ALL_TREES_BATCH, NeighborhoodSettings
from woodcast.neighborhood.evaluation.crowding import winsorize_growth
from woodcast.neighborhood.evaluation.extensions.similarity import (
    SIMILARITY_TEST_DTYPES,
    build_similarity_design,
)
from woodcast.neighborhood.evaluation.metrics import compute_r_squared
from woodcast.neighborhood.evaluation.neighbor_tests import add_q_values, build_species_design
from woodcast.neighborhood.models.likelihood.similarity import (
    SIMILARITY,
    SimilarityFit,
    count_pairs,
    fit_similarity,
    scale_features,
)
from woodcast.neighborhood.models.saved_fit import FitExtensions
from woodcast.neighborhood.models.training_sets import generate_training_sets
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.progress import track_progress
from woodcast.random_state import create_rng

_SCORE_COLUMNS = ["species", "split", "structure", "k", "aicc", "converged", "n_test", "test_r2"]


def _score_structures(
    neighborhoods: Neighborhoods, features: pd.DataFrame, settings: NeighborhoodSettings, seed: int
) -> pd.DataFrame:
    """Score each structure in each split. One that did not converge has no AICc or R2."""
    records = []
    for batch in settings.split_batches:
        for training_set in generate_training_sets(neighborhoods, batch, settings, seed):
            test = neighborhoods.select_trees(training_set.is_test)
            fits = fit_similarity(neighborhoods, training_set, features, settings.likelihood).structures
            records += [
                [
                    neighborhoods.species, training_set.split, structure, fit.parameter_count, fit.aicc,
                    fit.converged, len(test), compute_r_squared(test.growth, fit.model.predict(test)),
                ]
                for structure, fit in fits.items()
            ]  # fmt: skip
    table = pd.DataFrame(records, columns=_SCORE_COLUMNS).astype(
        {"converged": bool, "aicc": float, "test_r2": float}
    )
    table.loc[~table["converged"], ["aicc", "test_r2"]] = np.nan
    return table.assign(delta_aicc=table["aicc"] - table.groupby("split")["aicc"].transform("min"))


def _tabulate_estimates(neighborhoods: Neighborhoods, fit: SimilarityFit) -> dict[str, pd.DataFrame]:
    species, model, converged = neighborhoods.species, fit.model, fit.structures[SIMILARITY].converged
    coefficients = {
        "species": species,
        "neighbor": model.named,
        "pairs": count_pairs(neighborhoods).reindex(model.named, fill_value=0).to_numpy(),
        "lambda": model.lambdas[:-1] if converged else np.nan,
    }
    slopes = {
        "species": species,
        "feature": fit.slopes.index,
        "lambda_change": fit.slopes.to_numpy() if converged else np.nan,
    }
    return {"similarity_coefficients": pd.DataFrame(coefficients), "similarity_slopes": pd.DataFrame(slopes)}


def analyze_similarity(
    neighborhoods: Neighborhoods, features: pd.DataFrame, settings: NeighborhoodSettings, seed: int
) -> tuple[dict[str, pd.DataFrame], FitExtensions]:
    """Return the tables of the rule `fit_similarity`, and the models of all focal trees."""
    features_by_species, parts, models = dict(iter(features.groupby("species"))), [], {}
    subsets = neighborhoods.select_competitors().split_by_species()
    for subset in track_progress(subsets, "species", neighborhoods.species_count):
        if subset.species not in features_by_species:
            continue
        scaled = scale_features(
            subset, features_by_species[subset.species].drop(columns="species").set_index("neighbor")
        )
        design = build_similarity_design(subset, build_species_design(subset, settings), scaled)
        rng = create_rng(seed, "similarity", normalize_name(subset.species))
        test = design.run_test(
            winsorize_growth(subset.growth, subset.dbh), scaled, settings.uncertainty.permutations, rng
        )
        all_trees = next(generate_training_sets(subset, ALL_TREES_BATCH, settings, seed))
        fit = fit_similarity(subset, all_trees, scaled, settings.likelihood)
        if fit.structures[SIMILARITY].converged:
            models[subset.species] = fit.model
        parts.append(
            {
                "similarity_tests": pd.DataFrame([test], columns=list(SIMILARITY_TEST_DTYPES)).astype(
                    SIMILARITY_TEST_DTYPES
                ),
                "similarity_performance": _score_structures(subset, scaled, settings, seed),
                **_tabulate_estimates(subset, fit),
            }
        )
    tables = {name: pd.concat((part[name] for part in parts), ignore_index=True) for name in parts[0]}
    return tables | {"similarity_tests": add_q_values(tables["similarity_tests"])}, FitExtensions(
        similarity=models
    )
