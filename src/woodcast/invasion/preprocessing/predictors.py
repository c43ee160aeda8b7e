"""Selection of predictors."""

from collections.abc import Sequence

import pandas as pd

from woodcast.invasion.preprocessing.leakage import describe_leakage
from woodcast.invasion.preprocessing.species_tables import format_file_names
from woodcast.invasion.preprocessing.traits import G_VALUE, get_trait_kind, resolve_column_names
from woodcast.io.text import normalize_header
from woodcast.validation.context import ValidationContext

_IDENTIFIER_HEADERS = {"id", "index", "row", "rowid", "speciesid", "taxonid"}
_FREE_TEXT_HEADERS = {"note", "remark", "comment", "reference", "citation"}


def _find_exclusion_reason(trait: pd.Series) -> str | None:
    """Return why a column is not a predictor by default, or None if it is one."""
    values, kind, header = trait.dropna(), get_trait_kind(trait), normalize_header(trait.name)
    distinct_count = values.nunique()
    if distinct_count < 2:
        return "it does not vary among the training species"
    if header.removesuffix("s") in _FREE_TEXT_HEADERS:
        return "it looks like free text"
    if kind == "category" and distinct_count > min(max(10, 0.6 * len(values)), len(values) - 1):
        return "nearly every species has its own value"
    is_serial_number = (
        kind == "number"
        and distinct_count == len(trait)
        and (values % 1 == 0).all()
        and values.max() - values.min() < 1.5 * distinct_count
    )
    return "it looks like an identifier" if is_serial_number or header in _IDENTIFIER_HEADERS else None


def select_predictors(
    training: pd.DataFrame,
    traits: Sequence[str],
    requested_names: Sequence[str] | None,
    trusted_names: Sequence[str],
    context: ValidationContext,
) -> list[str]:
    """Return the requested traits that vary or, if `requested_names` is None, all usable traits."""
    if requested_names is not None:
        traits = resolve_column_names(requested_names, traits, "predictors", context.errors)
    predictors, trusted_headers = [], set(map(normalize_header, trusted_names))
    for name in traits:
        reason = _find_exclusion_reason(training[name])
        if reason and (requested_names is None or training[name].nunique() < 2):
            context.notes.append(f"The column '{name}' is not a predictor, because {reason}.")
            continue
        predictors.append(name)
        if normalize_header(name) not in trusted_headers and (
            evidence := describe_leakage(training[name], training["naturalized"])
        ):
            context.errors.add(
                f"{format_file_names(training)}, column '{name}' copies the outcome: {evidence}. Add it to "
                "the table's `ignore` list or, if it would be known for a plant that has never been grown in "
                "the region, to the study's `trusted_predictors`."
            )
    if normalize_header(G_VALUE) in map(normalize_header, predictors):
        context.notes.append(
            "Caution: the table has its own G-values. If they were computed from these species' outcomes, "
            "every held-out rate is too good. Give `native_ranges` and `ignore` that column."
        )
    return predictors
