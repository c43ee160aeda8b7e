"""Assignment of measurements to censuses, which can last years and differ in date among plots."""

import numpy as np
import pandas as pd

from woodcast.neighborhood.preprocessing.columns import FloatArray, IntArray

_MIN_REMEASURED_FRACTION = 0.1
_MIN_REMEASUREMENT_YEARS = 0.25
_MAX_LOOKBACK_YEARS = 2.0


def _find_census_end(times: FloatArray, previous_times: FloatArray) -> int:
    """Return the number of leading `times` (sorted) that belong to the first census.

    The next census is under way once a tenth of the stems have been measured again. It begins at the longest
    pause in the two years before that, so that it includes an added area that was measured first.
    """
    is_repeat = (previous_times >= times[0]) & (times - previous_times > _MIN_REMEASUREMENT_YEARS)
    earlier_counts = np.searchsorted(times, times - _MIN_REMEASUREMENT_YEARS)
    is_next_census = is_repeat & (np.cumsum(is_repeat) >= _MIN_REMEASURED_FRACTION * earlier_counts)
    if not is_next_census.any():
        return len(times)
    last = int(is_next_census.argmax())
    first = max(
        np.searchsorted(times, times[last] - _MAX_LOOKBACK_YEARS),
        np.searchsorted(times, previous_times[last], side="right"),
    )
    pauses = np.diff(times[first - 1 : last + 1])
    return last - int(pauses[::-1].argmax())


def number_censuses(live: pd.DataFrame) -> IntArray:
    """Return each measurement's census, counted from 0 in each plot. `live` is sorted by stem and time."""
    times = live["time"].to_numpy()
    previous_times = live.groupby("stem_code")["time"].shift().to_numpy()
    numbers = np.zeros(len(live), np.int64)
    for rows in live.groupby("plot").indices.values():
        rows = rows[np.argsort(times[rows], kind="stable")]
        while len(rows := rows[_find_census_end(times[rows], previous_times[rows]) :]):
            numbers[rows] += 1
    return numbers
