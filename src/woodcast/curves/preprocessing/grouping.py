"""The site and individual columns of a table of heights, which become random effects."""

from collections.abc import Sequence

import pandas as pd

from woodcast.curves.preprocessing.dataset import EFFECT_COLUMNS
from woodcast.validation.context import ValidationContext
from woodcast.validation.tables import Column

_DESCRIPTIONS = {"site": "sites", "individual": "plants"}


def list_effect_columns(effects: Sequence[str] | None) -> list[Column]:
    """Return the columns to read. If `effects` is None, all are optional."""
    names = EFFECT_COLUMNS if effects is None else effects
    return [Column(name, "text", required=effects is not None) for name in names]


def resolve_effects(table: pd.DataFrame, is_requested: bool, context: ValidationContext) -> pd.DataFrame:
    """Return `table` with a unique label for each level, and without the effects that cannot be estimated.

    Such an effect is an error if `is_requested`, and otherwise gets a note.
    """
    for effect in [name for name in EFFECT_COLUMNS if name in table]:
        is_blank = table[effect].isna()
        levels = _label_levels(table, effect)
        if cause := _explain_unusable_effect(effect, levels[~is_blank]):
            if is_requested:
                context.errors.add(f"{cause}. Remove it from `effects`.")
            else:
                context.notes.append(f"{cause}, so it is not used.")
            table = table.drop(columns=effect)
            continue
        table = table.assign(**{effect: levels})
        note = f"Heights are grouped by column '{effect}', with {levels.nunique():,} {_DESCRIPTIONS[effect]}."
        if is_blank.any():
            unit = "one site for each age" if effect == "site" else "separate plants"
            note += f" Its {is_blank.sum():,} empty cells count as {unit}."
        context.notes.append(note if is_requested else f"{note} `effects: []` turns that off.")
    return table


def _label_levels(table: pd.DataFrame, effect: str) -> pd.Series:
    if effect == "site":
        return table["site"].fillna("unknown site, age " + table["age"].astype("str"))
    # A plant's identifier is often unique only within its species and site.
    identifiers = table["individual"].fillna("unknown plant " + table.index.to_series().astype("str"))
    return table["species"].str.cat(
        [table["site"], identifiers] if "site" in table else identifiers, sep=" / "
    )


def _explain_unusable_effect(effect: str, levels: pd.Series) -> str | None:
    if levels.empty:
        return f"Column '{effect}' is empty"
    if levels.nunique() == 1:
        return f"Column '{effect}' holds one {effect}"
    if levels.is_unique:
        return f"No {'site' if effect == 'site' else 'plant'} in column '{effect}' was measured twice"
    return None
