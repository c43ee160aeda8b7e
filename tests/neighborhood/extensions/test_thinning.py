"""The selection of removed stems, and the predicted response of the rest."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from tests.neighborhood.forests import IGNORE_NOTES, QUICK_SETTINGS
from woodcast.exceptions import InputError
from woodcast.neighborhood import api
from woodcast.neighborhood.simulate import ALPHA, BETA, ForestDesign, simulate_forest

pytestmark = IGNORE_NOTES

DESIGN = ForestDesign(plots=4, species=2, abundances=(0.6, 0.4), mortality=0.15, mortality_crowding=1.5)


@pytest.fixture(scope="module")
def tables():
    return simulate_forest(2, DESIGN)


@pytest.fixture(scope="module")
def forest(tables):
    settings = QUICK_SETTINGS | {"dead": ["dead"], "splits": {"count": 2}, "covariates": ["temperature_c"]}
    return api.prepare(tables["trees"], plots=tables["plots"], **settings)


@pytest.fixture(scope="module")
def fit(forest, tmp_path_factory):
    path = tmp_path_factory.mktemp("fit") / "fit.json"
    api.fit(forest, leave_plots_out=False).fit.save(path)
    return path


def test_removing_no_stem_changes_nothing(fit, forest, tmp_path):
    (tmp_path / "none.csv").write_text("plot,tree\n")
    for selection in ({"remove": str(tmp_path / "none.csv")}, {"rule": "below", "basal_area_m2_ha": 500}):
        result = api.thin(fit, forest, **selection)
        differences = result["thinning_trees"].filter(regex="difference|lower|upper")
        assert differences.shape[1] == 6 and differences.notna().any().all()
        assert (differences.fillna(0) == 0).all(axis=None)
        assert (result["thinning_response"].filter(regex="difference|lower|upper|change") == 0).all(axis=None)
        stands = result["thinning_stands"]
        assert stands["stand_growth_with"].equals(stands["stand_growth_without"])
    assert "No stem is removed" in api.list_findings(result)["sentence"][0]


def test_intervals_cover_the_true_response_of_the_same_trees(fit, forest, tables):
    result = api.thin(fit, forest, rule="above", basal_area_m2_ha=28)
    stems, truth = result["thinning_trees"], tables["truth"].set_index("species")
    points, parameters = stems[["x_m", "y_m"]].to_numpy(), truth.loc[stems["species"]]
    is_same = {name: np.equal.outer(*[stems[name].to_numpy()] * 2) for name in ("plot", "species")}
    distances = cdist(points, points)
    terms = (
        (is_same["plot"] & (distances <= 15))
        * (stems["dbh_cm"].to_numpy() / 10) ** ALPHA
        / distances.clip(0.5) ** BETA
    )
    terms *= np.where(
        is_same["species"], parameters[["lambda:conspecific"]], parameters[["lambda:heterospecific"]]
    )
    release = parameters["C"].to_numpy() * (terms @ stems["removed"].to_numpy())
    totals = result["thinning_response"].query("level == 'all'").set_index("quantity")
    growth = stems["growth_without_mm"]
    true_changes = {
        "growth": (growth * np.exp(release)).sum() / growth.sum() - 1,
        "mortality": (1 - (1 - stems["mortality_without"]) ** np.exp(-1.5 * release)).sum()
        / stems["mortality_without"].sum()
        - 1,
    }
    for quantity, change in true_changes.items():
        assert totals["change_lower"][quantity] < change < totals["change_upper"][quantity]
    assert totals["change_lower"]["growth"] > 0
    assert totals["difference"]["growth"] == pytest.approx(stems["growth_difference_mm"].mean())
    assert all("association" in sentence for sentence in api.list_findings(result)["sentence"])


@pytest.mark.parametrize("rule", ["below", "above", "species"])
def test_rule_stops_at_the_target_basal_area(fit, forest, rule):
    species = ["abies ficta"] if rule == "species" else []
    result = api.thin(fit, forest, rule=rule, basal_area_m2_ha=32, species=species)
    stems = result["thinning_trees"].query("plot == 'P02'")
    removed, left = stems[stems["removed"]], stems[~stems["removed"]]
    basal_area = (np.pi * (left["dbh_cm"] / 200) ** 2).sum()
    assert basal_area == pytest.approx(result["thinning_stands"]["basal_area_with"][1])
    assert 32 - np.pi * (removed["dbh_cm"].max() / 200) ** 2 < basal_area <= 32
    assert {
        "below": removed["dbh_cm"].max() <= left["dbh_cm"].min(),
        "above": removed["dbh_cm"].min() >= left["dbh_cm"].max(),
        "species": set(removed["species"]) == {"Abies ficta"},
    }[rule]


def test_listed_stems_are_removed_from_a_stem_map_and_open_neighborhoods_are_flagged(fit, tables):
    stems = tables["trees"].query("year == 2012 and plot == 'P01'")
    is_listed = (stems["x"] < 50) & (stems["tree"] % 20 > 0)
    arguments = {"plots": tables["plots"], "dbh_unit": "cm", "alive": ["alive"]}
    result = api.thin(fit, stems, remove=stems[is_listed][["tree"]], **arguments)["thinning_trees"]
    assert set(result["tree"][result["removed"]]) == set(stems["tree"][is_listed].astype(str))
    predicted = result.dropna(subset="growth_with_mm")
    assert (
        predicted["more_open"][predicted["x_m"] < 35].tolist() == [True] * (predicted["x_m"] < 35).sum() != []
    )
    assert (predicted["growth_difference_mm"][predicted["x_m"] > 65] == 0).all()
    expected = api.predict(fit, stems, **arguments)["growth_mm"][predicted.index]
    np.testing.assert_array_equal(predicted["growth_without_mm"], expected)


def test_removing_every_stem_gives_no_prediction(fit, forest):
    result = api.thin(fit, forest, rule="below", basal_area_m2_ha=0)
    assert result["thinning_response"].empty and (result["thinning_stands"]["stand_growth_with"] == 0).all()
    assert "No remaining tree" in api.list_findings(result)["sentence"].item()


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        (
            {"remove": pd.DataFrame({"plot": "P01", "tree": [9999]})},
            r"'9999'\): .* no living stem with this plot and tree",
        ),
        ({"remove": pd.DataFrame({"tree": [5]})}, "several plots have a tree with this identifier"),
        ({"rule": "species", "species": ["Abies fikta"]}, r"no Abies fikta \(nearest: Abies ficta\)"),
        ({"rule": "below"}, "needs `basal_area_m2_ha`"),
        ({}, "needs either `remove`"),
    ],
)
def test_invalid_selection_is_rejected(fit, forest, selection, message):
    with pytest.raises(InputError, match=message):
        api.thin(fit, forest, **selection)


def test_fit_of_an_earlier_format_is_rejected(forest):
    with pytest.raises(InputError, match="version 1, which lacks the responses"):
        api.thin(
            Path(__file__).parents[1] / "models/release_fit/fit.json",
            forest,
            rule="below",
            basal_area_m2_ha=30,
        )
