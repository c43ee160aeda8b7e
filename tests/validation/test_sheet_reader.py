import pytest

from woodcast.exceptions import InputError
from woodcast.validation.columns import SPECIES_COLUMN
from woodcast.validation.context import ValidationContext

CHECKLIST = (
    "species,locality,year,wild,height\na,Country,2018.0,yes,1.5\nb,Province,2018.0,no,tall\nc,,2013.0,Y,3\n"
)


def test_where_lists_and_counts_the_other_rows(tmp_path):
    (tmp_path / "t.csv").write_text(CHECKLIST)
    context = ValidationContext()
    source = {"path": str(tmp_path / "t.csv"), "where": {"Locality": "country"}}
    table = context.read_table(source, [SPECIES_COLUMN], "species", "infer")
    assert not context.errors
    assert list(table) == ["species", "height", "wild", "year", "_file", "_row"]
    assert table["height"].tolist() == [1.5]
    assert context.exclusions.to_frame()[["row", "id", "reason"]].to_numpy().tolist() == [
        [3, "b", "not selected by `where`: locality is 'Province'"],
        [4, "c", "not selected by `where`: locality is empty"],
    ]
    (usage,) = context.summarize().tables
    assert (usage.rows_in, usage.rows_used) == (3, 1)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"year": 2018}, "ab"),
        ({"wild": True}, "ac"),
        ({"locality": ["Country", None]}, "ac"),
        ({"year": 2018, "wild": True}, "a"),
        ({"species": ["a", "b", "c"]}, "abc"),
    ],
)
def test_where_matches_yaml_values(read_file, where, expected):
    assert read_file(CHECKLIST, [SPECIES_COLUMN], where=where)["species"].tolist() == list(expected)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"locality": ["Country", "Provence"]}, "no row has 'Provence'.*Did you mean 'Province'"),
        ({"year": 2013, "wild": False}, "no row meets"),
    ],
)
def test_where_without_a_match_is_rejected(read_file, where, message):
    with pytest.raises(InputError, match=message):
        read_file(CHECKLIST, [SPECIES_COLUMN], where=where)


def test_row_names_can_be_mapped_and_row_numbers_are_no_species(read_file):
    text = '"","sla"\n"1",8.5\n"2",7\n'
    with pytest.raises(InputError, match="no column 'species'"):
        read_file(text, [SPECIES_COLUMN])
    assert read_file(text, [SPECIES_COLUMN], columns={"species": "row.names"})["species"].tolist() == [
        "1",
        "2",
    ]
