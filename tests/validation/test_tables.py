import pytest

from tests.io.samples import CLEAN, SEMICOLONS, replace_dates
from woodcast.exceptions import InputError
from woodcast.validation.tables import PROVENANCE_COLUMNS, Column


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            CLEAN.replace("NA", "about 3"),
            r"t\.csv, column 'dbh', row 3 \('about 3'\): not a number.*`missing`",
        ),
        (CLEAN.replace("NA", "inf"), "row 3.*not a number"),
        (CLEAN.replace("NA", "-9999"), "row 3.*code for a missing value"),
        (CLEAN.replace("NA", '"2,5"'), "one mark throughout"),
        (CLEAN.replace("1203.5", '"1,203"'), "row 2.*`decimal`"),
        (SEMICOLONS.replace("1203,5", "1.203"), "row 2.*`decimal`"),
        (CLEAN.replace("1203.5", "1203,5"), "row 2: more cells than the header"),
        (replace_dates("01/02/2018", "04/03/2018"), "either order.*`date_format`"),
        (replace_dates("27/08/2018", "03/24/2018"), "another order"),
        (replace_dates("2018-02-30", "2018-03-04"), "row 2.*not a date"),
        (replace_dates("21423", "21424"), "not a date"),
        (CLEAN.replace("dbh", "dbhh"), r"no column 'dbh'.*Did you mean 'dbhh'"),
        (CLEAN.replace("date\n", "date,dbh\n"), "more than one column 'dbh'"),
        (CLEAN.replace("Salix", '"Salix'), "row 2: unterminated"),
        (CLEAN + "Total,,1203.5,\n", r"row 4 \('Total'\)"),
        (CLEAN.splitlines()[0], "no rows"),
        ("", "is empty"),
    ],
)
def test_invalid_or_ambiguous_input_is_rejected(read_file, content, message):
    with pytest.raises(InputError, match=message):
        read_file(content)


def test_all_errors_are_reported_together(read_file):
    with pytest.raises(InputError) as error:
        read_file(replace_dates("soon", "2018-03-04").replace("NA", "x").replace("species", "sp"))
    assert len(str(error.value).splitlines()) == 3


def test_mapped_and_composite_columns(read_file):
    text = "tag,stem,date,ExactDate\n1/2,3,21423,2018-08-27\n1,2/3,21424,2018-08-28\n"
    requested_columns = [Column("tree", "text"), Column("date", "date")]
    frame = read_file(text, requested_columns, columns={"tree": ["tag", "stem"], "date": "exactdate"})
    assert frame["tree"].nunique() == 2
    assert frame["date"].dt.day.tolist() == [27, 28]
    with pytest.raises(InputError, match=r"maps 'tre'.*Did you mean 'tree'"):
        read_file(text, requested_columns, columns={"tre": "tag"})


def test_types_of_other_columns_are_inferred(read_file):
    text = "species,Fleshy,spread,Seed mass,zone,notes\n"
    text += "A b,yes,None,1.5,5,x\na  B,N,rapid,,6,\nC d,,Rapid,2,6a,\n"
    species = [Column("species", "name")]
    with pytest.raises(InputError, match=r"'zone', row 4.*`categorical`"):
        read_file(text, species, others="infer")
    frame = read_file(text, species, others="infer", categorical="zone", ignore="Notes")
    assert frame.drop(columns=PROVENANCE_COLUMNS).astype(object).fillna("-").to_dict("list") == {
        "species": ["A b", "A b", "C d"],
        "Fleshy": [True, False, "-"],
        "Seed mass": [1.5, "-", 2.0],
        "spread": ["None", "Rapid", "Rapid"],
        "zone": ["5", "6", "6a"],
    }


def test_na_can_be_a_region(read_file):
    assert read_file("region\nNA\nEU\n", [Column("region", "name", keep_na=True)])["region"].tolist() == [
        "NA",
        "EU",
    ]
