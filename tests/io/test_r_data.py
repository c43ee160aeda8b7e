"""Files that R itself writes."""

import shutil
import subprocess

import pandas as pd
import pytest

from tests.conftest import require_resource
from woodcast.exceptions import InputError
from woodcast.validation.tables import Column, read_table

SCRIPT = r"""
save_frame <- function(name, ...) {
  saveRDS(data.frame(species = c("a", "b", "c"), ..., check.names = FALSE), paste0(name, ".rds"))
}
save_frame("integer64", v = bit64::as.integer64(c(2, 14, NA)))
save_frame("long_integer64", v = bit64::as.integer64(c("9007199254740993", "-5", NA)))
saveRDS(data.table::fread("species,v\na,12345678901\nb,2\nc,\n"), "fread.rds")
save_frame("duplicate", dbh = 1:3, dbh = 4:6)
save_frame("labelled", v = haven::labelled(c(1, 2, 3), c(shrub = 1, tree = 2, vine = 3)))
save_frame("spss", v = haven::labelled_spss(c(12, 99, 30), c(unknown = 99), na_values = 99))
save_frame("spss_range", v = haven::labelled_spss(c(12, 95, 30), na_range = c(90, 99)))
days <- c("2018-01-01", "2018-07-01", NA)
save_frame("posixct", v = as.POSIXct(days, tz = "Europe/Berlin"))
save_frame("posixct_west", v = as.POSIXct(days, tz = "America/Los_Angeles") + 23 * 3600)
save_frame("date", v = as.Date(days))
save_frame("idate", v = data.table::as.IDate(days))
frame <- data.frame(species = c("a", "b", "c"))
frame$v <- as.POSIXlt(days, tz = "Europe/Berlin"); saveRDS(frame, "posixlt.rds")
frame$v <- scale(c(1, 2, 3)); saveRDS(frame, "scale.rds")
frame$v <- as.character(c(7L, NA, 12L)); saveRDS(frame, "deferred.rds")
frame$v <- as.character(c(7, NA, 1.5)); saveRDS(frame, "deferred_real.rds")
save_frame("add_na", v = addNA(factor(c("x", NA, "y"))))
save_frame("ordered", v = ordered(c("low", NA, "high"), c("low", "high")))
save_frame("logical", v = c(TRUE, NA, FALSE))
latin1 <- c(rawToChar(as.raw(c(0xc9, 0x70))), "b", NA)
save_frame("unmarked_latin1", v = latin1)
Encoding(latin1) <- "latin1"; save_frame("marked_latin1", v = latin1)
saveRDS(tibble::tibble(species = c("a", "b", "c"), v = c(1.5, NA, 3)), "tibble.rds")

frame$v <- c(1.5, NA, 3)
frame$geometry <- list(1:2, "x", NULL)
frame$matrix <- matrix(1:6, 3)
frame$nested <- data.frame(p = 1:3, q = 1:3, r = 1:3)
helper <- function(x) x + 1
compiled <- compiler::cmpfun(function(x) sum(x) * 2)
model <- lm(mpg ~ wt, mtcars)
workspace <- new.env()
save(helper, compiled, model, workspace, frame, file = "workspace.rda")

inventory <- list(TREE = frame[1:2], PLOT = data.frame(elevation = 210))
save(inventory, file = "list.rda")
saveRDS(list(north = frame[1:2], south = transform(frame[1:2], v = 2 * v)), "two.rds")
traits <- data.frame(v = c(1.5, NA, 3), w = 4:6, row.names = c("Acer rubrum", "b", "c"))
saveRDS(traits, "row_names.rds")
write.csv(traits, "row_names.csv")
write.table(traits, "row_names.txt")
write.table(traits, "row_names.tsv", sep = "\t", quote = FALSE)
write.table(frame[1:2], "row_numbers.txt")
write.table(frame[1:2], "row_numbers_unquoted.txt", quote = FALSE)
write.table(frame[1:2], "row_numbers.csv", sep = ",")
"""
DATES = [pd.Timestamp("2018-01-01"), pd.Timestamp("2018-07-01"), None]


@pytest.fixture(scope="module")
def read_r_file(tmp_path_factory):
    require_resource(shutil.which("Rscript"), "R is not on PATH")
    directory = tmp_path_factory.mktemp("r")
    (directory / "write.R").write_text(SCRIPT)
    process = subprocess.run(["Rscript", "write.R"], cwd=directory, capture_output=True, text=True)
    require_resource("no package called" not in process.stderr, "R lacks bit64, data.table, haven or tibble")
    assert process.returncode == 0, process.stderr

    def read_r_file(name, kind="number", header="v", others="drop", **settings):
        columns = [Column("species", "name"), *([Column(header, kind)] if header else [])]
        return read_table({"path": str(directory / name), **settings}, columns, label="t", others=others)

    return read_r_file


def list_values(column):
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("integer64.rds", "number", [2, 14, None]),
        ("integer64.rds", "text", ["2", "14", None]),
        ("long_integer64.rds", "text", ["9007199254740993", "-5", None]),
        ("fread.rds", "text", ["12345678901", "2", None]),
        ("labelled.rds", "infer", ["shrub", "tree", "vine"]),
        ("spss.rds", "number", [12, None, 30]),
        ("spss.rds", "infer", [12, None, 30]),
        ("spss_range.rds", "number", [12, None, 30]),
        *((f"{name}.rds", "date", DATES) for name in ["posixct", "posixct_west", "posixlt", "date", "idate"]),
        ("scale.rds", "number", [-1, 0, 1]),
        ("deferred.rds", "text", ["7", None, "12"]),
        ("deferred_real.rds", "text", ["7", None, "1.5"]),
        ("add_na.rds", "infer", ["x", None, "y"]),
        ("ordered.rds", "infer", ["low", None, "high"]),
        ("logical.rds", "infer", [True, None, False]),
        ("marked_latin1.rds", "name", ["Ép", "b", None]),
        *(
            (name, "number", [1.5, None, 3])
            for name in [
                "tibble.rds",
                "workspace.rda",
                "list.rda",
                "row_numbers.txt",
                "row_numbers_unquoted.txt",
                "row_numbers.csv",
            ]
        ),
    ],
)
def test_column_has_the_values_that_r_shows(read_r_file, name, kind, expected):
    table = read_r_file(name, kind)
    assert list_values(table["v"]) == expected
    assert table["species"].tolist() == ["a", "b", "c"]


def test_duplicate_column_is_rejected(read_r_file):
    with pytest.raises(InputError, match="more than one column 'dbh'"):
        read_r_file("duplicate.rds", header="dbh")


def test_unmarked_text_needs_its_encoding(read_r_file):
    with pytest.raises(InputError, match=r"column 'v', row 1 .*`encoding`"):
        read_r_file("unmarked_latin1.rds", "name")
    assert read_r_file("unmarked_latin1.rds", "name", encoding="latin1")["v"][0] == "Ép"


def test_list_column_is_an_error_only_if_requested(read_r_file):
    assert list(read_r_file("workspace.rda", others="infer")) == ["species", "v", "_file", "_row"]
    with pytest.raises(InputError, match=r"'geometry'.*a list"):
        read_r_file("workspace.rda", header="geometry")


def test_sheet_selects_from_a_list(read_r_file):
    for sheet in ("TREE", "inventory$TREE"):
        assert read_r_file("list.rda", sheet=sheet)["v"][0] == 1.5
    with pytest.raises(InputError, match=r"two\$north, two\$south.*`sheet`"):
        read_r_file("two.rds")
    assert read_r_file("two.rds", sheet=["north", "south"])["v"].dropna().tolist() == [1.5, 3, 3, 6]


@pytest.mark.parametrize("suffix", ["rds", "csv", "txt", "tsv"])
@pytest.mark.parametrize("header", ["v", None])
def test_row_names_are_the_species(read_r_file, suffix, header):
    table = read_r_file(f"row_names.{suffix}", header=header, others="infer")
    assert list(table) == ["species", "v", "w", "_file", "_row"]
    assert table["species"].tolist() == ["Acer rubrum", "b", "c"]
    assert list_values(table["v"]) == [1.5, None, 3]
