"""Validation of censuses with the irregularities of real data."""

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.neighborhood.forests import IGNORE_NOTES, create_grid_census
from woodcast.config.base import Table
from woodcast.exceptions import InputError
from woodcast.neighborhood import api
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.preprocessing.census import CensusSources, build_census
from woodcast.neighborhood.preprocessing.outlines import infer_outline

pytestmark = IGNORE_NOTES


def prepare_forest(trees, *tables, **settings):
    return api.prepare(trees, *tables, **{"dbh_unit": "cm", "radius": 6} | settings)


def edit_measurement(trees, tree, year, **values):
    for name, value in values.items():
        trees.loc[(trees["tree"] == tree) & (trees["year"] == year), name] = value
    return trees


def get_exclusion_reasons(forest, tree):
    excluded = forest.census.excluded
    return " | ".join(excluded["reason"][excluded["id"] == tree].unique())


def get_focal_tree(forest, tree):
    return forest.pairs.trees.set_index("tree").loc[tree]


def get_neighbors(forest, tree):
    neighborhood = forest.pairs.select_trees((forest.pairs.trees["tree"] == tree).to_numpy())
    return (
        neighborhood.neighbors.iloc[neighborhood.neighbor_rows]
        .assign(distance=np.exp(neighborhood.log_distance))
        .set_index(["x", "y"])
    )


def test_growth_edge_buffer_and_neighbors_at_the_radius():
    forest = prepare_forest(create_grid_census())
    assert len(forest.pairs) == 17**2
    assert set(forest.pairs.pair_counts) == {12}
    assert np.allclose(forest.pairs.growth, 2) and set(forest.pairs.dbh) == {20}
    assert "within 6 m of the edge" in get_exclusion_reasons(forest, "3-30")
    usage = forest.census.summary.tables[0]
    assert (usage.rows_in, usage.rows_used, usage.rows_fully_used) == (2 * 21**2, 2 * 21**2, 2 * 17**2)
    assert [(count.role, count.reason) for count in usage.counts] == [
        ("neighbor only", "within 6 m of the edge")
    ]


def test_stem_that_is_neither_focal_nor_a_neighbor_has_both_reasons():
    census = create_grid_census()
    census.loc[census["tree"] == "3-30", "dbh"] -= 10
    forest = prepare_forest(census, census={"min_neighbor_dbh_cm": 15})
    expected_reason = "under the neighbors' minimum DBH, and within 6 m of the edge"
    assert expected_reason in get_exclusion_reasons(forest, "3-30")


def test_a_file_per_census_a_stem_map_and_composite_keys(tmp_path):
    trees = create_grid_census().assign(
        row=lambda table: table["x"].astype(int), post=lambda table: table["y"].astype(int)
    )
    for year, rows in trees.groupby("year"):
        rows[["row", "post", "dbh"]].to_csv(tmp_path / f"{year}.csv", index=False)
    mapped = trees[(trees["year"] == 2010) & (trees["tree"] != "30-30")]
    mapped[["row", "post", "species", "x", "y"]].to_csv(tmp_path / "map.csv", index=False)
    key = {"tree": ["row", "post"]}
    censuses = Table(path=[str(tmp_path / "2015.csv"), str(tmp_path / "2010.csv")], columns=key)
    stem_map = Table(path=str(tmp_path / "map.csv"), columns=key)
    forest = prepare_forest(censuses, stem_map, census_years=[2015, 2010])
    assert len(forest.pairs) == 17**2 - 1 and np.allclose(forest.pairs.growth, 2)
    assert get_exclusion_reasons(forest, "30/30") == "no species"
    with pytest.raises(InputError, match=r"2015\.csv has no date or year"):
        prepare_forest(censuses, stem_map)


def test_neighbors_are_alive_at_the_start_and_have_their_size_then():
    trees = create_grid_census().assign(status="A")
    edit_measurement(trees, "33-30", 2010, status="D")  # dead stems often keep a diameter
    edit_measurement(trees, "33-30", 2015, status="D")
    edit_measurement(trees, "27-30", 2015, status="D")
    edit_measurement(trees, "30-33", 2010, status="P", dbh=np.nan)
    edit_measurement(trees, "30-27", 2010, dbh=0)
    forest = prepare_forest(trees, alive=["a"])
    neighbors = get_neighbors(forest, "30-30")
    assert len(neighbors) == 9 and (27, 30) in neighbors.index and set(neighbors["dbh_cm"]) == {20}
    assert "one census only" in get_exclusion_reasons(
        forest, "27-30"
    ) and "one census only" in get_exclusion_reasons(forest, "30-33")
    assert "no diameter" in get_exclusion_reasons(forest, "30-27")
    with pytest.raises(InputError, match=r"holds 'A' .*alive: \[A\]"):
        prepare_forest(trees)


def test_neighbors_of_a_recruit_have_their_size_at_its_first_census():
    trees = create_grid_census(years=(2010, 2012, 2014, 2016)).assign(status="A")
    trees = trees[(trees["tree"] != "30-30") | (trees["year"] >= 2014)]
    for year in (2014, 2016):
        edit_measurement(trees, "33-30", year, status="D")
    trees = trees[(trees["tree"] != "27-30") | (trees["year"] != 2014)]
    neighbors = get_neighbors(prepare_forest(trees, alive=["A"]), "30-30")["dbh_cm"]
    assert (33, 30) not in neighbors.index
    assert (27, 30) in neighbors.index and set(neighbors) == {20.8}


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"dbh": 210}, "grew over 75 mm"),
        ({"dbh": 3}, "lost over 25%"),
        ({"hom": 1.6}, "height of measurement changed"),
    ],
)
def test_gross_error_is_excluded_with_its_reason(values, reason):
    forest = prepare_forest(edit_measurement(create_grid_census().assign(hom=1.3), "30-30", 2015, **values))
    assert reason in get_exclusion_reasons(forest, "30-30")
    assert get_neighbors(forest, "33-30").loc[(30, 30), "dbh_cm"] == 20


def test_shrinking_resprouts_and_a_moved_point_of_measurement():
    trees = create_grid_census(years=(2005, 2010, 2015)).assign(hom=1.3, status="A")
    edit_measurement(trees, "30-30", 2015, dbh=19.5)
    edit_measurement(edit_measurement(trees, "33-30", 2010, status="D"), "33-30", 2015, dbh=18)
    edit_measurement(trees, "36-30", 2005, hom=1.0, dbh=35)
    forest = prepare_forest(trees, alive=["A"])
    assert get_focal_tree(forest, "30-30")["growth_mm"] == pytest.approx(-0.5)
    assert "resprouted" in get_exclusion_reasons(forest, "33-30")
    assert get_focal_tree(forest, "36-30")[["start", "dbh_cm", "growth_mm"]].tolist() == pytest.approx(
        [2010, 21, 2]
    )
    assert "DBH fell" in get_exclusion_reasons(
        prepare_forest(trees, alive=["A"], census={"shrinking": "drop"}), "30-30"
    )


def test_stems_of_one_tree_and_shared_coordinates():
    trees = create_grid_census().assign(stem=1)
    two_stem_trees = pd.concat([trees, trees.assign(stem=2, dbh=trees["dbh"] - 10)])
    with pytest.raises(InputError, match=r"different measurements for one date.*stem: "):
        prepare_forest(two_stem_trees.drop(columns="stem"))
    grouped = prepare_forest(two_stem_trees)
    assert set(grouped.pairs.pair_counts) == {24}
    separate = prepare_forest(
        two_stem_trees.assign(tree=two_stem_trees["tree"] + two_stem_trees["stem"].astype(str)).drop(
            columns="stem"
        )
    )
    assert get_neighbors(separate, "30-301")["distance"].min() == pytest.approx(0.5)
    for forest in (grouped, separate):
        assert forest.pairs.trees.groupby(["x", "y"])[["test_set", "fold_group"]].nunique().max().max() == 1


def test_a_repeated_row_is_listed():
    trees = create_grid_census()
    assert (
        get_exclusion_reasons(prepare_forest(pd.concat([trees, trees[trees["tree"] == "30-30"]])), "30-30")
        == "repeats an earlier row"
    )


@pytest.mark.parametrize(
    "shape",
    [
        shapely.box(-300, -200, -100, -80),
        shapely.affinity.rotate(shapely.box(5e5, 4e6, 5e5 + 200, 4e6 + 100), 30),
        shapely.box(0, 0, 200, 200) - shapely.box(90, 90, 200, 200),
        shapely.box(0, 0, 400, 400) - shapely.box(350, 350, 400, 400),
        shapely.Point(0, 0).buffer(35),
        shapely.box(0, 0, 80, 80) | shapely.box(3000, 0, 3080, 80),
    ],
    ids=["negative", "turned", "L", "notched", "circle", "two parts"],
)
def test_inferred_outline_follows_the_plot(shape):
    rng = np.random.default_rng(0)
    parts = [
        rng.uniform(part.bounds[:2], part.bounds[2:], (int(part.envelope.area / 12), 2))
        for part in shapely.get_parts(shape)
    ]
    points = np.vstack(parts)
    outlier = np.array(shape.bounds[2:]) + 900
    outline = infer_outline(np.vstack([points[shapely.contains_xy(shape, points)], outlier]))
    assert outline.area == pytest.approx(shape.area, rel=0.08)
    assert shape.buffer(10.5).contains(outline)


def test_declared_outline_determines_focal_trees():
    corners = pd.DataFrame({"x": [0, 60, 60, 30, 0], "y": [0, 0, 30, 60, 60], "order": range(5)})
    forest = prepare_forest(create_grid_census(), None, None, corners.iloc[[2, 0, 4, 1, 3]])
    assert "outside the plot's outline" in get_exclusion_reasons(
        forest, "54-54"
    ) and "within 6 m" in get_exclusion_reasons(forest, "42-42")
    assert get_exclusion_reasons(forest, "39-39") == ""
    with pytest.raises(InputError, match="no simple polygon"):
        prepare_forest(create_grid_census(), None, None, corners.iloc[[2, 0, 4, 1, 3]].drop(columns="order"))


def test_many_small_plots_and_too_few_focal_trees():
    trees = pd.concat(create_grid_census(side=18).assign(plot=f"part{index}") for index in range(40))
    forest = prepare_forest(trees)
    assert len(forest.pairs) == 40 * 9 and set(forest.pairs.pair_counts) == {12}
    assert forest.pairs.trees["test_set"].value_counts().tolist() == [90] * 4
    with pytest.raises(
        InputError, match=r"too few focal trees: of 1,960 stems, 1,960 .* and 0 of those.*`radius: 6`"
    ):
        prepare_forest(trees, radius=15)


@pytest.mark.parametrize(
    ("edit", "settings", "message"),
    [
        (lambda table: table.assign(dbh=table["dbh"] * 10), {}, "likely mm"),
        (lambda table: table, {"dbh_unit": "mm"}, "likely cm"),
        (lambda table: table.assign(dbh=table["dbh"] / 100), {}, "likely m:"),
        (lambda table: table.assign(x=table["x"] * 100, y=table["y"] * 100), {}, "coordinate_unit: cm"),
        (lambda table: table.assign(x=table["x"] / 1e5 - 78, y=table["y"] / 1e5 + 38), {}, "degrees"),
        (
            lambda table: table.assign(dbh=table["dbh"].where(table["year"] == 2010, table["dbh"] * 10)),
            {},
            "another unit",
        ),
        (lambda table: edit_measurement(table, "30-30", 2010, dbh=9999), {}, r"'dbh', row 221 \(9999\)"),
        (lambda table: table.assign(year=table["year"] - 2009), {}, "not a calendar year"),
        (lambda table: table, {"covariates": ["rain"]}, "no table has a numeric column 'rain'"),
        (lambda table: table, {"splits": {"by": "plot"}}, "1 plots, too few"),
        (lambda table: table, {"splits": {"by": "column"}}, "column `split`"),
        (lambda table: table, {"compare_radii": [5, 29]}, "compare_radii"),
        (
            lambda table: table,
            {"likelihood": {"bounds": {"rain:width": [0, 1]}}},
            "'rain' is not a covariate",
        ),
        (lambda table: table, {"radius": -1}, "radius: Input should be greater than 0"),
        (lambda table: table, {"new_stems": "new.csv"}, "unknown key 'new_stems'"),
        (lambda table: table, {"census": {"sizes": "stem_map"}}, "needs a stem_map table"),
        (lambda table: table, {"radius": 2}, "no neighbors"),
    ],
)
def test_input_error_names_the_remedy(edit, settings, message):
    with pytest.raises(InputError, match=message):
        prepare_forest(edit(create_grid_census()), **settings)


def test_errors_are_reported_together():
    trees = edit_measurement(create_grid_census().assign(plot="north"), "30-30", 2010, dbh=-2.5).astype(
        {"x": object}
    )
    plots = pd.DataFrame({"plot": ["nroth"], "rain": [900]})
    with pytest.raises(InputError) as error:
        prepare_forest(edit_measurement(trees, "9-9", 2015, x="n.d."), None, plots)
    assert all(
        part in str(error.value) for part in ["cannot be negative", "'n.d.'", "north (nearest: nroth)"]
    )


@pytest.mark.parametrize("limit", ["neighbor_search.MAX_PAIRS", "reader.MAX_ROWS", "stems.MAX_SPECIES"])
def test_exceeded_limit_raises_input_error(limit, monkeypatch):
    monkeypatch.setattr(f"woodcast.neighborhood.preprocessing.{limit}", 0)
    with pytest.raises(InputError, match="the limit is 0"):
        prepare_forest(create_grid_census())


@pytest.mark.slow
def test_scbi_is_equal_from_rdata_and_csv_and_each_stem_is_focal_or_excluded(shared):
    columns = {"tree": "stemID", "species": "sp", "x": "gx", "y": "gy", "date": "ExactDate"}
    settings, censuses = NeighborhoodSettings(dbh_unit="mm", alive=["A"]), []
    for suffix in ("rdata", "csv.gz"):
        paths = [str(shared / "user" / "scbi" / f"scbi.stem{number}.{suffix}") for number in (2, 3)]
        censuses.append(
            build_census(CensusSources(Table(path=paths, columns=columns), None, None, None), settings)
        )
    pd.testing.assert_frame_equal(censuses[0].trees, censuses[1].trees, check_exact=True)
    pd.testing.assert_frame_equal(censuses[0].neighbors, censuses[1].neighbors, check_exact=True)
    focal_ids, excluded_ids = set(censuses[0].trees.query("focal")["tree"]), set(censuses[0].excluded["id"])
    assert not focal_ids & excluded_ids and len(focal_ids | excluded_ids) == 72_555
    assert len(censuses[0].excluded) == 2 * len(excluded_ids)
    assert censuses[0].outlines["plot"].equals(shapely.box(0, 0, 400, 640))


@pytest.mark.parametrize("first", ["plot", "tree"])
def test_footnote_row_is_excluded_and_empty_status_means_alive(first, tmp_path):
    trees = edit_measurement(
        create_grid_census().assign(plot="north", status=""), "30-30", 2015, status="dead"
    )
    text = trees[[first, *trees.columns.drop(first)]].to_csv(index=False)
    (tmp_path / "trees.csv").write_text(text + "Checked in the field in May\n")
    plots = pd.DataFrame({"plot": ["North"], "rain": [900]})
    forest = prepare_forest(Table(path=str(tmp_path / "trees.csv")), None, plots, alive=[""])
    assert len(forest.pairs) == 17**2 - 1
    assert forest.census.excluded["row"].max() == len(trees) + 2


@pytest.mark.parametrize(("cell", "message"), [("n.d.", "not a number"), (None, "a corner needs this value")])
def test_invalid_corner_is_the_only_error(cell, message):
    corners = pd.DataFrame({"plot": "plot", "x": [0, 60, cell, 0], "y": [0, 0, 60, 60]})
    with pytest.raises(InputError, match=f"^outline, column 'x', row 3 .*{message}.*$"):
        prepare_forest(create_grid_census(), None, None, corners)


def test_covariate_with_units_in_its_cells_raises_input_error():
    trees = pd.concat(create_grid_census(side=30).assign(plot=name) for name in "abc")
    plots = pd.DataFrame({"plot": ["a", "b", "c"], "rain": ["900 mm", "1200 mm", "1100 mm"], "soil": "clay"})
    with pytest.raises(InputError, match="'rain'"):
        prepare_forest(trees, None, plots)
    assert (
        "Covariates from plots: none."
        in prepare_forest(trees, None, plots.drop(columns="rain")).census.summary.notes
    )
