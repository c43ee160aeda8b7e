"""The LASSO on cross-products against glmnet on the rows themselves."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from glmnet import GaussNet
from scipy import integrate, stats

from tests.conftest import read_first_code_block, require_resource
from tests.neighborhood.forests import (
    IGNORE_NOTES,
    NAMED_SPECIES,
    QUICK_SETTINGS,
    SMALL_DESIGN,
    simulate_commonest_species,
    simulate_small_tables,
)
from woodcast.neighborhood import api
from woodcast.neighborhood.models.lasso.glmnet_adapter import solve_gaussian_path
from woodcast.neighborhood.models.lasso.pair_design import PairDesign
from woodcast.neighborhood.models.lasso.path import cross_validate_path, fit_path
from woodcast.neighborhood.models.lasso.tree_model import compute_expected_growth

pytestmark = IGNORE_NOTES

CV_GLMNET = """
rows <- as.matrix(read.csv("rows.csv")); p <- ncol(rows)
fit <- glmnet::cv.glmnet(rows[, 1:(p - 2)], rows[, p - 1], foldid = rows[, p])
chosen <- cbind(fit$lambda == fit$lambda.min, fit$lambda == fit$lambda.1se) + 0
path <- t(as.matrix(coef(fit$glmnet.fit)))
write.csv(cbind(fit$lambda, fit$cvm, fit$cvsd, chosen, path), "out.csv", row.names = FALSE)
"""


@pytest.fixture(scope="module")
def design():
    """At this radius some trees have no neighbor."""
    neighborhoods, _ = simulate_commonest_species(3, SMALL_DESIGN, radius=4)
    assert (neighborhoods.pair_counts == 0).any()
    return PairDesign(neighborhoods, NAMED_SPECIES, ["covariate:temperature_c"])


def build_reference_rows(neighborhoods):
    """Return the design matrix, built tree by tree from the definitions, with the tree's number last."""
    rows, stems = (
        [],
        neighborhoods.neighbors[neighborhoods.neighbors["time"] == neighborhoods.neighbors["time"].min()],
    )
    for number, (_, tree) in enumerate(neighborhoods.trees.iterrows()):
        neighbors = stems[(stems["plot"] == tree["plot"]) & (stems["stem_code"] != tree["stem_code"])]
        neighbors = neighbors.assign(
            distance=np.hypot(neighbors["x"] - tree["x"], neighbors["y"] - tree["y"])
        ).query("distance <= 4")
        dummies = np.column_stack(
            [
                *(neighbors["species"] == name for name in NAMED_SPECIES),
                ~neighbors["species"].isin(NAMED_SPECIES),
            ]
        )
        density = (np.pi * (neighbors["dbh_cm"].to_numpy() / 200) ** 2 @ dummies) / (np.pi * 16 / 10_000)
        response = np.sign(tree["growth_mm"]) * np.sqrt(abs(tree["growth_mm"]) / 10 / tree["first_dbh_cm"])
        pair_terms = np.column_stack([dummies, neighbors["dbh_cm"], neighbors["distance"].clip(lower=0.5)])
        for pair in pair_terms if len(neighbors) else [[0, 0, 0, 0, 4]]:
            rows.append([*pair, *density, density.sum(), tree["covariate:temperature_c"], response, number])
    return np.array(rows)


@pytest.fixture(scope="module")
def rows(design):
    return build_reference_rows(design.neighborhoods)


def test_design_equals_the_reference_rows(design, rows):
    tree_indices = np.arange(len(design.neighborhoods))
    np.testing.assert_allclose(design.expand_rows(tree_indices >= 0)[:, 1:], rows[:, :-1], atol=1e-10)
    expected_rows = np.column_stack([np.ones(len(rows)), rows[:, :-1]])
    np.testing.assert_allclose(
        design.compute_cross_products(tree_indices), expected_rows.T @ expected_rows, rtol=1e-10, atol=1e-9
    )


@pytest.mark.parametrize("fold_by", ["trees", "rows"])
def test_equals_cv_glmnet_in_r(design, rows, fold_by, tmp_path):
    require_resource(shutil.which("Rscript"), "R with glmnet is not installed")
    tree_indices = np.arange(len(design.neighborhoods))
    if fold_by == "trees":
        folds = rows[:, -1].astype(int) % 10
        products = np.array([design.compute_cross_products(tree_indices[fold::10]) for fold in range(10)])
    else:
        folds, matrix = np.arange(len(rows)) % 10, design.expand_rows(tree_indices >= 0)
        products = np.array([matrix[fold::10].T @ matrix[fold::10] for fold in range(10)])
    pd.DataFrame(np.column_stack([rows[:, :-1], folds + 1])).to_csv(tmp_path / "rows.csv", index=False)
    subprocess.run(["Rscript", "-e", CV_GLMNET], cwd=tmp_path, check=True, capture_output=True)
    expected = pd.read_csv(tmp_path / "out.csv").to_numpy()

    path = fit_path(products.sum(axis=0))
    actual = cross_validate_path(path, products)
    np.testing.assert_allclose(
        np.column_stack([path.lambdas, actual.errors, actual.standard_errors]), expected[:, :3], rtol=1e-7
    )
    assert [actual.index_min, actual.index_1se] == expected[:, 3:5].argmax(axis=0).tolist()
    np.testing.assert_allclose(path.coefficients.T, expected[:, 5:], rtol=1e-6, atol=1e-11)


@pytest.mark.parametrize(("row_count", "term_count", "lambda_min_ratio"), [(80, 12, 1e-4), (20, 30, 1e-2)])
def test_adapter_equals_public_gaussnet(row_count, term_count, lambda_min_ratio):
    rng = np.random.default_rng(0)
    predictors = rng.normal(2, np.arange(1, term_count + 1), (row_count, term_count))
    response = predictors[:, 3] - predictors[:, 7] + rng.normal(0, 4, row_count)
    lambdas, slopes = solve_gaussian_path(predictors, response, lambda_min_ratio)
    expected = GaussNet(lambda_min_ratio=lambda_min_ratio).fit(predictors, response)
    np.testing.assert_allclose(lambdas, expected.lambda_values_, rtol=1e-12)
    np.testing.assert_allclose(slopes, expected.coefs_.T, rtol=1e-12)


def test_a_constant_response_gives_its_mean():
    rows = np.column_stack([np.ones(20), np.arange(20), np.full(20, 3.0)])
    path = fit_path(rows.T @ rows)
    assert path.coefficients.tolist() == [[3.0], [0.0]]
    assert (
        cross_validate_path(path, np.array([rows[fold::4].T @ rows[fold::4] for fold in range(4)])).index_1se
        == 0
    )


@pytest.mark.parametrize("root", [-0.5, 0.1, 2.0])
def test_back_transformation_is_the_mean_of_the_signed_square(root):
    expected = integrate.quad(lambda z: z * abs(z) * stats.norm.pdf(z, root, 0.4), -6, 8, points=[0])[0]
    assert compute_expected_growth(np.array([root]), 0.16)[0] == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "fold_by"), [("lasso", "trees"), ("lasso", "rows"), ("lasso_tree", "trees")]
)
def test_r_repeats_the_exported_path_from_the_exported_rows(method, fold_by, tmp_path):
    require_resource(shutil.which("Rscript"), "R with glmnet is not installed")
    trees, plots = simulate_small_tables()
    settings = QUICK_SETTINGS | {"lasso": {"repeats": 3, "fold_by": fold_by}, "splits": {"count": 2}}
    forest = api.prepare(trees, plots=plots, **settings)
    tables = api.fit(forest, leave_plots_out=False).tables
    rows = api.get_lasso_rows(forest, "Abies ficta", 2, method)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    script = (
        read_first_code_block("neighborhood.md", "r")
        + "\nwrite.csv(with(fit, cbind(lambda, cvm)), 'out.csv')"
    )
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    expected, query = (
        pd.read_csv(tmp_path / "out.csv"),
        f"species == 'Abies ficta' and split == 2 and method == '{method}'",
    )
    path, count = tables["lasso_path"].query(query), min(len(expected), 30)
    np.testing.assert_allclose(
        path[["lambda", "cv_error"]][:count], expected[["lambda", "cvm"]][:count], rtol=1e-3
    )
    assert path["lambda"][path["is_min"]].item() == pytest.approx(
        expected["lambda"][expected["cvm"].idxmin()]
    )
    if fold_by == "trees":
        folds = tables["lasso_folds"].query(query)["fold"]
        assert folds[folds.diff() != 0].tolist() == rows["fold"][rows["fold"].diff() != 0].tolist()
