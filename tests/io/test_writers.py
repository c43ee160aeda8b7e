import pandas as pd

from woodcast.io.writers import write_table


def test_formula_text_is_escaped(tmp_path):
    write_table(pd.DataFrame({"=h": ["=1+1", "@x", "-2+3", "-", "-2.5"], "n": -1.5}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split() == [
        "'=h,n",
        "'=1+1,-1.5",
        "'@x,-1.5",
        "'-2+3,-1.5",
        "-,-1.5",
        "-2.5,-1.5",
    ]
