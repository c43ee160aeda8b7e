import pandas as pd

from tests.io.samples import CLEAN
from woodcast.validation.exclusions import ExclusionCollector


def test_exclusions_have_spreadsheet_row_numbers(read_file):
    frame, exclusions = read_file("Title\n\n" + CLEAN), ExclusionCollector()
    assert len(exclusions.drop_rows("trees", frame, frame["dbh"].isna(), "no dbh", key="tree")) == 1
    assert exclusions.to_frame().to_numpy().tolist() == [["trees", "t.csv", 5, "010", "no dbh", "left out"]]


def test_each_row_is_counted_once_by_role_and_reason():
    frame = pd.DataFrame({"species": list("abcde"), "_file": "t.csv", "_row": range(2, 7)})
    exclusions = ExclusionCollector()
    exclusions.drop_rows("trees", frame, frame["_row"] <= 4, "near the edge", role="neighbor only")
    exclusions.drop_rows("trees", frame, frame["_row"].isin([4, 5]), "unknown (" + frame["species"] + ")")
    usage = exclusions.count_rows("trees", len(frame))
    assert (usage.rows_used, usage.rows_fully_used) == (3, 1)
    assert {(row.role, row.reason): row.count for row in usage.counts} == {
        ("neighbor only", "near the edge"): 2,
        ("left out", "unknown"): 2,
    }
