"""The stand to thin, and which of its stems are removed."""

import numpy as np
import pandas as pd

from woodcast.exceptions import InputError
from woodcast.messages import format_truncated_list
from woodcast.neighborhood.extension_config import ThinningSettings
from woodcast.neighborhood.preprocessing.columns import STEM_KEYS
from woodcast.neighborhood.preprocessing.new_stems import Stand
from woodcast.random_state import create_rng
from woodcast.validation.columns import Column
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import format_name_hints, match_names
from woodcast.validation.tables import TableSource

_LABEL = "thinning.remove"
_COLUMNS = [Column("tree", "text"), Column("plot", "name", False), Column("stem", "text", False)]


def compute_basal_area(stems: pd.DataFrame) -> pd.Series:
    """Return each stem's basal area in m2 for each ha of its plot. It is 0 outside the plot's outline."""
    return (np.pi / 4 * stems["dbh_cm"] ** 2 / stems["plot_area_m2"]).where(stems["edge_m"] >= 0, 0)


def _select_latest_census(records: pd.DataFrame, context: ValidationContext) -> pd.DataFrame:
    """Return the mapped stems that each plot's last census measured, unless a later record is not alive."""
    last_records = records.dropna(subset="time").drop_duplicates("stem_code", keep="last")
    living_codes = last_records["stem_code"][last_records["alive"]]
    live = records[records["census"] == records.groupby("plot_code")["census"].transform("max")]
    stems = live[live["stem_code"].isin(living_codes)].drop_duplicates("stem_code", keep="last")
    stems = stems.dropna(subset=["species", "x", "y"])
    if omitted_count := len(living_codes) - len(stems):
        context.notes.append(
            f"The stand to thin omits {omitted_count:,} stems that were alive when last recorded, but lack a "
            "diameter in their plot's latest census, a position or a species."
        )
    return stems.drop(columns=["_file", "_row"]).reset_index(drop=True)


def _match_listed_stems(stems: pd.DataFrame, source: TableSource, context: ValidationContext) -> pd.Series:
    try:
        listed = context.read_table(source, _COLUMNS, _LABEL)
    except InputError as error:
        # Unlike any other table, this one is valid without rows.
        if "\n" not in str(error) and "has a header but no rows" in str(error):
            return pd.Series(False, stems.index)
        raise
    context.errors.raise_if_any()
    listed = context.exclusions.drop_rows(_LABEL, listed, listed["tree"].isna(), "no tree identifier", "tree")
    keys = [key for key in STEM_KEYS if key in listed and listed[key].notna().any()] or ["tree"]
    if "plot" in keys:
        listed["plot"] = match_names(listed["plot"], stems["plot"].unique()).fillna(listed["plot"])
    else:
        plot_counts = listed["tree"].map(stems.groupby("tree")["plot"].nunique())
        cause, remedy = "several plots have a tree with this identifier", "Add a column `plot`."
        context.errors.add_rows(listed, plot_counts > 1, "tree", cause, remedy)
    listed_keys, stand_keys = (pd.MultiIndex.from_frame(table[keys].fillna("")) for table in (listed, stems))
    context.errors.add_rows(
        listed,
        ~listed_keys.isin(stand_keys),
        "tree",
        f"the stand to thin has no living stem with this {' and '.join(keys)}",
        "Correct the row or delete it, or choose another `thinning.stand`.",
    )
    context.errors.raise_if_any()
    return pd.Series(stand_keys.isin(listed_keys), stems.index)


def _apply_rule(
    stems: pd.DataFrame, settings: ThinningSettings, seed: int, context: ValidationContext
) -> pd.Series:
    """In each plot, remove stems in the rule's order until the basal area is at most the target."""
    names, stand_species = pd.Series(settings.species, dtype="str"), list(stems["species"].unique())
    species = match_names(names, stand_species)
    if hints := format_name_hints(names[species.isna()], stand_species):
        unknown = format_truncated_list(name + hint for name, hint in hints.items())
        raise InputError(f"thinning.species: the stand to thin has no {unknown}. Use the stand's names.")
    basal_areas, target = compute_basal_area(stems), settings.basal_area_m2_ha
    is_candidate = (basal_areas > 0) & (stems["species"].isin(species) | species.empty)
    if target is None:
        return is_candidate
    # The shuffle breaks ties in size, which would otherwise follow the species' names.
    candidates = stems[is_candidate].sample(frac=1, random_state=create_rng(seed, "thinning"))
    if settings.rule != "species":
        candidates = candidates.sort_values("dbh_cm", ascending=settings.rule == "below", kind="stable")
    areas, totals = basal_areas[candidates.index], basal_areas.groupby(stems["plot"]).sum()
    standing = candidates["plot"].map(totals) - areas.groupby(candidates["plot"]).cumsum() + areas
    is_removed = (standing > target).reindex(stems.index, fill_value=False)
    remaining = basal_areas.where(~is_removed, 0).groupby(stems["plot"]).sum()
    outcomes = {
        "is already at or below the target, so no stem is removed": totals <= target,
        "stays above the target without any stem of the listed species": remaining > target + 1e-9,
    }
    context.notes += [
        f"The basal area {outcome}, in: {format_truncated_list(totals.index[mask])}."
        for outcome, mask in outcomes.items()
        if mask.any()
    ]
    return is_removed


def select_removed_stems(
    table: pd.DataFrame, settings: ThinningSettings, remove: TableSource | None, seed: int
) -> Stand:
    """Return the stand's living stems, with the column `removed`.

    `table` is a census' `records` or validated new stems, as `settings.stand` says.
    `remove` is the source of `settings.remove`, which may be a data frame.
    """
    context = ValidationContext()
    stems = _select_latest_census(table, context) if settings.stand == "census" else table
    is_removed = (
        _apply_rule(stems, settings, seed, context)
        if remove is None
        else _match_listed_stems(stems, remove, context)
    )
    context.notes.append(f"The thinning removes {is_removed.sum():,} of {len(stems):,} stems.")
    return Stand(stems.assign(removed=is_removed), context.exclusions.to_frame(), context.summarize())
