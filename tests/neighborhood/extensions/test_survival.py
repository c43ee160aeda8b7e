"""Survival intervals, the mortality models and their findings."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from tests.conftest import require_resource
from tests.neighborhood.forests import IGNORE_NOTES, SIMULATED_SETTINGS, create_grid_census
from woodcast.exceptions import InputError
from woodcast.neighborhood import api
from woodcast.neighborhood.evaluation.extensions.survival_performance import predict_withheld_deaths
from woodcast.neighborhood.models.crowding_sums import compute_crowding_sums
from woodcast.neighborhood.pipeline.survival import analyze_survival, generate_group_neighborhoods
from woodcast.neighborhood.plotting.data import MapData
from woodcast.neighborhood.plotting.maps import plot_stem_map
from woodcast.neighborhood.simulate import ForestDesign, simulate_forest

pytestmark = IGNORE_NOTES

GRID_SETTINGS = {
    "dbh_unit": "cm",
    "alive": ["A"],
    "dead": ["D"],
    "harvested": ["H"],
    "radius": 6,
    "survival": {"min_deaths": 10},
}
YEARS = (2010, 2015, 2022)


def create_census(**changes):
    """Return three censuses, in which 13 interior trees die. `changes` replace the last two of tree 30-30."""
    census = create_grid_census(years=YEARS).assign(status="A")
    dies = (census["x"] == 12) & census["y"].between(12, 48) & (census["year"] > 2010)
    census.loc[dies, ["dbh", "status"]] = np.nan, "D"
    rows = census.index[(census["tree"] == "30-30") & (census["year"] > 2010)]
    census = census.astype({"year": float})
    for column, values in changes.items():
        census.loc[rows, column] = values
    return census


def list_outcomes(forest, tree="30-30"):
    rows = forest.survival_intervals.query("tree == @tree")
    return list(zip(rows["start"], rows["years"], rows["died"], strict=True))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [(2010, 5, False), (2015, 7, False)]),
        ({"status": ["A", "D"]}, [(2010, 5, False), (2015, 7, True)]),
        ({"status": ["D", "D"]}, [(2010, 5, True)]),
        ({"status": ["A", "M"]}, [(2010, 5, False)]),
        ({"status": ["M", "A"]}, [(2010, 12, False)]),
        ({"status": ["M", "D"]}, [(2010, 12, True)]),
        ({"status": ["H", "D"]}, []),
        ({"status": ["D", "H"]}, [(2010, 5, True)]),
        ({"status": ["D", "A"]}, [(2010, 12, False)]),
        ({"status": ["D", "A"], "dbh": [np.nan, 5]}, [(2010, 5, True)]),
        ({"status": ["A", "D"], "year": [2015, np.nan]}, [(2010, 5, False), (2015, 7, True)]),
        ({"status": ["A", "D"], "year": [2015, 2016]}, [(2010, 5, False), (2015, 7, True)]),
        ({"dbh": [21, np.nan]}, [(2010, 5, False), (2015, 7, False)]),
    ],
)
def test_outcome_of_each_sequence_of_records(changes, expected):
    assert list_outcomes(api.prepare(create_census(**changes), **GRID_SETTINGS)) == expected


def test_absent_stem_is_censored_and_listed_unless_declared_dead():
    census = create_census().query("not (tree == '30-30' and year == 2022)")
    forest = api.prepare(census, **GRID_SETTINGS)
    assert list_outcomes(forest) == [(2010, 5, False)]
    assert forest.tables["excluded"].query("id == '30-30 from 2015'")["reason"].item().startswith("censored")
    usage = forest.survival.summary.tables[0]
    assert usage.rows_used == len(forest.survival_intervals) == usage.rows_in - len(forest.survival.excluded)
    settings = {"dbh_unit": "cm", "radius": 6, "survival": {"absent": "dead", "min_deaths": 10}}
    living_only = api.prepare(census.query("status == 'A'").drop(columns="status"), **settings)
    assert list_outcomes(living_only) == [(2010, 5, False), (2015, 7, True)]
    assert living_only.survival_intervals["died"].sum() == 14


@pytest.mark.parametrize(("column", "expected"), [("dbh", [(2015, 7, True)]), ("year", [])])
def test_without_a_status_an_empty_dbh_is_an_absence_and_an_empty_date_is_not(column, expected):
    census = create_census().drop(columns="status")
    census.loc[(census["tree"] == "30-30") & (census["year"] == 2022), column] = np.nan
    forest = api.prepare(census, dbh_unit="cm", radius=6, survival={"absent": "dead", "min_deaths": 10})
    assert list_outcomes(forest) == [(2010, 5, False), *expected]


def test_stems_that_share_a_tag_have_no_interval():
    census = create_census()
    census = pd.concat(
        [census, census.query("tree == '30-30' and year < 2022").assign(dbh=9.0)], ignore_index=True
    )
    assert list_outcomes(api.prepare(census, census={"repeated_tags": "neighbors"}, **GRID_SETTINGS)) == []


def test_no_interval_starts_beside_the_area_that_a_census_omits():
    forest = api.prepare(create_census().query("year > 2010 or x <= 33"), **GRID_SETTINGS)
    assert list_outcomes(forest) == [(2015, 7, False)]
    assert list_outcomes(forest, "21-30") == [(2010, 5, False), (2015, 7, False)]
    legend = plot_stem_map(MapData({}, forest.census, 6)).legends[0]
    assert "A partial census" in [text.get_text() for text in legend.texts]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dead": ["D", "a"]}, "'a' is listed under both `alive` and `dead`"),
        ({"harvested": ["D"]}, "'D' is listed under both `dead` and `harvested`"),
        ({"dead": ["dead"]}, "no row of trees has the status 'dead'.*not alive are: 'D'"),
        ({"survival": {"min_deaths": 30}}, "needs 30 deaths .* has 13 and"),
    ],
)
def test_invalid_settings_are_rejected(settings, message):
    with pytest.raises(InputError, match=message):
        api.prepare(create_census(), **GRID_SETTINGS | settings)


@pytest.fixture(scope="module")
def forest():
    """Crowding raises mortality. One plot's interval is half as long, and the rarer species are pooled."""
    design = ForestDesign(4, species=4, abundances=(0.7, 0.2, 0.1, 0.1), mortality=0.2, mortality_crowding=2)
    trees = simulate_forest(3, design)["trees"]
    trees.loc[(trees["plot"] == "P01") & (trees["year"] == 2022), "year"] = 2017
    return api.prepare(trees, dead=["dead"], survival={"min_deaths": 90}, **SIMULATED_SETTINGS)


@pytest.fixture(scope="module")
def tables(forest):
    return analyze_survival(forest.survival_intervals, forest.census.neighbors, forest.settings, forest.seed)[
        0
    ]


@pytest.mark.parametrize("species", ["Abies ficta", "OTHR"])
def test_coefficients_equal_those_of_r(forest, tables, species, tmp_path):
    require_resource(shutil.which("Rscript"), "R is not on PATH")
    rows = api.get_survival_rows(forest, species)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    script = """rows <- read.csv("rows.csv")
        fit <- glm(rows$died ~ 0 + as.matrix(rows[-(1:2)]), binomial("cloglog"), offset = log(rows$years),
                   epsilon = 1e-15, maxit = 100)
        cat(format(coef(fit), digits = 15))"""
    expected = subprocess.check_output(["Rscript", "-e", script], cwd=tmp_path, text=True).split()
    coefficients = tables["survival_coefficients"].query("species == @species")
    assert rows["years"].nunique() == 2
    assert coefficients["term"].tolist() == list(rows)[2:]
    np.testing.assert_allclose(coefficients["coefficient"], np.array(expected, float), rtol=1e-6)


def test_planted_effect_is_found_and_improves_withheld_predictions(tables):
    findings = api.list_findings(tables).set_index(["question", "subject"])
    finding = findings.loc["neighbors_affect_survival", "Abies ficta"]
    assert finding["answer"] == "yes" and 0 < finding["lower"] < finding["estimate"]
    assert "pooled" in findings.loc["conspecific_survival_effect", ""]["sentence"]
    scores = tables["survival_performance"].query("species == 'Abies ficta'").set_index("method")
    assert (scores["gain_over_baseline"][["glm", "lasso"]] > 0).all()
    assert scores["expected_deaths"].tolist() == pytest.approx(scores["deaths"].tolist(), rel=0.1)
    counts = tables["survival_counts"]
    assert ((counts["group"] == "OTHR") == (counts["deaths"] < 90)).all()


def test_withheld_outcomes_do_not_affect_their_predictions(forest):
    _, neighborhoods = next(
        generate_group_neighborhoods(forest.survival_intervals, forest.census.neighbors, forest.settings)
    )
    intervals, sums = neighborhoods.trees, compute_crowding_sums(neighborhoods)
    intervals = intervals.assign(test_set=(intervals["test_set"] == 1).astype(int))
    flipped = intervals.assign(died=intervals["died"] ^ (intervals["test_set"] == 1))
    predictions = predict_withheld_deaths(intervals, sums)
    assert predictions.notna().all(axis=1).equals(intervals["test_set"] == 1)
    pd.testing.assert_frame_equal(predictions, predict_withheld_deaths(flipped, sums))
