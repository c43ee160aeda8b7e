"""Conversion of a long table, with a row for each record of a trait, to a row for each species."""

from collections.abc import Sequence

import pandas as pd

from woodcast.config.table import Table
from woodcast.exceptions import InputError
from woodcast.io.text import normalize_header
from woodcast.messages import format_truncated_list
from woodcast.validation.columns import PROVENANCE_COLUMNS, Column, OtherColumns
from woodcast.validation.errors import ErrorCollector
from woodcast.validation.exclusions import ExclusionCollector
from woodcast.validation.sheet_reader import SheetReader
from woodcast.validation.stacking import concatenate_parts

TRAIT_COLUMN = Column("trait", "name", aliases=("trait_name",))
VALUE_COLUMN = Column("value", "infer", aliases=("StdValue",))
UNIT_COLUMN = Column("unit", "text", required=False, aliases=("UnitName", "units"))
RECORD_COLUMNS = [TRAIT_COLUMN, VALUE_COLUMN, UNIT_COLUMN]


def is_long_table(
    table: Table, columns: Sequence[Column], others: OtherColumns, headers: Sequence[str]
) -> bool:
    """Whether a table of species or plots has both `trait` and `value`, mapped or among its `headers`."""
    requested_keys = {normalize_header(column.name) for column in columns[1:]}
    if columns[0].kind != "name" or requested_keys & {"trait", "value"}:
        return False
    keys = set(map(normalize_header, table.columns))
    header_keys = set(map(normalize_header, headers)) - set(map(normalize_header, table.ignore))
    if others != "drop" or (requested_keys and requested_keys.isdisjoint(keys | header_keys)):
        keys |= header_keys
    return all(keys.intersection(map(normalize_header, [c.name, *c.aliases])) for c in RECORD_COLUMNS[:2])


class LongTable:
    """The records of a long table. The first of `columns` is the key, such as the species.

    A requested column that the files have describes the key; any other is looked up among the traits.
    """

    def __init__(self, readers: Sequence[SheetReader], columns: Sequence[Column], label: str) -> None:
        self._readers = {reader.label: reader for reader in readers}
        self._label, self._columns, self._key = label, columns, columns[0].name
        file_columns = [
            columns[0],
            *(Column(c.name, c.kind, False, c.keep_na, c.aliases) for c in columns[1:]),
            TRAIT_COLUMN,
            UNIT_COLUMN,
        ]
        parts = [reader.read_columns(file_columns, "drop") for reader in readers]
        self.records = concatenate_parts(parts, file_columns, label)
        self.records.attrs["headers"] = {reader.label: reader.headers for reader in readers}

    def _parse_trait(self, records: pd.DataFrame, trait: str, column: Column) -> pd.Series:
        parts = []
        for file, rows in records.groupby("_file", sort=False)["_row"]:
            reader = self._readers[str(file)]
            raw = reader.cells.iloc[:, reader.find_positions(VALUE_COLUMN)[0]].loc[rows]
            values = reader.parser.parse(raw, trait, column)
            parts.append(pd.DataFrame({column.name: values, "_file": file, "_row": rows.to_numpy()}))
        return concatenate_parts(parts, [column], self._label)[column.name].set_axis(records.index)

    def _aggregate(self, values: pd.Series, reasons: pd.Series) -> pd.Series:
        """Return each key's mean or most frequent value. Set `reasons` for the records that are not used."""
        reasons[values.index[values.isna()]] = "no value"
        values = values.dropna()
        keys = self.records.loc[values.index, self._key]
        if values.dtype == "float64":
            return values.groupby(keys).mean()
        counts = values.groupby([keys, values]).transform("size")
        is_most_frequent = counts == counts.groupby(keys).transform("max")
        is_used = is_most_frequent & (values.where(is_most_frequent).groupby(keys).transform("nunique") == 1)
        reasons[values.index[~is_used]] = f"not the single most frequent value of {values.name}"
        return values[is_used].groupby(keys).first()

    def _reject_mixed_units(self, records: pd.DataFrame, trait: str, errors: ErrorCollector) -> None:
        if "unit" in records and len(units := records["unit"].value_counts()) > 1:
            errors.add_rows(
                records,
                records["unit"].isin(units.index[1:]),
                "unit",
                f"other records of '{trait}' are in {units.index[0]}",
                "Convert them to one unit or, if the units are equivalent, list the column under `ignore`.",
            )

    def pivot(
        self, table: Table, others: OtherColumns, errors: ErrorCollector, exclusions: ExclusionCollector
    ) -> pd.DataFrame:
        """Return a row for each key, with the file and row of its first record."""
        records, key = self.records, self._key
        reasons = pd.Series("the trait is not used", index=records.index, dtype="str")
        reasons[records["trait"].isna()] = "no trait"
        reasons[records[key].isna()] = f"no {key}"
        keyed = records[records[key].notna()]
        if keyed.empty:
            raise InputError(f"{format_truncated_list(self._readers)}, column '{key}' is empty. Fill it in.")
        frame = keyed.groupby(key, sort=False)[PROVENANCE_COLUMNS].first()
        typed = {}
        for column in self._columns[1:]:
            if column.name in keyed:
                groups = keyed.groupby(key)[column.name]
                cause = f"the records of one {key} differ"
                errors.add_rows(
                    keyed, groups.transform("nunique") > 1, column.name, cause, "Make them agree."
                )
                typed[column.name] = groups.first()
        requested = {normalize_header(c.name): c for c in self._columns if c.name not in keyed}
        skipped_keys = set(map(normalize_header, [*table.ignore, *keyed.columns]))
        for name, trait_records in keyed.groupby("trait"):
            trait, trait_key = str(name), normalize_header(name)
            if trait_key not in skipped_keys and (trait_key in requested or others != "drop"):
                column = requested.get(trait_key) or Column(trait, "text" if others == "text" else "infer")
                values = self._parse_trait(trait_records, trait, column)
                self._reject_mixed_units(trait_records[values.notna()], trait, errors)
                reasons[values.index] = None
                typed[column.name] = self._aggregate(values, reasons)
        if absent := [c.name for c in requested.values() if c.required and c.name not in typed]:
            raise InputError(
                f"{format_truncated_list(self._readers)} has no column or trait '{absent[0]}'; it has "
                f"{format_truncated_list(keyed['trait'].dropna().unique(), 25)}. Add or rename it."
            )
        used = exclusions.drop_rows(self._label, records, reasons.notna(), reasons, key=key)
        exclusions.register_merged_rows(self._label, frame, used.set_index(key))
        frame = pd.concat(
            [frame, *(values.reindex(frame.index).rename(n) for n, values in typed.items())], axis=1
        )
        return concatenate_parts([frame.reset_index()], self._columns, self._label)
