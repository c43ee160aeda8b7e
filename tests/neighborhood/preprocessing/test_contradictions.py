"""Data that contradict the config are refused, the stated remedy works, and clean data pass."""

import numpy as np
import pandas as pd
import pytest

from tests.neighborhood.forests import IGNORE_NOTES
from tests.neighborhood.preprocessing.stands import prepare_stand, simulate_censuses
from woodcast.exceptions import InputError
from woodcast.neighborhood import api

pytestmark = IGNORE_NOTES

FIRST, SECOND = simulate_censuses()
LONG = pd.concat([FIRST, SECOND], ignore_index=True)
OTHER_PLOTS = [table.assign(plot=f"P{seed}") for seed in (1, 2, 3) for table in simulate_censuses(seed)]
SHIFTED_TAGS = SECOND["tree"].mask(SECOND.index >= 620, SECOND["tree"].shift(-1)).fillna("new")
CONTRADICTIONS = {
    "swapped": (SECOND.assign(year=1999), "swapped.*trust_censuses"),
    "copied": (FIRST.assign(year=2011), "unchanged.*trust_censuses"),
    "sorted tags": (SECOND.assign(tree=np.sort(SECOND["tree"])), "tags move.*trust_censuses"),
    "sorted sizes": (SECOND.assign(dbh=np.sort(SECOND["dbh"])), "do not match.*trust_censuses"),
    "some tags shifted": (SECOND.assign(tree=SHIFTED_TAGS), "nearby row's tag.*trust_censuses"),
    "coordinates in ft": (SECOND.assign(x=SECOND["x"] / 0.3048), "one unit and origin"),
    "girth": (SECOND.assign(dbh=SECOND["dbh"] * np.pi), "girth.*trust_units"),
    "mm": (SECOND.assign(dbh=SECOND["dbh"] * 10), "another unit.*trust_units"),
    "inches": (SECOND.assign(dbh=SECOND["dbh"] / 2.54), "another unit.*trust_units"),
}


@pytest.mark.parametrize("other_plots", [[], OTHER_PLOTS], ids=["one plot", "one of four plots"])
@pytest.mark.parametrize("name", CONTRADICTIONS)
def test_contradictory_census_is_refused(name, other_plots):
    second, message = CONTRADICTIONS[name]
    with pytest.raises(InputError, match=rf"trees, column '(dbh|tree)', rows \d+.*{message}"):
        prepare_stand(FIRST.assign(plot="P0"), second.assign(plot="P0"), *other_plots)


def test_trust_censuses_accepts_shrinkage():
    assert np.median(prepare_stand(FIRST, SECOND.assign(year=1999), trust_censuses=True).pairs.growth) < 0


def test_misordered_census_years_are_refused(tmp_path):
    paths = [str(tmp_path / f"{index}.csv") for index in range(3)]
    for path, table in zip(paths, simulate_censuses(years=(2000, 2005, 2010)), strict=True):
        table.drop(columns="year").to_csv(path, index=False)
    with pytest.raises(InputError, match=r"1\.csv, column 'dbh'.*between 2005 and 2010.*`census_years`"):
        api.prepare({"path": paths}, dbh_unit="cm", census_years=[2000, 2010, 2005])


@pytest.mark.parametrize("factors", [{"dbh": 10}, {"dbh": 0.1}, {"x": 100, "y": 100}])
def test_plot_in_another_unit_is_refused(factors):
    table = LONG.assign(plot="P0", **{name: LONG[name] * factor for name, factor in factors.items()})
    with pytest.raises(InputError, match=r"in plot 'P0'.*1 of 4 files or plots.*another unit"):
        prepare_stand(table, *OTHER_PLOTS)


def test_girth_read_as_dbh_is_refused_by_header_or_basal_area():
    table, attrs = LONG.rename(columns={"dbh": "circumference"}), {"columns": {"dbh": "circumference"}}
    with pytest.raises(InputError, match="`girth: circumference`"):
        prepare_stand(table, attrs=attrs)
    assert len(prepare_stand(table, attrs=attrs, trust_units=True).pairs) == len(prepare_stand(LONG).pairs)
    with pytest.raises(InputError, match=r"basal area.*girths"):
        prepare_stand(LONG.assign(dbh=LONG["dbh"] * 1.1 * np.pi))


def test_missing_value_code_among_diameters_is_refused():
    with pytest.raises(InputError, match=r"row.*5005.*`missing"):
        prepare_stand(LONG.assign(dbh=(10 * LONG["dbh"]).mask(LONG.index % 400 == 7, 5005)), dbh_unit="mm")


def test_unmapped_plot_column_is_refused_only_where_maps_overlap():
    table = pd.concat(OTHER_PLOTS).rename(columns={"plot": "Stand ID"})
    with pytest.raises(InputError, match=r"columns: \{plot: Stand ID\}"):
        prepare_stand(table)
    assert len(prepare_stand(table, attrs={"columns": {"plot": "Stand ID"}}).census.outlines) == 3
    assert len(prepare_stand(LONG.assign(stand=LONG["x"] // 30)).census.outlines) == 1


@pytest.mark.parametrize(("header", "alive", "dead"), [("Condition", "live", "dead"), ("STATUSCD", 1, 2)])
def test_unmapped_status_column_is_refused(header, alive, dead):
    is_dead = (LONG["year"] == 2011) & (LONG.index % 4 == 0)
    table = LONG.assign(**{header: np.where(is_dead, dead, alive)})
    with pytest.raises(InputError, match=f"status: {header}"):
        prepare_stand(table)
    forest = prepare_stand(table, attrs={"columns": {"status": header}}, alive=[alive])
    expected = set(prepare_stand(LONG).pairs.trees["tree"]) - set(LONG["tree"][is_dead])
    assert set(forest.pairs.trees["tree"]) == expected


def test_epithet_of_two_genera_is_refused():
    table = LONG.assign(genus=np.where(LONG["x"] < 40, "Picea", "Quercus"), species="rubra")
    with pytest.raises(InputError, match=r"species: \[genus, species\]"):
        prepare_stand(table)
    assert prepare_stand(table, attrs={"columns": {"species": ["genus", "species"]}}).pairs.species_count == 2


@pytest.mark.parametrize(("header", "side_m"), [("Quadrat", 20), ("subplot", 40), ("cell", 20)])
def test_quadrat_coordinates_are_refused(header, side_m):
    table = LONG.assign(**{header: LONG["x"] // side_m * 10 + LONG["y"] // side_m})
    assert len(prepare_stand(table).pairs) == len(prepare_stand(LONG).pairs)
    with pytest.raises(InputError, match=r"restart in each.*quadrat"):
        prepare_stand(table.assign(x=table["x"] % side_m, y=table["y"] % side_m), radius=4)


def simulate_clean_study(rng):
    """Return censuses with mortality, recruits, typing errors and tape error, and the side of each plot."""
    side_m, plot_count = [(20, 25), (30, 10), (50, 4), (100, 1), (100, 2)][rng.integers(5)]
    stem_count = round(rng.uniform(400, 1500) * side_m**2 / 1e4)
    mean_rate, size_sd = rng.choice([0.01, 0.05, 0.3, 1.0]), rng.choice([0.12, 0.3, 0.6])
    interval, census_count = rng.choice([1, 3, 5, 10]), rng.integers(2, 5)
    interval = min(interval, 3) if mean_rate == 1 else interval
    tape_sd, median_size, has_dates = rng.choice([0.05, 0.2]), rng.uniform(7, 16), rng.random() < 0.5
    tables = []
    for plot in range(plot_count):
        x, y = (side_m * rng.random((2, stem_count))).round(1)
        entries = rng.integers(0, census_count, stem_count) * (rng.random(stem_count) < 0.2)
        exits = entries + rng.geometric(0.01 * interval, stem_count)
        sizes = np.where(entries, 3, 3 + median_size * rng.lognormal(0, size_sd, stem_count))
        rates, first_year = rng.gamma(2, mean_rate / 2, stem_count), rng.integers(1980, 1984)
        for census in range(census_count):
            dbh = sizes + rates * interval * (census - entries) + rng.normal(0, tape_sd, stem_count)
            dbh *= rng.choice([1, 0.5, 2], stem_count, p=[0.994, 0.003, 0.003])
            year = first_year + census * interval + has_dates * 0.4 * x / side_m
            table = pd.DataFrame({"plot": f"P{plot}", "tree": range(stem_count), "species": "oak", "x": x})
            is_measured = (entries <= census) & (census < exits) & (rng.random(stem_count) > 0.02)
            tables.append(table.assign(y=y, year=year, dbh=dbh.round(1))[is_measured])
    return tables, side_m


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(70))
def test_clean_simulation_passes_with_whole_plots_surveyed(seed):
    tables, side_m = simulate_clean_study(np.random.default_rng(seed))
    forest = prepare_stand(*tables, radius=side_m / 6)
    assert not any("covers only part" in note for note in forest.census.summary.notes)
