import pandas as pd

from woodcast.validation.columns import SPECIES_COLUMN
from woodcast.validation.tables import read_table


def test_real_tables_are_read_whole(shared):
    paths = [*shared.glob("user/*/*.csv"), *shared.glob("prepared/*/*.csv")]
    assert paths
    for path in paths:
        table = read_table(str(path), [SPECIES_COLUMN], label=path.stem, others="infer")
        expected = pd.read_csv(path)
        assert len(table) == len(expected)
        numeric = expected.select_dtypes("number")
        pd.testing.assert_frame_equal(table[numeric.columns].astype(float), numeric.astype(float))
