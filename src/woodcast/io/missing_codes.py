"""Detection of numbers and dates that stand for a missing value."""

import datetime as dt
import re
from collections.abc import Sequence

import numpy as np

_NINES = re.compile(r"9{2,}(\.9+)?")
_NEGATIVE_CODE = re.compile(r"-(9{2,}(\.9+)?|9\.9+|8{3,}|7{3,})")
_MAX_CODE_COUNT = 3
_MIN_CONTINUOUS_VALUES = 30
# Day 0 of spreadsheets, SQL Server and Windows, and day 0 of systems that a real date can also fall on.
_EARLY_EPOCHS = {
    dt.date(1601, 1, 1),
    dt.date(1753, 1, 1),
    dt.date(1899, 12, 30),
    dt.date(1899, 12, 31),
    dt.date(1900, 1, 1),
    dt.date(1904, 1, 1),
}
_RECENT_EPOCHS = {dt.date(1960, 1, 1), dt.date(1970, 1, 1), dt.date(2000, 1, 1)}
_MAX_YEAR = 2098


def is_negative_code(text: str) -> bool:
    """Whether `text` is a code such as -99, -9999, -99.9 or -888."""
    return bool(_NEGATIVE_CODE.fullmatch(text))


def _find_low_codes(values: np.ndarray, counts: np.ndarray) -> list[float]:
    """Negative codes far below the rest, and -9 or a repeated -1 as the only negative value."""
    codes = [value for value in values[:_MAX_CODE_COUNT] if is_negative_code(f"{value:.12g}")]
    others = values[~np.isin(values, codes)]
    if codes and (others > max(codes) / 2).all():
        return codes
    if len(values) > 5 and values[0] == -9 and values[1] >= 0:
        return [values[0]]
    return [values[0]] if len(values) > 5 and values[0] == -1 and values[1] > 0 and counts[0] >= 3 else []


def _find_high_codes(values: np.ndarray, counts: np.ndarray, is_continuous: bool) -> list[float]:
    """The largest values, if they are far above the rest and all nines or, if continuous, repeated."""
    codes: list[float] = []
    for index in range(len(values) - 1, max(len(values) - 1 - _MAX_CODE_COUNT, 0), -1):
        is_repeated = counts[index] >= 3
        is_nines = bool(_NINES.fullmatch(f"{values[index]:.12g}"))
        if not (is_nines or (is_continuous and is_repeated)):
            break
        min_ratio = 2 if is_nines and is_repeated else 3
        if values[index] > min_ratio * values[index - 1] > 0:
            codes = list(values[index:])
    return codes


def _find_spikes(values: np.ndarray, counts: np.ndarray) -> list[float]:
    """99, 999 or 9999 where it is five times as frequent as each of the ten nearest values on both sides."""
    spikes = []
    for index in np.flatnonzero(np.isin(values, [99, 999, 999.9, 9999])):
        neighbor_counts = np.append(counts[max(index - 10, 0) : index], counts[index + 1 : index + 11])
        if counts[index] >= 5 * neighbor_counts.max():
            spikes.append(values[index])
    return spikes


def find_numeric_codes(numbers: Sequence[float], counts: Sequence[int], is_continuous: bool) -> set[float]:
    """Return the `numbers` that look like codes. `counts` has each number's row count.

    `is_continuous` says that rows are measured individually, so that an extreme value is not repeated.
    """
    if not len(numbers):
        return set()
    values, indices = np.unique(numbers, return_inverse=True)
    totals = np.bincount(indices, weights=counts)
    if values.tolist() in ([0, 1, 9], [-9, 0, 1]):  # a yes/no column
        return {-9, 9}
    is_continuous = is_continuous and len(values) >= _MIN_CONTINUOUS_VALUES
    spikes = _find_spikes(values, totals) if is_continuous else []
    return {*_find_low_codes(values, totals), *_find_high_codes(values, totals, is_continuous), *spikes}


def find_placeholder_dates(dates: Sequence[dt.date]) -> set[dt.date]:
    """Return the dates that software writes for an empty date: its day 0, or a day in the far future."""
    distinct_dates = set(dates)
    placeholders = {date for date in distinct_dates if date in _EARLY_EPOCHS or date.year > _MAX_YEAR}
    # A table that gives each year as 1 January has no dates other than those.
    other_dates = [date for date in distinct_dates if (date.month, date.day) != (1, 1)]
    for epoch in _RECENT_EPOCHS & distinct_dates:
        if other_dates and all(abs(date - epoch).days > 366 for date in other_dates):
            placeholders.add(epoch)
    return placeholders
