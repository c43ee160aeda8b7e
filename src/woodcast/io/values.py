"""Parsing of a column's distinct cells as text, numbers or booleans. Ambiguous cells raise CellError."""

import datetime as dt
import math
import numbers
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import median
from typing import Any

# An identifier is missing only in R's and databases' exact spellings: "na" or "-" can be a real code.
MISSING_TEXT = frozenset({"NA", "N/A", "NULL", "#N/A", "NaN", "<NA>"})
MISSING_VALUE = frozenset({code.lower() for code in MISSING_TEXT} | {"n.a.", "-", "--", "–", "—", ".", "?"})
MISSING_REMEDY = "Correct it or, if it marks a missing value, add it to the table's `missing` list."
BOOLEANS = dict.fromkeys(["yes", "y", "true", "t", "1"], True) | dict.fromkeys(
    ["no", "n", "false", "f", "0"], False
)


class CellError(Exception):
    """Some cells of a column cannot be read."""

    def __init__(self, cells: Iterable[object], cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.cells, self.cause, self.remedy = list(cells), cause, remedy


@dataclass(frozen=True)
class InvalidCell:
    """A cell without a usable value. It is an error only in a column that is read."""

    text: str
    cause: str
    remedy: str

    def __str__(self) -> str:
        return self.text


def is_number(cell: object) -> bool:
    """Whether the file itself stored the cell as a number."""
    return not isinstance(cell, str | bool) and isinstance(cell, numbers.Real | Decimal)


def format_cell(cell: object) -> str:
    """Return text with plain single spaces. An identifier that was stored as 12.0 reads "12"."""
    if isinstance(cell, str):
        if cell.isascii() and cell.isalnum():
            return cell
    else:
        if isinstance(cell, float | Decimal) and float(cell).is_integer():
            return str(int(cell))
        if isinstance(cell, dt.datetime) and cell.time() == dt.time():
            return cell.date().isoformat()
    text = str(cell)
    if not (text.isascii() and text.isprintable()):
        text = re.sub("[\0\x1a\u200b\ufeff]", "", unicodedata.normalize("NFC", text))
    return " ".join(text.split())


def parse_identifiers(cells: Sequence[object]) -> list[str]:
    """As typed, unless every one is written like 12.0, as pandas writes whole numbers beside a gap."""
    texts = [format_cell(cell) for cell in cells]
    whole = all(re.fullmatch(r"\d+[.,]0", text) for text in texts)
    return [text[:-2] for text in texts] if whole else texts


def _compile_number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    return re.compile(rf"[-+−]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


_NUMBER_PATTERNS = {".": _compile_number_pattern(".", ","), ",": _compile_number_pattern(",", ".")}
_FLOAT_TRANSLATIONS = {
    ".": str.maketrans("−", "-", ", '’"),
    ",": str.maketrans("−,", "-.", ". '’"),
}


def list_decimal_marks(cell: object) -> str:
    """The decimal marks under which a cell is a number: ".", ",", both, or none."""
    if not isinstance(cell, str):
        return ".," if is_number(cell) else ""
    return "".join(mark for mark, pattern in _NUMBER_PATTERNS.items() if pattern.fullmatch(cell))


def _to_float(cell: Any, decimal_mark: str) -> float:
    return float(cell.translate(_FLOAT_TRANSLATIONS[decimal_mark]) if isinstance(cell, str) else cell)


@dataclass(frozen=True)
class NumberStyle:
    """What is known of a file's decimal mark before a column is read."""

    declared: str | None
    separator: str | None
    get_file_marks: Callable[[], set[str]]  # the decimal marks of the file's unambiguous cells

    def resolve_mark(self, ambiguous_cells: Sequence[str], integers: Sequence[float]) -> str:
        """Return the mark of a column such as 1.234, 2.500. `integers` are its cells without a mark."""
        has_comma = any("," in cell for cell in ambiguous_cells)
        # 978 beside 2.102 suggests thousands: as decimals, the cells with a point would be the smallest.
        suggests_thousands = not has_comma and (
            len(integers) > 1
            and max(integers) < 1000
            and median(integers) > 10 * median(_to_float(cell, ".") for cell in ambiguous_cells)
        )
        expects_point = not has_comma and not suggests_thousands
        if expects_point and self.separator in {None, ","}:
            return "."
        file_marks = self.get_file_marks()
        if len(file_marks) == 1:
            return next(iter(file_marks))
        if expects_point and self.separator != ";" and not file_marks:
            return "."
        raise CellError(
            ambiguous_cells,
            "the mark could be a decimal mark or a thousands separator",
            "Set the table's `decimal` to '.' or ','.",
        )


def parse_numbers(cells: Sequence[object], style: NumberStyle) -> list[float]:
    marks = [list_decimal_marks(cell) for cell in cells]
    if invalid := [cell for cell, mark in zip(cells, marks, strict=True) if not mark]:
        raise CellError(invalid, "not a number", MISSING_REMEDY)
    if style.declared:
        decimal = style.declared
    elif "." in marks or "," in marks:
        decimal = max(".,", key=marks.count)
    else:
        ambiguous_cells = [cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell)]
        integers = [_to_float(cell, ".") for cell in set(cells).difference(ambiguous_cells)]
        decimal = style.resolve_mark(ambiguous_cells, integers) if ambiguous_cells else "."
    if invalid := [cell for cell, mark in zip(cells, marks, strict=True) if decimal not in mark]:
        raise CellError(
            invalid, f"not a number with the column's decimal mark '{decimal}'", "Use one mark throughout."
        )
    values = [_to_float(cell, decimal) for cell in cells]
    if invalid := [cell for cell, value in zip(cells, values, strict=True) if not math.isfinite(value)]:
        raise CellError(invalid, "not a finite number", "Correct it, or leave the cell empty.")
    return values


def parse_boolean(cell: object) -> bool | None:
    return BOOLEANS.get(re.sub(r"^([01])[.,]0+$", r"\1", format_cell(cell).lower()))


def parse_booleans(cells: Sequence[object]) -> list[bool | None]:
    if invalid := [cell for cell in cells if parse_boolean(cell) is None]:
        raise CellError(invalid, "not yes/no, Y/N, TRUE/FALSE or 1/0", MISSING_REMEDY)
    return [parse_boolean(cell) for cell in cells]


def infer_kind(cells: Sequence[object], counts: Sequence[int]) -> str:
    """Whether a trait or predictor is a boolean, a number or a category ("name").

    A column of mostly numbers is numeric, so that one typo is an error and not a new category.
    """
    if cells and all(parse_boolean(cell) is not None for cell in cells):
        return "boolean"
    stripped_cells = [cell.strip("()$€£%- ") if isinstance(cell, str) else cell for cell in cells]
    numeric = sum(
        count for cell, count in zip(stripped_cells, counts, strict=True) if list_decimal_marks(cell)
    )
    if 2 * numeric >= sum(counts):
        return "number"
    units = {re.sub(r"^[-+]?\d[\d.,]*\s*(?=\D+$)", "#", str(cell)) for cell in cells}
    if len(cells) > 3 and len(units) == 1 and units.pop().startswith("#"):
        return "number"  # "12 cm" throughout: invalid numbers, not categories
    return "name"
