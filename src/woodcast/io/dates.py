"""Date parsing. The order of day and month is inferred from the cells, or must be configured."""

import datetime as dt
import re
from collections.abc import Sequence

from dateutil import parser

from woodcast.io.values import MISSING_REMEDY, CellError, format_cell

_YEAR_LAST = re.compile(r"(\d{1,2})([./ -]) ?(\d{1,2})[./ -] ?(?:\d{4}|\d{2})\b")
EXCEL_EPOCH = dt.datetime(1899, 12, 30)
_DEFAULT_DATE = dt.datetime(1, 7, 15)


def _parse_number(number: float, epoch: dt.datetime) -> dt.datetime | None:
    if 1600 <= number < 2200:  # a year, perhaps with a fraction
        return dt.datetime(int(number), 1, 1) + dt.timedelta(days=365.25 * (number % 1))
    # Counted from R's 1970 or SAS's 1960 these would lie in the future, so they are a spreadsheet's.
    if 30_000 <= number < 60_000:
        return epoch + dt.timedelta(days=number)
    return None


def _infer_day_first(texts: Sequence[str]) -> bool:
    matches = {text: match for text in texts if (match := _YEAR_LAST.match(text))}
    day_first = [text for text, match in matches.items() if int(match[1]) > 12]
    month_first = [text for text, match in matches.items() if int(match[3]) > 12]
    if day_first and month_first:
        minority = min(day_first, month_first, key=len)
        raise CellError(minority, "day and month are in another order than in other rows", "Use one order.")
    if day_first or month_first:
        return bool(day_first)
    # Dotted dates are day first everywhere.
    if ambiguous := [text for text, m in matches.items() if m[2] != "." and int(m[1]) != int(m[3])]:
        remedy = "Set the table's `date_format`, for instance to '%d/%m/%Y' or '%m/%d/%Y'."
        raise CellError(ambiguous, "day and month could be in either order", remedy)
    return True


def _parse_date(
    cell: object, date_format: str | None, day_first: bool, epoch: dt.datetime
) -> dt.datetime | None:
    if isinstance(cell, dt.date):
        return dt.datetime(cell.year, cell.month, cell.day)
    text = format_cell(cell)
    try:
        if date_format:
            return dt.datetime.strptime(text, date_format).replace(tzinfo=None)
        if re.fullmatch(r"-?\d{1,7}([.,]\d*)?", text):
            return _parse_number(float(text.replace(",", ".")), epoch)
        year_last = bool(_YEAR_LAST.match(text))
        date = parser.parse(text, default=_DEFAULT_DATE, dayfirst=day_first and year_last, ignoretz=True)
    except ValueError, OverflowError:
        return None
    if date.year > dt.date.today().year and str(date.year) not in text:
        date = date.replace(year=date.year - 100)  # a two-digit year is in the past
    return date if date.year >= 1600 else None


def parse_dates(cells: Sequence[object], date_format: str | None, epoch: dt.datetime) -> list[dt.date]:
    """Parse a column's distinct cells, without the time of day. Serial numbers count days from `epoch`."""
    day_first = not date_format and _infer_day_first([cell for cell in cells if isinstance(cell, str)])
    dates = [_parse_date(cell, date_format, day_first, epoch) for cell in cells]
    if invalid := [cell for cell, date in zip(cells, dates, strict=True) if date is None]:
        expected_format = f"in the form {date_format}" if date_format else "such as 2018-08-27 or 27 Aug 2018"
        raise CellError(invalid, f"not a date {expected_format}", MISSING_REMEDY)
    return [date.date() for date in dates if date]
