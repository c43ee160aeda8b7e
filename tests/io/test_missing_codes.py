import datetime as dt

import numpy as np
import pytest

from woodcast.exceptions import InputError
from woodcast.io.missing_codes import find_numeric_codes
from woodcast.validation.tables import Column

SIZES = (50 + np.random.default_rng(1).gamma(1.5, 70, 1000)).round().tolist()
SIZE_COLUMNS = [Column("tree", "text"), Column("size", "number", is_continuous=True)]
DATE_COLUMNS = [Column("tree", "text"), Column("date", "date")]


def format_table(header, cells):
    return f"tree,{header}\n" + "".join(f"{index},{cell}\n" for index, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("values", "code", "count"),
    [
        (SIZES, 9999, 1),
        (SIZES, 5005, 3),
        ([*SIZES, 1200], 999, 20),
        (SIZES, -1, 3),
        (SIZES, -9, 1),
        ([8.1, 5.2, 11], -99, 1),
        ([8.1, 5.2, 11], 999.9, 1),
        ([-38, -20, 5], -99, 1),
        ([0, 1, 1], 9, 1),
    ],
)
def test_code_is_rejected_and_both_remedies_work(read_file, values, code, count):
    text = format_table("size", [code] * count + values)
    with pytest.raises(
        InputError, match=rf"'size', rows? 2 .*`missing: {{size: \[{code}\]}}`.*`trusted_values"
    ):
        read_file(text, SIZE_COLUMNS)
    table = read_file(text, SIZE_COLUMNS, missing={"size": [code]})
    assert table["size"].isna().sum() == count
    assert table["tree"].notna().all()
    assert read_file(text, SIZE_COLUMNS, trusted_values=code)["size"][0] == code


@pytest.mark.parametrize(
    "values", [[80, 95, 99], [-1, -1, -1, 0, 1], [-120, -99, 4], [1, 2, 5, 40, 40, 40], [*SIZES, 5005]]
)
def test_plausible_values_are_accepted(read_file, values):
    assert read_file(format_table("size", values), SIZE_COLUMNS)["size"].tolist() == values


def test_simulated_sizes_have_no_code():
    rng = np.random.default_rng(2)
    for _ in range(500):
        sizes = rng.lognormal(rng.uniform(1, 5), rng.uniform(0.2, 1.2), rng.integers(30, 5000))
        values, counts = np.unique(sizes.round(rng.integers(0, 2)), return_counts=True)
        assert not find_numeric_codes(values, counts, is_continuous=True)


def test_code_among_categories_is_rejected(read_file):
    with pytest.raises(InputError, match=r"'habit', row 4 \('-999'\)"):
        read_file(format_table("habit", ["tree", "shrub", -999]), SIZE_COLUMNS[:1], others="infer")


@pytest.mark.parametrize("placeholder", ["1900-01-01", "30/12/1899", "1970-01-01", "9999-12-31"])
def test_placeholder_date_is_rejected_and_both_remedies_work(read_file, placeholder):
    text = format_table("date", [placeholder, "2013-07-15", "2018-07-15"])
    with pytest.raises(InputError, match=rf"'date', row 2 \('{placeholder}'\).*placeholder"):
        read_file(text, DATE_COLUMNS)
    assert read_file(text, DATE_COLUMNS, missing=placeholder)["date"].isna().tolist() == [True, False, False]
    assert read_file(text, DATE_COLUMNS, trusted_values=placeholder)["date"].notna().all()


def test_missing_date_matches_in_any_spelling(read_file):
    table = read_file(
        format_table("date", ["1.1.1900", "15.7.2018"]), DATE_COLUMNS, missing=dt.date(1900, 1, 1)
    )
    assert table["date"].isna().tolist() == [True, False]


@pytest.mark.parametrize(
    "cells", [[1970, "1975-06-01"], ["1970-01-01", "1975-01-01"], ["1970-01-01", "1970-01-05"]]
)
def test_real_dates_in_1970_are_accepted(read_file, cells):
    assert read_file(format_table("date", cells), DATE_COLUMNS)["date"][0].year == 1970
