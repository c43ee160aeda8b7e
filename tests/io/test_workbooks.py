import datetime as dt
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests.io.samples import assert_clean
from woodcast.exceptions import InputError
from woodcast.validation.tables import Column

HEADER = ["tree", "species", "dbh", "date"]
ROWS = [["007", "Salix × rubens", 1203.5, dt.date(2018, 8, 27)], ["010", "Épicéa", None, dt.date(2018, 3, 4)]]


def add_sheet(workbook, title, rows):
    sheet = workbook.create_sheet(title)
    for row in rows:
        sheet.append(row)
    return sheet


@pytest.fixture
def workbook():
    workbook = openpyxl.Workbook()
    for row in [HEADER, *ROWS]:
        workbook.active.append(row)
    return workbook


@pytest.fixture
def read_workbook(read_file, workbook):
    def read_workbook(*arguments, xml_replacements=(), **settings):
        workbook.save("saved.xlsx")
        with zipfile.ZipFile("saved.xlsx") as source, zipfile.ZipFile("t.xlsx", "w") as target:
            for name in source.namelist():
                content = source.read(name).decode().replace("<v />", "<v></v>").replace("<v/>", "<v></v>")
                for old, new in xml_replacements:
                    content = content.replace(old, new)
                target.writestr(name, content)
        return read_file(None, *arguments, name="t.xlsx", **settings)

    return read_workbook


def test_optional_column_does_not_decide_between_sheets(workbook, read_workbook):
    add_sheet(workbook, "south", [[*HEADER, "hom"], [*ROWS[0], 1.3]])
    with pytest.raises(InputError, match=r"Sheet, south.*`sheet`"):
        read_workbook([Column("tree", "text"), Column("hom", "number", required=False)])


def test_hidden_sheet_is_read_only_by_name(workbook, read_workbook):
    add_sheet(workbook, "draft", [HEADER, ROWS[0]]).sheet_state = "hidden"
    assert_clean(read_workbook())
    assert len(read_workbook(sheet="draft")) == 1


def test_sheet_listed_twice_is_rejected(read_workbook):
    with pytest.raises(InputError, match="count twice"):
        read_workbook(sheet=["Sheet", "sheet"])


@pytest.mark.parametrize("settings", [{}, {"sheet": "Sheet"}])
def test_distant_cell_in_another_sheet_needs_little_memory(workbook, read_workbook, settings):
    add_sheet(workbook, "notes", [["note"]])["XFD1048576"] = "x"
    tracemalloc.start()
    table = read_workbook(**settings)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_clean(table)
    assert peak_bytes < 100e6


def test_distant_cell_in_the_same_sheet_is_not_read(workbook, read_workbook):
    workbook.active["XFD100000"] = "x"
    workbook.active.merge_cells("B2:B3")
    assert read_workbook()["species"].tolist() == ["Salix × rubens"] * 2


@pytest.mark.parametrize(("address", "header"), [("C3", "dbh"), ("B3", "species")])
def test_error_cell_is_rejected_unless_declared_missing(workbook, read_workbook, address, header):
    workbook.active[address] = "#DIV/0!"
    with pytest.raises(InputError, match=rf"'{header}', row 3 \('#DIV/0!'\).*`missing`"):
        read_workbook()
    assert read_workbook(missing="#DIV/0!")[header].isna().tolist() == [False, True]


def test_formula_needs_a_cached_value(workbook, read_workbook):
    workbook.active["C3"] = "=C2*2"
    for replacements in ([], [("<v></v>", "<v>0</v>")]):
        with pytest.raises(InputError, match=r"'dbh', row 3 \('=C2\*2'\).*formula"):
            read_workbook(xml_replacements=replacements)
    assert read_workbook(xml_replacements=[("<v></v>", "<v>2407</v>")])["dbh"].tolist() == [1203.5, 2407]
    assert_clean(read_workbook(xml_replacements=[('<c r="C3">', '<c r="C3" t="str">')]))


def test_invalid_cells_in_an_unused_column_are_ignored(workbook, read_workbook):
    for address, value in {"E1": "area", "E2": "=C2^2", "E3": "#REF!"}.items():
        workbook.active[address] = value
    assert_clean(read_workbook())


def test_header_merged_over_two_rows(workbook, read_workbook):
    workbook.active.insert_rows(2)
    for letter in "ABCD":
        workbook.active.merge_cells(f"{letter}1:{letter}2")
    table = read_workbook()
    assert_clean(table)
    assert table["_row"].tolist() == [3, 4]


def test_grouped_header_is_joined(workbook, read_workbook):
    rows = [["tree", "Position", None, "dbh", None], [None, "x", "y", 2013, 2018], ["T1", 1.5, 2.5, 10, 11]]
    sheet = add_sheet(workbook, "wide", rows)
    for cell_range in ("A1:A2", "B1:C1", "D1:E1"):
        sheet.merge_cells(cell_range)
    columns = [
        Column("tree", "text"),
        *(Column(name, "number") for name in ("x", "y", "dbh_2013", "dbh_2018")),
    ]
    assert read_workbook(columns, sheet="wide").iloc[:, :5].to_numpy().tolist() == [rows[2]]


def test_zero_padded_tag_keeps_its_format(workbook, read_workbook):
    for address, tag in {"A2": 7, "A3": 10}.items():
        workbook.active[address] = tag
        workbook.active[address].number_format = "000"
    assert_clean(read_workbook())


def test_tag_converted_to_a_date_is_rejected(workbook, read_workbook):
    workbook.active["A3"] = dt.datetime(2018, 3, 1)
    with pytest.raises(InputError, match=r"'tree', row 3 \('2018-03-01'\).*converted to a date"):
        read_workbook()
    assert read_workbook(trusted_values=dt.date(2018, 3, 1))["tree"][1] == "2018-03-01"


def test_serials_count_from_the_epoch_of_the_workbook(workbook, read_workbook):
    workbook.epoch = CALENDAR_MAC_1904
    workbook.active["D2"] = (dt.date(2018, 8, 27) - dt.date(1904, 1, 1)).days
    workbook.active["D2"].number_format = "General"
    assert_clean(read_workbook())


def test_boolean_is_not_a_number(workbook, read_workbook):
    workbook.active["C2"], workbook.active["C3"] = 1, True
    with pytest.raises(InputError, match=r"row 3 \('TRUE'\): not a number"):
        read_workbook()


def test_xls_is_read_with_its_metadata(read_file):
    workbook = xlwt.Workbook()
    workbook.dates_1904 = True
    sheet, hidden_sheet = workbook.add_sheet("stems"), workbook.add_sheet("draft")
    hidden_sheet.visibility = 1
    for index, header in enumerate(HEADER):
        sheet.write_merge(0, 1, index, index, header)
        hidden_sheet.write(0, index, header)
    for index, (tag, species, _, _) in enumerate(ROWS, 2):
        sheet.write(index, 0, int(tag), xlwt.easyxf(num_format_str="000"))
        sheet.write(index, 1, species)
    sheet.write(2, 2, 1203.5)
    sheet.row(3).set_cell_error(2, "#DIV/0!")
    sheet.write(2, 3, (ROWS[0][3] - dt.date(1904, 1, 1)).days)
    sheet.write(3, 3, ROWS[1][3], xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    workbook.save("t.xls")
    with pytest.raises(InputError, match=r"'dbh', row 4 \('#DIV/0!'\)"):
        read_file(None, name="t.xls")
    assert_clean(read_file(None, name="t.xls", missing="#DIV/0!"))


def test_ods_equals_clean_file(read_file):
    def format_cell(value):
        attributes = {
            str: 'office:value-type="string"',
            float: f'office:value-type="float" office:value="{value}"',
            dt.date: f'office:value-type="date" office:date-value="{value}"',
        }
        if value is None:
            return "<table:table-cell/>"
        return f"<table:table-cell {attributes[type(value)]}><text:p>{value}</text:p></table:table-cell>"

    rows = (f"<table:table-row>{''.join(map(format_cell, row))}</table:table-row>" for row in [HEADER, *ROWS])
    with zipfile.ZipFile(Path("t.ods"), "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>")
        file.writestr("content.xml", f'<table:table table:name="stems">{"".join(rows)}</table:table>')
    assert_clean(read_file(None, name="t.ods"))
