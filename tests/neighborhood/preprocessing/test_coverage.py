"""Neighborhoods where a census omits part of a plot, skips stems, or lasts years."""

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.neighborhood.forests import IGNORE_NOTES
from tests.neighborhood.preprocessing.stands import prepare_stand, simulate_censuses
from woodcast.exceptions import InputError

pytestmark = IGNORE_NOTES

CENSUSES = simulate_censuses(years=(2005, 2011, 2016), stem_count=1000, side_m=100)
FIRST, SECOND, THIRD = CENSUSES


def count_neighbors(forest):
    return pd.Series(forest.pairs.pair_counts, forest.pairs.trees["tree"])


@pytest.mark.parametrize("settings", [{}, {"plot_bounds": [0, 0, 100, 100]}], ids=["inferred", "declared"])
@pytest.mark.parametrize(
    "omitted",
    [
        shapely.box(50, 0, 100, 100),
        shapely.box(92, 0, 100, 100),
        shapely.box(0, 0, 100, 100) - shapely.box(30, 30, 70, 70),
        shapely.box(60, 60, 100, 100),
        shapely.box(35, 35, 65, 65),
    ],
    ids=["half", "strip", "all sides", "corner", "hole"],
)
def test_neighborhoods_are_complete_in_an_enlarged_plot(omitted, settings):
    first = FIRST[~shapely.intersects_xy(omitted, FIRST["x"], FIRST["y"])]
    forest, complete = prepare_stand(first, SECOND, THIRD, **settings), prepare_stand(*CENSUSES, **settings)
    pd.testing.assert_series_equal(count_neighbors(forest), count_neighbors(complete))
    trees = forest.pairs.trees
    distances = shapely.distance(omitted, shapely.points(trees[["x", "y"]]))
    assert set(trees["start"][distances > 16]) == {2005}
    assert set(trees["start"][distances < 6]) == {2011}


def test_trees_at_the_former_edge_are_neighbors_only():
    tables = FIRST[FIRST["x"] < 50], SECOND
    forest = prepare_stand(*tables)
    assert 41 < forest.pairs.trees["x"].max() <= 42
    assert (forest.pairs.trees["edge_m"] <= 50 - forest.pairs.trees["x"]).all()
    assert set(forest.census.excluded.query("reason.str.contains('first census')")["role"]) == {
        "neighbor only"
    }
    assert prepare_stand(*tables, census={"surveyed_area": "plot"}).pairs.trees["x"].max() > 49


def test_added_area_can_be_measured_before_the_rest():
    second = SECOND.assign(year=np.where(SECOND["x"] < 50, 2011.6, 2011.2))
    trees = prepare_stand(FIRST[FIRST["x"] < 50], second, THIRD).pairs.trees
    assert trees.query("start == 2005")["x"].max() <= 42


@pytest.mark.parametrize("status", [None, "missing", "dead"])
def test_stem_that_is_alive_later_is_a_neighbor_with_an_interpolated_size(status):
    is_skipped, is_recruit = FIRST.index % 10 == 0, FIRST.index % 10 == 1
    first, second, third = (table.assign(status="A") for table in CENSUSES)
    third["dbh"] = third["dbh"].clip(lower=first["dbh"])
    skipped = second[is_skipped].assign(status=status, dbh=np.nan) if status else second[:0]
    forest = prepare_stand(first[~is_recruit], second[~is_skipped], skipped, third, alive="A")
    complete = prepare_stand(first[~is_recruit], second, third, alive="A")
    pd.testing.assert_series_equal(count_neighbors(forest), count_neighbors(complete))
    sizes = forest.census.neighbors.query("time == 2011").set_index(["x", "y"])["dbh_cm"]
    expected = first["dbh"] + (third["dbh"] - first["dbh"]) * 6 / 11
    np.testing.assert_allclose(sizes.loc[first[is_skipped].set_index(["x", "y"]).index], expected[is_skipped])


def test_census_longer_than_the_window_is_refused_with_a_sufficient_window():
    first = FIRST.assign(year=np.where(FIRST["y"] < 50, 2002, 2005))
    complete = prepare_stand(FIRST, SECOND)
    focal = complete.pairs.trees
    distances = np.hypot(*(first[[axis]].to_numpy() - focal[axis].to_numpy() for axis in "xy"))
    is_omitted = (distances <= 8) & ((first[["y"]].to_numpy() < 50) != (focal["y"].to_numpy() < 50))
    with pytest.raises(InputError, match=rf": {is_omitted.any(axis=1).sum()} living .*window_years: 3\}}"):
        prepare_stand(first, SECOND)
    forest = prepare_stand(first, SECOND, census={"neighbor_window_years": 3})
    pd.testing.assert_series_equal(count_neighbors(forest), count_neighbors(complete))


def test_long_census_passes_where_adjacent_stems_are_close_in_time():
    forest = prepare_stand(FIRST.assign(year=2002 + FIRST["x"] // 25), SECOND)
    pd.testing.assert_series_equal(count_neighbors(forest), count_neighbors(prepare_stand(FIRST, SECOND)))
