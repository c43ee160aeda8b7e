import pytest

from tests.io.samples import CLEAN, assert_clean
from woodcast.exceptions import InputError
from woodcast.validation.tables import Column

HEADER, *ROWS = CLEAN.splitlines(keepends=True)


@pytest.mark.parametrize("row_count", [2, 150])
@pytest.mark.parametrize(
    "second_header", ["tree,species,dbh,date,notes", "species,tree,dbh,date", "TREE,SPECIES,DBH"]
)
def test_different_second_header_is_rejected(read_file, second_header, row_count):
    with pytest.raises(InputError, match=rf"row {row_count + 2}: a second header.*`path`"):
        read_file(HEADER + ROWS[0] * row_count + f"{second_header}\n" + ROWS[1])


def test_second_header_of_a_text_table_is_rejected(read_file):
    with pytest.raises(InputError, match="row 4: a second header"):
        read_file(
            "species,region\na,EU\nb,AS\nspecies,region,source\nc,AF,x\n",
            [Column("species", "name"), Column("region", "name")],
        )


def test_repeated_header_in_another_case_is_skipped(read_file):
    assert_clean(read_file(HEADER + ROWS[0] + HEADER.upper() + ROWS[1]))


def test_data_above_the_header_needs_header_row(read_file):
    with pytest.raises(InputError, match=r"row 1: data above the header.*`header_row: 2`"):
        read_file(ROWS[0] + CLEAN)
    assert_clean(read_file(ROWS[0] + CLEAN, header_row=2))


def test_key_value_title_rows_are_skipped(read_file):
    text = "Plot area,400\nYear,2018\n\nspecies,sla\na,8.5\n"
    assert read_file(text, [Column("species", "name")], others="infer")["sla"].tolist() == [8.5]


def test_unquoted_decimal_commas_are_not_row_names(read_file):
    with pytest.raises(InputError, match="row 2, 3: more cells"):
        read_file("tree,dbh\n1,12,5\n2,14,5\n", [Column("tree", "text"), Column("dbh", "number")])
