"""The whole analysis through the notebook functions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import read_first_code_block
from tests.neighborhood.forests import (
    IGNORE_NOTES,
    QUICK_SETTINGS,
    SIMULATED_SETTINGS,
    simulate_small_tables,
)
from woodcast.neighborhood import api
from woodcast.neighborhood.models.registry import METHOD_LABELS
from woodcast.neighborhood.models.training_sets import generate_training_sets
from woodcast.neighborhood.simulate import ForestDesign, simulate_forest, write_demo

pytestmark = IGNORE_NOTES


@pytest.fixture(scope="module")
def forest():
    trees, plots = simulate_small_tables()
    return api.prepare(trees, plots=plots, **QUICK_SETTINGS)


@pytest.fixture(scope="module")
def results(forest):
    return api.fit(forest, leave_plots_out=False)


@pytest.fixture(scope="module")
def demo():
    tables = simulate_forest(100)
    forest = api.prepare(
        tables["trees"],
        plots=tables["plots"],
        covariates=["temperature_c"],
        lasso={"repeats": 5},
        **SIMULATED_SETTINGS,
    )
    return forest, api.fit(forest)


@pytest.mark.slow
def test_demo_recovers_its_true_parameters(demo):
    forest, tables = demo[0], demo[1].tables
    answers = tables["inference"].query("method == 'likelihood'").groupby("species")
    assert answers["neighbors_matter"].mean().min() == 1
    assert answers["conspecific_advantage"].mean().tolist() == pytest.approx([-0.7, 0, 0.7], abs=0.15)
    signs = tables["feedback"].set_index("species")
    assert set(signs.loc["Abies ficta"]) == {"heterospecifics"}
    assert set(signs.loc["Tsuga imaginaria"].filter(like="likelihood")) == {"conspecifics"}
    scores = tables["neighbor_effects"].query("method == 'likelihood' and species == 'Abies ficta'")
    assert scores.groupby("neighbor")["growth_score"].mean().idxmin() == "Abies ficta"
    assert tables["performance"]["interval_coverage"].mean() == pytest.approx(0.95, abs=0.02)
    extrapolation_r2 = (
        tables["extrapolation"].query("trees == 'all'").groupby("method")["r2_plots_left_out"].mean()
    )
    assert extrapolation_r2["ensemble"] > 0.6 and extrapolation_r2["species_mean"] < 0
    radii = api.compare_radii(forest)
    assert set(radii.query("delta_aicc == 0")["radius_m"]) == {15}
    assert radii.groupby("species")["n"].nunique().max() == 1
    assert set(api.choose_climate(forest).query("order_of_entry == 1")["candidate"]) == {"temperature_c"}


@pytest.mark.parametrize("by", ["random", "block"])
@pytest.mark.slow
def test_growth_of_test_trees_changes_no_fitted_value(by):
    trees, plots = simulate_small_tables()
    study_settings = QUICK_SETTINGS | {"splits": {"by": by}}
    forest = api.prepare(trees, plots=plots, **study_settings)
    tested = forest.pairs.trees.query("test_set == 1")
    is_changed = (trees["plot"] + trees["tree"].astype(str)).isin(tested["plot"] + tested["tree"]) & (
        trees["year"] == 2022
    )
    trees.loc[is_changed, "dbh"] += np.random.default_rng(0).uniform(1, 9, is_changed.sum()).round(1)
    changed_forest = api.prepare(trees, plots=plots, **study_settings)
    before, after = (api.fit(each, leave_plots_out=False).tables for each in (forest, changed_forest))
    table_names = [
        "likelihood_fits",
        "parameters",
        "lasso_coefficients",
        "lasso_path",
        "lasso_tree_coefficients",
        "ensemble_weights",
    ]
    for name in [*table_names, "predictions", "performance"]:
        first, second = (table[name].query("split == 1").reset_index(drop=True) for table in (before, after))
        observed = [
            column
            for column in ("growth_mm", "test_r2", "gain_over_baseline", "interval_coverage")
            if column in first
        ]
        pd.testing.assert_frame_equal(
            first.drop(columns=observed), second.drop(columns=observed), check_exact=True
        )
        assert not observed or not first.equals(second)


@settings(max_examples=5)
@given(
    seed=st.integers(0, 1000),
    dbh=st.sampled_from([("mm", 10), ("m", 0.01), ("in", 1 / 2.54)]),
    coordinates=st.sampled_from([("m", 1), ("cm", 100), ("ft", 1 / 0.3048)]),
)
@pytest.mark.slow
def test_order_units_and_spelling_change_nothing(results, seed, dbh, coordinates):
    rng, (trees, plots) = np.random.default_rng(seed), simulate_small_tables()
    trees["dbh"] *= dbh[1]
    trees[["x", "y"]] *= coordinates[1]
    plots[["x_max", "y_max"]] *= coordinates[1]
    trees["species"] = trees["species"].mask(
        rng.random(len(trees)) < 0.3, " " + trees["species"].str.upper().str.replace(" ", "  ")
    )
    plots["plot"] = plots["plot"].str.lower()
    trees, plots = (
        table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
        for table in (trees, plots)
    )
    tables = api.fit(
        api.prepare(
            trees, plots=plots, **QUICK_SETTINGS | {"dbh_unit": dbh[0], "coordinate_unit": coordinates[0]}
        ),
        leave_plots_out=False,
    ).tables
    for name, table in results.tables.items():
        pd.testing.assert_frame_equal(tables[name], table, check_exact=True)


@pytest.mark.parametrize("by", ["block", "plot", "column"])
@pytest.mark.slow
def test_splits_and_folds_do_not_divide_their_groups(by):
    trees, plots = simulate_small_tables()
    trees["split"] = np.select([trees["x"] < 30, trees["x"] > 70], ["west", "east"], "train")
    forest = api.prepare(
        trees, plots=plots, splits={"by": by, "count": 3, "block_size_m": 35}, **QUICK_SETTINGS
    )
    focal = forest.pairs.trees
    units = {"block": ["plot", focal["x"] > 50, focal["y"] > 50], "plot": "plot", "column": "split"}[by]
    assert (
        focal.groupby(units)["test_set"]
        .agg(lambda test_sets: test_sets.value_counts(normalize=True).max())
        .min()
        > 0.9
    )
    assert set(focal["test_set"]) == ({0, 1, 2} if by == "column" else {1, 2, 3})
    for neighborhoods in forest.pairs.split_by_species():
        for training_set in generate_training_sets(neighborhoods, "1", forest.settings, 100):
            assert (
                pd.Series(training_set.folds[training_set.is_training])
                .groupby(training_set.fold_groups)
                .nunique()
                .max()
                == 1
            )
            assert set(training_set.folds[training_set.is_test]) == {
                -1
            } and training_set.targets_new_plots == (by == "plot")
    tables = api.fit(forest, leave_plots_out=False).tables
    assert tables["performance"]["test_r2"].notna().all()
    assert (
        tables["predictions"][list(METHOD_LABELS)]
        .notna()
        .all(axis=1)
        .equals(tables["predictions"]["split"] > 0)
    )
    assert by != "plot" or not tables["lasso_tree_coefficients"]["term"].str.startswith("plot:").any()


@pytest.mark.slow
def test_saved_fit_predicts_another_forest_with_calibrated_intervals(demo, tmp_path):
    demo[1].fit.save(tmp_path / "fit.json")
    tables = simulate_forest(7, ForestDesign(plots=4, mortality=0))
    first, second = (rows.astype({"tree": str}) for _, rows in tables["trees"].groupby("year"))
    predicted = api.predict(tmp_path / "fit.json", first, tables["plots"], **SIMULATED_SETTINGS)
    pd.testing.assert_frame_equal(
        predicted, api.predict(demo[1].fit, first, tables["plots"], **SIMULATED_SETTINGS)
    )
    assert len(predicted) == len(first) and predicted["growth_mm"].isna().equals(predicted["note"].notna())
    merged = predicted.dropna(subset="growth_mm").merge(second, on=["plot", "tree"])
    growth = merged["dbh"] - merged["dbh_cm"]  # cm in ten years
    assert not merged["known_plot"].any()
    assert growth.corr(merged["growth_mm"]) > 0.8
    assert growth.between(merged["lower"], merged["upper"]).mean() == pytest.approx(0.95, abs=0.03)
    warm_predictions = api.predict(
        demo[1].fit, first, tables["plots"].assign(temperature_c=14), **SIMULATED_SETTINGS
    )
    assert warm_predictions["outside_training_range"].dropna().all()


@pytest.mark.slow
def test_baseline_ignores_neighbors_and_the_ensemble_gains_from_them(forest, results):
    neighbors = forest.pairs.neighbors
    moved = replace(forest.pairs, neighbors=neighbors.assign(dbh_cm=neighbors["dbh_cm"].to_numpy()[::-1]))
    actual = api.fit(replace(forest, pairs=moved), leave_plots_out=False).tables["predictions"]
    np.testing.assert_allclose(actual["baseline"], results.tables["predictions"]["baseline"])
    gains = results.tables["performance"].groupby("method")["gain_over_baseline"].mean()
    assert gains["baseline"] == 0 and gains["ensemble"] > 0.05


@pytest.mark.slow
def test_leave_plots_out_defaults_to_the_setting():
    trees, plots = simulate_small_tables()
    forest = api.prepare(trees, plots=plots, leave_plots_out=False, **QUICK_SETTINGS)
    assert "extrapolation" not in api.fit(forest).tables


@pytest.mark.slow
def test_same_plots_is_the_default_unless_plots_are_given():
    trees = simulate_forest(1, ForestDesign(plots=1))["trees"]
    fit = api.fit(api.prepare(trees, **QUICK_SETTINGS)).fit
    stems = trees[trees["year"] == 2012]
    assert api.predict(fit, stems, **SIMULATED_SETTINGS)["known_plot"].all()
    assert not api.predict(fit, stems, pd.DataFrame({"plot": ["P01"]}), **SIMULATED_SETTINGS)[
        "known_plot"
    ].any()


@pytest.mark.slow
def test_notebook_example_runs(tmp_path, monkeypatch):
    write_demo(tmp_path / "resources" / "demo" / "neighborhood", 100)
    monkeypatch.chdir(tmp_path)
    exec(read_first_code_block("neighborhood.md", "python"), namespace := {})
    assert namespace["predicted"]["growth_mm"].notna().sum() > 200
