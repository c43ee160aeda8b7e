"""Reading of data frames from R files.

rdata parses the file. Only the selected data frames are converted, so the file can hold any other object.
"""

import datetime as dt
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectType, parse_file

from woodcast.exceptions import InputError
from woodcast.io.sheets import NESTED_CELL, ReadRequest, Sheet, find_named_tables, select_table
from woodcast.io.values import InvalidCell, format_cell

_NUMERIC_DTYPES = {RObjectType.LGL: "boolean", RObjectType.INT: "Int32", RObjectType.REAL: "float64"}
_ASCII_LOCALES = {"ANSI_X3.4-1968", "ASCII", "US-ASCII"}
_UTF8_FLAG, _LATIN1_FLAG = int(CharFlags.UTF8), int(CharFlags.LATIN1)


def _expand_deferred_string(state: RObject) -> tuple[Any, Any]:
    """Expand the result of as.character() on numbers. rdata's own function loses the missing values."""
    numbers = np.ma.masked_invalid(state.value[0].value)
    state.value[0].value = numbers.filled(0)
    info, strings = DEFAULT_ALTREP_MAP[b"deferred_string"](state)
    for index in np.flatnonzero(np.ma.getmaskarray(numbers)):
        strings[index].value = None
    return info, strings


def _read_pairlist(node: RObject | None) -> dict[str, RObject]:
    items = {}
    while node is not None and node.info.type is RObjectType.LIST and node.tag is not None:
        symbol = node.tag.referenced_object or node.tag
        items[symbol.value.value.decode(errors="replace")], node = node.value
    return items


def _convert_numbers(vector: RObject) -> pd.Series:
    series = pd.Series(np.ma.getdata(vector.value), dtype=_NUMERIC_DTYPES[vector.info.type])
    return series.mask(np.ma.getmaskarray(vector.value))


class RFile:
    """The data frames in an .rds, .rda or .rdata file. One in a list is named `list$element`."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        is_rds = path.suffix.lower() == ".rds"
        with warnings.catch_warnings(action="ignore"):  # rdata warns of a suffix that mismatches the content
            parsed = parse_file(
                path,
                extension=".rds" if is_rds else ".rda",
                altrep_constructor_dict={**DEFAULT_ALTREP_MAP, b"deferred_string": _expand_deferred_string},
            )
        native_encoding = None if parsed.extra.encoding in _ASCII_LOCALES else parsed.extra.encoding
        self._encoding = encoding or native_encoding or "utf-8"
        objects = _read_pairlist(parsed.object) or {path.stem: parsed.object}
        self.frames = dict(item for name, value in objects.items() for item in self._find_frames(name, value))
        if not self.frames:
            raise InputError(f"{path} holds no data frame. Save one with saveRDS() or save().")

    def _decode(self, string: RObject) -> str | InvalidCell | None:
        if string.value is None:
            return None
        flags = string.info.gp
        encoding = "utf-8" if flags & _UTF8_FLAG else "latin-1" if flags & _LATIN1_FLAG else self._encoding
        try:
            return string.value.decode(encoding)
        except UnicodeDecodeError:
            text = string.value.decode(encoding, errors="replace")
            return InvalidCell(text, f"the text is not {encoding}", "Set the table's `encoding`.")

    def get_text_attribute(self, value: RObject, name: str) -> list[str]:
        attribute = _read_pairlist(value.attributes).get(name)
        if attribute is None or attribute.info.type is not RObjectType.STR:
            return []
        return [str(self._decode(string) or "") for string in attribute.value]

    def _find_frames(self, name: str, value: RObject) -> Iterator[tuple[str, RObject]]:
        if value.info.type is not RObjectType.VEC:
            return
        if "data.frame" in self.get_text_attribute(value, "class"):
            yield name, value
            return
        names = self.get_text_attribute(value, "names")
        for index, element in enumerate(value.value):
            is_named = names and names[index] and names.count(names[index]) == 1
            yield from self._find_frames(f"{name}${names[index] if is_named else index + 1}", element)

    def _convert_vector(self, vector: RObject) -> pd.Series:
        """Convert an atomic vector, without regard to its class."""
        if vector.info.type is not RObjectType.STR:
            return _convert_numbers(vector)
        texts = [self._decode(string) for string in vector.value]
        return pd.Series(texts, dtype=object if InvalidCell in set(map(type, texts)) else "string")

    def _convert_labelled(self, codes: pd.Series, attributes: dict[str, RObject]) -> pd.Series:
        """Apply haven's user-defined missing values, and replace each labelled code by its label."""
        if "na_values" in attributes:
            codes = codes.mask(codes.isin(self._convert_vector(attributes["na_values"])))
        if "na_range" in attributes:
            codes = codes.mask(codes.between(*self._convert_vector(attributes["na_range"])).fillna(False))
        if "labels" not in attributes:
            return codes
        labels = self.get_text_attribute(attributes["labels"], "names")
        label_by_code = dict(zip(self._convert_vector(attributes["labels"]), labels, strict=True))
        return codes.astype(object).map(lambda code: label_by_code.get(code, code), na_action="ignore")

    def _convert_date_times(self, vector: RObject) -> pd.Series:
        """Convert POSIXct to its time zone's clock time. Without a zone, use the local one, as R does."""
        zone_name = next(iter(self.get_text_attribute(vector, "tzone")), "")
        zone = ZoneInfo(zone_name) if zone_name else None
        seconds = _convert_numbers(vector).astype(float)
        times = {
            second: dt.datetime.fromtimestamp(second, zone).replace(tzinfo=None)
            for second in seconds[np.isfinite(seconds)].unique()
        }
        return pd.to_datetime(seconds.map(times))

    def _convert_list(self, vector: RObject, classes: list[str], row_count: int) -> pd.Series:
        if "POSIXlt" in classes:
            fields = dict(zip(self.get_text_attribute(vector, "names"), vector.value, strict=True))
            year, month, day = (
                _convert_numbers(fields[name]).astype(float) for name in ("year", "mon", "mday")
            )
            return pd.to_datetime({"year": year + 1900, "month": month + 1, "day": day}, errors="coerce")
        return pd.Series([NESTED_CELL] * row_count, dtype=object)

    def _convert_column(self, vector: RObject, row_count: int) -> pd.Series:
        attributes, classes = _read_pairlist(vector.attributes), self.get_text_attribute(vector, "class")
        is_atomic = vector.info.type is RObjectType.STR or vector.info.type in _NUMERIC_DTYPES
        if not is_atomic or len(vector.value) != row_count:
            return self._convert_list(vector, classes, row_count)
        if "integer64" in classes:  # the bits of each double are those of a 64-bit integer
            integers = np.asarray(vector.value, dtype=np.float64).view(np.int64)
            return pd.Series(integers, dtype="Int64").mask(integers == np.iinfo(np.int64).min)
        if "POSIXct" in classes:
            return self._convert_date_times(vector)
        column = self._convert_vector(vector)
        if "factor" in classes:
            level_codes, levels = pd.factorize(self._convert_vector(attributes["levels"]).astype(object))
            codes = np.append(-1, level_codes)[column.fillna(0).to_numpy(dtype=int)]
            return pd.Series(pd.Categorical.from_codes(codes, levels))
        if "Date" in classes:
            days = column.astype(float)
            return pd.to_datetime(np.floor(days.where(np.isfinite(days))), unit="D")
        if {"haven_labelled", "labelled"}.intersection(classes):
            return self._convert_labelled(column, attributes)
        return column

    def convert_frame(self, name: str) -> pd.DataFrame:
        """Return a data frame with an index from 0. Row names, if they are text, are the column ""."""
        frame = self.frames[name]
        row_names = self._convert_vector(_read_pairlist(frame.attributes)["row.names"])
        is_compact = len(row_names) == 2 and pd.isna(row_names[0])  # R stores 1:n as (NA, -n)
        row_count = abs(int(row_names[1])) if is_compact else len(row_names)
        headers = [format_cell(header) for header in self.get_text_attribute(frame, "names")]
        columns = [self._convert_column(vector, row_count) for vector in frame.value]
        if not pd.api.types.is_numeric_dtype(row_names):
            headers, columns = ["", *headers], [row_names, *columns]
        return pd.DataFrame(dict(enumerate(columns))).set_axis(headers, axis=1)


def read_r_sheets(path: Path, request: ReadRequest) -> list[Sheet]:
    """Read the data frames that `sheet` names, or else the only one with the required columns."""
    file = RFile(path, request.table.encoding)
    headers = {name: file.get_text_attribute(frame, "names") for name, frame in file.frames.items()}
    names = find_named_tables(path, list(headers), request.table.sheet) or [
        select_table(path, headers, request)
    ]
    frames = [file.convert_frame(name) for name in names]
    return [
        Sheet(f"{path} [{name}]" if len(headers) > 1 else str(path), frame.set_axis(frame.index + 1))
        for name, frame in zip(names, frames, strict=True)
    ]
