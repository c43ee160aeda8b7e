from pathlib import Path

import pandas as pd
import pytest

from tests.io.samples import CLEAN
from woodcast.exceptions import InputError
from woodcast.validation.columns import SPECIES_COLUMN, Column, HeaderHint
from woodcast.validation.tables import read_table

TREE = Column("tree", "text")
PLOT = Column("plot", "name", required=False, hint=HeaderHint("site|stand"))


@pytest.mark.parametrize(
    "settings",
    [
        {"ignore": "speceis"},
        {"categorical": "speceis"},
        {"missing": {"speceis": "x"}},
        {"where": {"speceis": "x"}},
        {"columns": {"sp": "speceis"}},
    ],
)
def test_misspelt_column_is_rejected(read_file, settings):
    with pytest.raises(InputError, match=r"t\.csv.*'speceis'.*Did you mean 'species'"):
        read_file(CLEAN, [TREE], others="text", **settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sheet": "stems"}, "has no sheets"),
        ({"ignore": "x"}, "'x' is needed"),
        ({"columns": {"y": "x"}}, "'x' and 'y' are both read from 'x'"),
        ({"columns": {"plots": "tree"}}, "Did you mean 'plot'"),
    ],
)
def test_contradictory_setting_is_rejected(read_file, settings, message):
    columns = [TREE, Column("x", "number"), Column("y", "number"), PLOT]
    with pytest.raises(InputError, match=message):
        read_file("tree,x,y\na,1,2\n", columns, others="infer", **settings)


def test_ignored_column_may_be_in_only_one_file(read_file):
    Path("b.csv").write_text("tree,notes\nb,x\n")
    assert len(read_file("tree\na\n", [TREE], path=["t.csv", "b.csv"], ignore="notes")) == 2


def test_same_rows_in_two_files_are_rejected(read_file):
    text = "tree,dbh\n" + "".join(f"{index},12\n" for index in range(10))
    with pytest.raises(InputError, match=r"lists the file \./t\.csv twice"):
        read_file(text, [TREE], path=["t.csv", "./t.csv"])
    for other_text in (text, text + "10,14\n"):
        Path("b.csv").write_text(other_text)
        with pytest.raises(InputError, match=r"t\.csv repeats the same rows as b\.csv"):
            read_file(text, [TREE], path=["b.csv", "t.csv"])


def test_unmapped_column_is_rejected_and_both_remedies_work(read_file):
    text = "tree,Site\na,S1\nb,S2\n"
    with pytest.raises(InputError, match=r"'Site' \(S1, S2\).*`columns: {plot: Site}`.*`ignore: \[Site\]`"):
        read_file(text, [TREE, PLOT])
    assert read_file(text, [TREE, PLOT], columns={"plot": "Site"})["plot"].tolist() == ["S1", "S2"]
    assert "plot" not in read_file(text, [TREE, PLOT], ignore="Site")


def test_unmapped_column_is_compared_across_files(read_file):
    assert len(read_file("tree,Site\na,S1\nb,S1\n", [TREE, PLOT])) == 2
    Path("b.csv").write_text("tree,Site\nc,S2\n")
    with pytest.raises(InputError, match="'Site'"):
        read_file(None, [TREE, PLOT], path=["t.csv", "b.csv"])


def test_hint_does_not_apply_where_the_column_exists(read_file):
    assert len(read_file("tree,plot,Site\na,1,S1\nb,2,S2\n", [TREE, PLOT])) == 2


def test_epithet_shared_by_genera_is_rejected(read_file):
    text = "genus,species\nAbies,alba\nSalix,alba\nFagus,sylvatica\n"
    with pytest.raises(InputError, match=r"`columns: {species: \[genus, species\]}`"):
        read_file(text, [SPECIES_COLUMN])
    table = read_file(text, [SPECIES_COLUMN], columns={"species": ["genus", "species"]})
    assert table["species"].tolist() == ["Abies alba", "Salix alba", "Fagus sylvatica"]
    assert len(read_file(text.replace("Salix", "ABIES"), [SPECIES_COLUMN])) == 3


def test_alias_is_preferred_to_the_name(read_file):
    columns = [TREE, Column("date", "date", aliases=("ExactDate",))]
    assert read_file("tree,date,ExactDate\na,21423,2018-08-27\n", columns)["date"][0].day == 27


def test_data_frame_has_settings_in_attrs_and_species_in_its_index():
    frame = pd.DataFrame({"mass": [2, 5, 9999]}, index=["a", "b", "c"])
    with pytest.raises(InputError, match="9999"):
        read_table(frame, [SPECIES_COLUMN], label="traits", others="infer")
    frame.attrs["trusted_values"] = [9999]
    table = read_table(frame, [SPECIES_COLUMN], label="traits", others="infer")
    assert table[["species", "mass"]].to_numpy().tolist() == [["a", 2], ["b", 5], ["c", 9999]]
