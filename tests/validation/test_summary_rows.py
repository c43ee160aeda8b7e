import pytest

from woodcast.exceptions import InputError
from woodcast.validation.tables import Column

COLUMNS = [Column("species", "name"), Column("height", "number")]


def format_table(labels):
    return "site,species,height\n" + "".join(f"north,{label},{10 + i}\n" for i, label in enumerate(labels))


@pytest.mark.parametrize(
    ("labels", "rows"),
    [
        (["a", "b", "Mean", "SD", "Min", "Max", "Median"], "4 .*5 .*6 .*7 .*8"),
        (["a", "a", "Subtotal", "b", "b", "Subtotal", "c"], "4 .*7"),
        (["a", "a", "a Total", "b"], "4"),
        (["a", "b", "Std. dev.", "n"], "4 .*5"),
        (["a", "b", "Mean (cm)"], "4"),
    ],
)
def test_summary_rows_are_rejected_unless_trusted(read_file, labels, rows):
    with pytest.raises(InputError, match=rf"'species', row {rows} .*summary.*`trusted_values`"):
        read_file(format_table(labels), COLUMNS)
    assert len(read_file(format_table(labels), COLUMNS, trusted_values=labels)) == len(labels)


@pytest.mark.parametrize(
    "labels", [["a", "SUM", "SUM"], ["W", "N", "SE"], ["MAX", "a"], ["a", "Meandra alba"]]
)
def test_similar_codes_are_accepted(read_file, labels):
    assert read_file(format_table(labels), COLUMNS)["species"].tolist() == labels


def test_label_in_the_first_column_is_rejected(read_file):
    with pytest.raises(InputError, match=r"'site', row 4 \('Total'\)"):
        read_file(format_table("ab") + "Total,all,21\n", COLUMNS)
