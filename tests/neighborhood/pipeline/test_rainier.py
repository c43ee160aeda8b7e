"""The paper's data, against its published results and independently computed ones."""

import numpy as np
import pandas as pd
import pytest
import yaml

from tests.conftest import ROOT
from tests.neighborhood.forests import IGNORE_NOTES
from woodcast.datasets.rainier import prepare_tables
from woodcast.neighborhood import api
from woodcast.neighborhood.models.likelihood.growth_model import GrowthModel
from woodcast.neighborhood.models.training_sets import select_named_species
from woodcast.neighborhood.preprocessing.neighbor_search import find_neighbors
from woodcast.neighborhood.reporting.comparison import list_paper_comparisons

pytestmark = IGNORE_NOTES

FIT_KEYS = ["species", "split", "structure"]


@pytest.fixture(scope="module")
def tables(shared):
    return prepare_tables(shared / "sources" / "rainier")


def prepare_study(name, tables):
    studies = yaml.safe_load((ROOT / "config" / "published.yaml").read_text())["studies"]
    study = next(study for study in studies if study["name"] == name)
    settings = {key: value for key, value in study.items() if key not in {"name", "analysis", "source"}}
    return api.prepare(
        tables["trees"], tables["stem_map"], tables["plots"], published=tables["published"], **settings
    )


@pytest.fixture(scope="module")
def published(tables):
    return prepare_study("rainier-as-published", tables)


@pytest.fixture(scope="module")
def results(published):
    return api.fit(published).tables


def read_reference(shared, name):
    return pd.read_csv(shared / "reference" / f"rainier_{name}.csv")


def compute_mean_test_r2(tables, scale="growth"):
    scores = tables["performance"]
    return scores[scores["scale"] == scale].groupby("method")["test_r2"].mean()


def test_splits_and_pairs_are_the_authors(shared, published):
    trees = published.census.trees
    expected = read_reference(shared, "splits").set_index("tree_id")["split"]
    assert trees.set_index("tree")["test_set"].to_dict() == expected.to_dict()
    assert (
        len(find_neighbors(trees, published.census.neighbors, 15, 0, 2).select_competitors().neighbor_rows)
        == 150_982
    )


def test_common_neighbors_are_the_authors(shared, published):
    actual = {
        subset.species: select_named_species(subset, published.settings.pooling)
        for subset in published.pairs.split_by_species()
    }
    assert (
        actual
        == read_reference(shared, "common_neighbors").groupby("species")["neighbor"].agg(list).to_dict()
    )


def test_likelihood_at_the_authors_parameters(shared, published):
    neighborhoods = {
        subset.species: subset.select_competitors() for subset in published.pairs.split_by_species()
    }
    expected = read_reference(shared, "likelihood_fits").set_index(FIT_KEYS)["published_nll"]
    actual = {}
    for (species, split, structure), rows in read_reference(shared, "published_parameters").groupby(FIT_KEYS):
        values = dict(zip(rows["parameter"], rows["value"], strict=True))
        lambdas = {
            name.removeprefix("lambda_"): value
            for name, value in values.items()
            if name.startswith("lambda_")
        }
        if structure == "conspecific":
            lambdas = {species: lambdas["con"], "OTHR": lambdas["het"]}
        pooled_lambda = lambdas.pop("OTHR", 1.0)
        climate = {"pet_mm": [100 * values["pet_a"], 100 * values["pet_b"]]}  # their PET and DBH are in dm
        crowding = values.get("alpha", 0), values.get("beta", 0), list(lambdas)
        competition = [values.get("C", 0) * value for value in [*lambdas.values(), pooled_lambda]]
        model = GrowthModel(
            structure,
            values["gmax"],
            10 * values["X0"],
            values["Xb"],
            values["sigma"],
            climate,
            *crowding,
            competition,
        )
        train = neighborhoods[species].trees["test_set"].to_numpy() != split
        actual[species, split, structure] = model.compute_negative_log_likelihood(
            neighborhoods[species], train
        )
    assert len(actual) == 96
    np.testing.assert_allclose(list(actual.values()), expected[list(actual)], rtol=0, atol=1e-6)


@pytest.mark.slow
def test_fits_reach_the_best_known_optima_within_the_authors_bounds(shared, results):
    fits = results["likelihood_fits"].merge(
        read_reference(shared, "likelihood_fits"), on=[*FIT_KEYS, "n", "k"]
    )
    assert len(fits) == 96
    assert fits["converged"].all() and fits["cv_converged"].all()
    assert (fits["nll"] <= fits["best_known_nll"] + 0.05).all()
    largest = results["parameters"].groupby("parameter")["value"].max()
    for name, bound in {
        "X0": 300,
        "Xb": 3,
        "pet_mm:optimum": 600,
        "pet_mm:width": 300,
        "C": 10,
        "alpha": 4,
    }.items():
        assert largest[name] <= bound * (1 + 1e-9)


@pytest.mark.slow
def test_lasso_matches_the_published_skill_and_coefficients(shared, results):
    assert compute_mean_test_r2(results, "transformed")["lasso"] == pytest.approx(0.218, abs=0.02)
    expected = read_reference(shared, "published_lasso")
    names = {
        "dbh_comp": "neighbor_dbh",
        "prox": "distance",
        "all_density": "total_density",
        "pet_mm": "covariate:pet_mm",
    }
    terms = expected["term"].replace(names).str.replace("sps_comp", "neighbor:")
    expected["term"] = terms.str.replace(r"^([A-Z]{4})_density", r"density:\1", regex=True)
    merged = results["lasso_coefficients"].merge(expected, on=["species", "split", "term"])
    assert len(merged) == len(expected)
    assert merged["coefficient_x"].corr(merged["coefficient_y"]) > 0.98


@pytest.mark.slow
def test_comparison_counts_the_cells_of_table_2(results):
    assert results["published_comparison"]["ours"].notna().all()
    signs = results["published_feedback"].set_index(["method", "species", "split"]).sort_index()
    assert signs.loc[("likelihood", "THPL", 3), "published_faster_among"] == "neither"
    assert set(signs.loc[("lasso", "ABAM"), "ours_faster_among"]) == {"conspecifics"}
    agreement_counts = signs.groupby("method")["agree"].sum()
    assert agreement_counts.min() >= 18
    rows = {row.quantity: row.ours for row in list_paper_comparisons(results)}
    assert rows["Table 2, likelihood"] == f"{agreement_counts['likelihood']} agree"


@pytest.mark.slow
def test_ensemble_exceeds_the_best_published_r2(results):
    assert compute_mean_test_r2(results)["ensemble"] > 0.275


@pytest.mark.slow
def test_default_study_has_the_reference_counts_and_a_better_ensemble(tables):
    forest = prepare_study("rainier", tables)
    trees = forest.census.trees
    counts = {"ABAM": 1768, "TSHE": 1410, "PSME": 354, "CANO": 315, "THPL": 157, "TSME": 127}
    assert len(trees) == 4346
    assert trees["species"].value_counts().head(6).to_dict() == counts
    assert len(find_neighbors(trees, forest.census.neighbors, 15, 0.5, 2).neighbor_rows) == 121_426
    scores = compute_mean_test_r2(api.fit(forest, leave_plots_out=False).tables)
    assert scores["ensemble"] >= scores["likelihood_aic"] + 0.03
