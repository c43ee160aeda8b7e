from pathlib import Path

import pytest

from woodcast.exceptions import InputError
from woodcast.validation.columns import SPECIES_COLUMN, Column
from woodcast.validation.context import ValidationContext

RECORDS = """species,name,amount,unit,record
a,sla,8,mm2/mg,1
A,sla,10,mm2/mg,2
b,sla,5,mm2/mg,3
a,habit,tree,,4
a,habit,tree,,5
a,habit,shrub,,6
b,habit,tree,,7
b,habit,vine,,8
b,,12,,9
b,fleshy,yes,,10
"""
MAPPING = {"trait": "name", "value": "amount"}


def list_rows(table):
    return table.drop(columns=["_file", "_row"]).astype(object).fillna("-").to_dict("list")


def test_records_are_aggregated_and_unused_ones_listed(tmp_path):
    (tmp_path / "t.csv").write_text(RECORDS)
    context = ValidationContext()
    table = context.read_table(
        {"path": str(tmp_path / "t.csv"), "columns": MAPPING}, [SPECIES_COLUMN], "t", "infer"
    )
    assert not context.errors
    assert list_rows(table) == {
        "species": ["a", "b"],
        "fleshy": ["-", True],
        "habit": ["tree", "-"],
        "sla": [9, 5],
    }
    assert context.exclusions.to_frame()["row"].tolist() == [7, 8, 9, 10]

    context.exclusions.drop_rows("t", table, table["species"] == "a", "no heights")
    assert context.exclusions.to_frame().query("reason == 'no heights'")["row"].tolist() == [2, 3, 5, 6]
    (usage,) = context.summarize().tables
    assert (usage.rows_in, usage.rows_used) == (10, 2)


def test_requested_traits_are_read_across_files(read_file):
    Path("b.csv").write_text("species,name,amount\nb,SLA,7\n")
    columns = [SPECIES_COLUMN, Column("sla", "number")]
    table = read_file(RECORDS, columns, columns=MAPPING, path=["t.csv", "b.csv"])
    assert list_rows(table) == {"species": ["a", "b"], "sla": [9, 6]}


def test_long_table_is_recognized_unless_it_has_the_requested_columns(read_file):
    text = "species,trait_name,value,age\na,sla,8,1\na,sla,9,2\n"
    assert read_file(text, [SPECIES_COLUMN, Column("sla", "number")])["sla"].tolist() == [8.5]
    assert read_file(text, [SPECIES_COLUMN, Column("age", "number")])["age"].tolist() == [1, 2]


def test_settings_can_name_traits(read_file):
    table = read_file(
        RECORDS, [SPECIES_COLUMN], others="infer", columns=MAPPING, ignore="habit", missing={"sla": 8}
    )
    assert list_rows(table) == {"species": ["a", "b"], "fleshy": ["-", True], "sla": [10, 5]}


def test_requested_column_describes_the_species(read_file):
    text = "species,naturalized,trait,value\na,yes,sla,8\na,yes,mass,2\nb,no,sla,5\n"
    columns = [SPECIES_COLUMN, Column("naturalized", "infer")]
    assert read_file(text, columns, others="infer")["naturalized"].tolist() == [True, False]
    with pytest.raises(InputError, match=r"'naturalized', rows 2 .*differ"):
        read_file(text.replace("yes,mass", "no,mass"), columns, others="infer")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("5,mm2/mg", "50,cm2/g", r"'unit', row 4 \('cm2/g'\).*'sla'"),
        ("sla,5", "sla,five", r"'sla', row 4 \('five'\): not a number"),
        ("amount", "amounts", "no column 'amount'"),
    ],
)
def test_invalid_record_is_rejected(read_file, old, new, message):
    with pytest.raises(InputError, match=message):
        read_file(RECORDS.replace(old, new), [SPECIES_COLUMN], others="infer", columns=MAPPING)
