import datetime as dt

import pytest

from tests.io.samples import CLEAN, assert_clean, replace_dates
from woodcast.exceptions import InputError
from woodcast.validation.tables import Column


def test_settings_resolve_ambiguous_cells(read_file):
    assert read_file(CLEAN.replace("1203.5", '"1,203"'), decimal=",")["dbh"][0] == 1.203
    assert read_file(CLEAN.replace("1203.5", '"1,203"'), decimal=".")["dbh"][0] == 1203
    assert read_file(replace_dates("01/02/2018", "04/03/2018"), date_format="%m/%d/%Y")["date"][
        0
    ] == dt.datetime(2018, 1, 2)
    assert_clean(read_file(CLEAN.replace("NA", "-9999.0"), missing=[-9999]))


@pytest.mark.parametrize("spelling", ["({})", "{}-", "{}%", "{} cm"])
def test_numbers_with_affixes_are_not_categories(read_file, spelling):
    rows = [f"s{n},{spelling.format(n)}" for n in range(2, 7)]
    with pytest.raises(InputError, match=r"'size'.*not a number"):
        read_file("\n".join(["species,size", *rows]), [Column("species", "name")], others="infer")


def test_decimal_zero_is_removed_only_if_all_identifiers_have_it(read_file):
    tree = [Column("tree", "text")]
    assert read_file("tree,x\n1.0,1\n12.0,1\n", tree)["tree"].tolist() == ["1", "12"]
    assert read_file("tree,x\n1.0,1\n1.1,1\n1,1\n", tree)["tree"].tolist() == ["1.0", "1.1", "1"]


@pytest.mark.parametrize("separator", ["\t", ","])
def test_possible_thousands_points_need_decimal(read_file, separator):
    text = "tree,size\na,978\nb,2.102\nc,640\n".replace(",", separator)
    columns = [Column("tree", "text"), Column("size", "number")]
    with pytest.raises(InputError, match=r"'size', row 3 .*`decimal`"):
        read_file(text, columns)
    assert read_file(text, columns, decimal=",")["size"].tolist() == [978, 2102, 640]
    assert read_file(text.replace("978", "3").replace("640", "1"), columns)["size"][1] == 2.102


@pytest.mark.parametrize("tag", ["1-Mar", "1.23457E+11"])
def test_identifier_converted_by_a_spreadsheet_is_rejected(read_file, tag):
    with pytest.raises(InputError, match=r"'tree', row 3 .*converted"):
        read_file(CLEAN.replace("010", tag))
