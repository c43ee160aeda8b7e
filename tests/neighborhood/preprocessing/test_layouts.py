"""Each layout of a stem table gives the neighborhoods of the standard one."""

import numpy as np
import pandas as pd
import pytest

from tests.neighborhood.forests import IGNORE_NOTES
from tests.neighborhood.preprocessing.stands import (
    assert_same_neighborhoods,
    prepare_stand,
    simulate_censuses,
)
from woodcast.exceptions import InputError
from woodcast.neighborhood import api

pytestmark = IGNORE_NOTES

FIRST, SECOND = simulate_censuses()
LONG = pd.concat([FIRST, SECOND], ignore_index=True)
STEMS = FIRST.drop(columns=["year", "dbh"])


@pytest.fixture(scope="module")
def reference():
    return prepare_stand(LONG)


@pytest.mark.parametrize(("header", "mapping"), [("Girth", {}), ("GBH", {"girth": "GBH"})])
def test_girth_replaces_dbh(reference, header, mapping):
    table = LONG.drop(columns="dbh").assign(**{header: LONG["dbh"] * np.pi})
    assert_same_neighborhoods(prepare_stand(table, attrs={"columns": mapping}), reference)


def test_files_can_differ_in_girth_and_status_columns(reference, tmp_path):
    FIRST.to_csv(tmp_path / "first.csv", index=False)
    second = SECOND.drop(columns="dbh").assign(girth=SECOND["dbh"] * np.pi, status="A")
    second.to_csv(tmp_path / "second.csv", index=False)
    paths = [str(tmp_path / "first.csv"), str(tmp_path / "second.csv")]
    assert_same_neighborhoods(api.prepare({"path": paths}, dbh_unit="cm", radius=8, alive="A"), reference)


def test_missing_size_column_names_the_alternatives():
    with pytest.raises(InputError, match=r"no column 'dbh'.*`girth` can replace.*`censuses`"):
        prepare_stand(STEMS.assign(d05=FIRST["dbh"], d11=SECOND["dbh"]))


def test_exact_date_is_preferred_to_forestgeo_day_count():
    dates = pd.to_datetime(LONG["year"].astype(str) + "-03-01")
    table = LONG.drop(columns="year").assign(ExactDate=dates, date=(dates - pd.Timestamp("1960")).dt.days)
    trees = prepare_stand(table).pairs.trees
    np.testing.assert_allclose(trees[["start", "years"]], [[2005.16, 6]] * len(trees), atol=0.01)


@pytest.mark.parametrize("scale", [1, 100])
def test_rounded_height_of_measurement_is_one_point(reference, scale):
    heights = scale * np.resize([1.3, 1.32, 1.28, 1.35], len(SECOND))
    assert_same_neighborhoods(
        prepare_stand(FIRST.assign(hom=1.3 * scale), SECOND.assign(hom=heights)), reference
    )


@pytest.mark.parametrize("headers", [("DBH 2005", "DBH 2011"), ("dbh", "dbh.1"), ("2005", "2011")])
def test_wide_table_equals_the_long_one(reference, headers):
    table = STEMS.assign(**{headers[0]: FIRST["dbh"], headers[1]: SECOND["dbh"] * np.pi})
    forest = prepare_stand(
        table, censuses=[{"year": 2011, "girth": headers[1]}, {"year": 2005, "dbh": headers[0]}]
    )
    assert_same_neighborhoods(forest, reference)
    usage = forest.census.summary.tables[0]
    assert (usage.rows_in, usage.rows_used, usage.rows_fully_used) == (700, 700, len(forest.pairs))


def test_wide_table_with_gaps_dates_and_a_status():
    first, second, third = simulate_censuses(years=(2005, 2011, 2016))
    first.loc[::7, "dbh"] = second.loc[::5, "dbh"] = np.nan
    first["status"] = second["status"] = "A"
    third = third.assign(status=np.where(third.index % 9, "A", "D"), date="2016-04-20")
    table = STEMS.assign(
        d1=first["dbh"], d2=second["dbh"], d3=third["dbh"], s3=third["status"], t3=third["date"]
    )
    censuses = [
        {"year": 2005, "dbh": "d1"},
        {"year": 2011, "dbh": "d2"},
        {"year": 2016, "dbh": "d3", "status": "s3", "date": "t3"},
    ]
    forest = prepare_stand(table, censuses=censuses, alive="A")
    assert_same_neighborhoods(forest, prepare_stand(first, second, third, alive="A"))
    assert len(forest.census.excluded) == len(table) - len(forest.pairs)
    with pytest.raises(InputError, match="a status belongs to one census"):
        prepare_stand(table.assign(status="A"), censuses=censuses, alive="A")
    with pytest.raises(InputError, match=r"column 'd1 or d2 or d3', row 4 \(-2\)"):
        prepare_stand(table.assign(d2=table["d2"].mask(table.index == 3, -2)), censuses=censuses, alive="A")


@pytest.mark.parametrize(("unit", "full_circle"), [("degrees", 360), ("gon", 400), ("radians", 2 * np.pi)])
def test_distance_and_azimuth_give_east_and_north(unit, full_circle):
    table = LONG.assign(x=LONG["x"] - 40, y=LONG["y"] - 40).query("x**2 + y**2 < 40**2")
    turns = np.angle(table["y"] + 1j * table["x"]) / (2 * np.pi) % 1
    polar = table.drop(columns=["x", "y"]).assign(
        distance=np.hypot(table["x"], table["y"]) / 0.3048, azimuth=turns * full_circle
    )
    forest = prepare_stand(polar, plot_radius=40 / 0.3048, coordinate_unit="ft", azimuth_unit=unit)
    assert_same_neighborhoods(forest, prepare_stand(table, plot_radius=40))
    assert set(forest.pairs.trees["tree"]) == set(table.query("x**2 + y**2 <= 32**2")["tree"])
    if unit != "degrees":
        with pytest.raises(InputError, match=f"column 'azimuth', rows .*azimuth_unit.*{unit}"):
            prepare_stand(polar, coordinate_unit="ft")


def test_increment_cores_give_the_start_sizes_and_growth(reference):
    table = SECOND.assign(increment=SECOND["dbh"] - FIRST["dbh"])
    assert_same_neighborhoods(prepare_stand(table, increment_years=6), reference)
    with pytest.raises(InputError, match=r"exceeds the diameter.*`dbh_unit`"):
        prepare_stand(table.assign(increment=10 * table["increment"].abs()), increment_years=6)


def test_uncored_stems_are_neighbors_only(reference):
    table = SECOND.assign(increment=(SECOND["dbh"] - FIRST["dbh"]).where(SECOND.index % 3 == 0))
    forest = prepare_stand(table, increment_years=6)
    is_cored = reference.pairs.trees["tree"].isin(table.dropna()["tree"])
    np.testing.assert_array_equal(forest.pairs.pair_counts, reference.pairs.pair_counts[is_cored])
    uncored = forest.census.excluded.query("reason == 'no increment'")
    assert uncored["role"].tolist() == ["neighbor only"] * table["increment"].isna().sum()


def test_repeated_tags_are_neighbors_only():
    tables = [FIRST, SECOND, *(table[::10].assign(dbh=table["dbh"] / 2) for table in (FIRST, SECOND))]
    with pytest.raises(InputError, match="repeated_tags: neighbors"):
        prepare_stand(*tables)
    forest = prepare_stand(*tables, census={"repeated_tags": "neighbors"})
    labelled = prepare_stand(*(table.assign(stem=index // 2) for index, table in enumerate(tables)))
    is_single = ~labelled.pairs.trees["tree"].isin(FIRST["tree"][::10])
    assert forest.pairs.trees["tree"].tolist() == labelled.pairs.trees["tree"][is_single].tolist()
    np.testing.assert_array_equal(forest.pairs.pair_counts, labelled.pairs.pair_counts[is_single])
    repeated = forest.census.excluded.query("reason == 'several stems share the tag'")
    assert repeated["role"].tolist() == ["neighbor only"] * 4 * 70


def test_notes_name_unmodelled_species_and_no_path(tmp_path):
    table = LONG.assign(species=LONG["species"].mask(LONG["x"] < 10, "yew"), plot="north")
    (tmp_path / "plots.csv").write_text("plot,rain\nnorth,900\n")
    notes = " ".join(prepare_stand(table, plots=str(tmp_path / "plots.csv")).census.summary.notes)
    assert "not modelled: yew." in notes and "plots.csv" not in notes
