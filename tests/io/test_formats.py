import gzip
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st

from tests.io.samples import CLEAN, COLUMNS, EXPECTED, SEMICOLONS, assert_clean, replace_dates
from woodcast.exceptions import InputError
from woodcast.io import sheets
from woodcast.validation.tables import PROVENANCE_COLUMNS, Column, read_table

VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal comma": SEMICOLONS,
    "thousands point": SEMICOLONS.replace("1203", "1.203"),
    "thousands comma": CLEAN.replace("1203.5", '"1,203.5"'),
    "thousands space": SEMICOLONS.replace("1203", "1\u202f203"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "title rows": "Census of 2018, by tree, species and date\n\n" + SEMICOLONS,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n", "\n\n , ,,\n"),
    "stray spaces": CLEAN.replace(",", " , ").replace(" × ", " \u00a0× "),
    "header case": CLEAN.replace("tree,species,dbh,date", "Tree,SPECIES, DBH ,Date"),
    "row numbers": '"",' + CLEAN.replace("\n0", "\n1,0"),
    "header again": CLEAN.replace("\n010", "\ntree,species,dbh,date\n010"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "null": CLEAN.replace("NA", "NULL"),
    "padding": CLEAN.replace("rubens", "rubens\0"),
    "day first": replace_dates("27/08/2018", "04/03/2018"),
    "month first": replace_dates("8/27/18", "3/4/18"),
    "dotted": replace_dates("27.8.2018", "4.3.2018"),
    "month names": replace_dates("27-Aug-18", '"March 4, 2018"'),
    "with times": replace_dates("2018-08-27T14:30:00Z", "2018/03/04 09:00"),
    "compact": replace_dates("20180827", "20180304"),
    "spreadsheet serials": replace_dates("43339", "43163"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_variant_equals_clean_file(read_file, variant):
    assert_clean(read_file(VARIANTS[variant]))


@given(
    st.lists(st.text("abcdefgh éèüöñçÅø×", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=9)
)
def test_accents_are_decoded_from_utf8_and_cp1252(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "accents.csv"
    names = [" ".join(f"Genus {name}".split()) for name in names]
    for encoding in ("utf-8", "cp1252"):
        path.write_bytes("\n".join(["species,age", *(f"{name},1" for name in names)]).encode(encoding))
        assert read_table(str(path), [Column("species", "text")], label="t")["species"].tolist() == names


def test_binary_formats_equal_clean_file(read_file):
    assert_clean(read_file(gzip.compress(CLEAN.replace(",", "\t").encode()), name="t.tsv.gz"))
    EXPECTED.to_parquet("t.parquet")
    assert_clean(read_file(None, name="t.parquet"))
    r_frame = EXPECTED.astype({"date": "str"}).astype(
        dict.fromkeys(["tree", "species", "date"], "string[python]")
    )
    rdata.write_rds("t.rds", r_frame)
    assert_clean(read_file(None, name="t.rds"))
    rdata.write_rda("t.RData", {"census": r_frame, "notes": pd.DataFrame({"n": [1.0]})})
    assert_clean(read_file(None, name="t.RData"))


def test_sheet_is_selected_by_headers_or_setting(read_file):
    def write_workbook(*names):
        with pd.ExcelWriter("t.xlsx") as workbook:
            pd.DataFrame({"Notes": ["measured by tape"]}).to_excel(workbook, sheet_name="About")
            for sheet in names:
                EXPECTED.assign(year=sheet).to_excel(
                    workbook, sheet_name=sheet, startrow=2, startcol=1, index=False
                )

    write_workbook("2018")
    assert_clean(read_file(None, name="t.xlsx"))
    assert read_file(None, name="t.xlsx")["_row"].tolist() == [4, 5]
    write_workbook("2013", "2018")
    with pytest.raises(InputError, match=r"2013, 2018.*`sheet`"):
        read_file(None, name="t.xlsx")
    assert_clean(read_file(None, name="t.xlsx", sheet=2013))
    assert len(read_file(None, name="t.xlsx", sheet=[2013, 2018])) == 4


def test_vertically_merged_cell_fills_each_row(read_file):
    with pd.ExcelWriter("t.xlsx") as workbook:
        EXPECTED.to_excel(workbook, index=False)
        workbook.book.active.merge_cells("B2:B3")
    assert read_file(None, name="t.xlsx")["species"].tolist() == ["Salix × rubens"] * 2


def test_corrupt_missing_and_oversized_files_are_rejected(read_file, monkeypatch):
    with pytest.raises(InputError, match=r"t\.xlsx cannot be read"):
        read_file(CLEAN, name="t.xlsx")
    with pytest.raises(InputError, match=r"tt\.xlsx: no such file.*Did you mean 't\.xlsx'"):
        read_file(None, name="tt.xlsx")
    monkeypatch.setattr(sheets, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="exceeds the limit"):
        read_file(CLEAN)


@pytest.mark.slow
def test_r_file_and_its_csv_export_agree(shared):
    mapping = {"tree": ["treeID", "stemID"], "species": "sp", "date": "ExactDate"}
    from_r, from_csv = (
        read_table({"path": str(shared / "user/scbi" / name), "columns": mapping}, COLUMNS, label="trees")
        for name in ("scbi.stem2.rdata", "scbi.stem2.csv.gz")
    )
    pd.testing.assert_frame_equal(
        from_r.drop(columns=PROVENANCE_COLUMNS), from_csv.drop(columns=PROVENANCE_COLUMNS)
    )


@pytest.mark.parametrize("units", [",,mm,", "-,-,(cm),-", ",,[mm2/mg],years"])
def test_unit_row_is_skipped(read_file, units):
    table = read_file(CLEAN.replace("date\n", f"date\n{units}\n"))
    pd.testing.assert_frame_equal(table.drop(columns=PROVENANCE_COLUMNS), EXPECTED)
    assert table["_row"].tolist() == [3, 4]


def test_parquet_decimals_long_integers_and_lists(read_file):
    columns = {"tree": [2**53 + 1, None], "dbh": [Decimal("12.50"), None], "photos": [["a"], []]}
    pq.write_table(pa.table(columns), "t.parquet")
    table = read_file(None, [Column("tree", "text")], name="t.parquet", others="infer")
    assert table.iloc[0].tolist() == [str(2**53 + 1), 12.5, "t.parquet", 1]
