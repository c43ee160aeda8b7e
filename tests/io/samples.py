"""A clean table, and the frame that each of its variants must give."""

import numpy as np
import pandas as pd

from woodcast.validation.tables import PROVENANCE_COLUMNS, Column

COLUMNS = [Column("tree", "text"), Column("species", "name"), Column("dbh", "number"), Column("date", "date")]


CLEAN = "tree,species,dbh,date\n007,Salix × rubens,1203.5,2018-08-27\n010,Épicéa,NA,2018-03-04\n"


EXPECTED = pd.DataFrame(
    {
        "tree": ["007", "010"],
        "species": ["Salix × rubens", "Épicéa"],
        "dbh": [1203.5, np.nan],
        "date": pd.to_datetime(["2018-08-27", "2018-03-04"]).as_unit("s"),
    }
)


SEMICOLONS = CLEAN.replace(",", ";").replace("1203.5", "1203,5")


def assert_clean(frame):
    pd.testing.assert_frame_equal(frame.drop(columns=PROVENANCE_COLUMNS), EXPECTED)


def replace_dates(first, second):
    return CLEAN.replace("2018-08-27", first).replace("2018-03-04", second)
