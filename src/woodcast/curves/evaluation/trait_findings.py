"""The findings on traits: whether they improve predictions, and what they do to growth."""

from collections.abc import Iterator

import pandas as pd

from woodcast.curves.evaluation.labels import ALL_FORMS, format_years
from woodcast.curves.evaluation.queries import Tables, select_trait_effects
from woodcast.reporting.findings import Answer, Finding
from woodcast.reporting.labels import format_column_label

MIN_RELEVANT_GAIN = 0.05  # as a fraction of the CRPS without traits
_TRAIT_SET_PHRASES = {"all": "Using all traits", "specific": "Using the specific traits"}
# For each quantity: its phrase, and the words for a ratio below and above 1.
_EFFECT_PHRASES = {
    "young_height": ("are {change} at {age}", "shorter", "taller"),
    "old_height": ("are {change} at {age}", "shorter", "taller"),
    "max_growth_rate": ("grow {change} at their peak", "slower", "faster"),
}


def describe_trait_benefit(trait_benefit: pd.DataFrame) -> Iterator[Finding]:
    """Yield the answer for the whole study, and then that of each trait set."""
    rows = trait_benefit[trait_benefit["form"] == ALL_FORMS]
    if rows.empty:
        yield Finding(
            question="traits_help",
            sentence="Whether traits help was not tested. That needs converged fits, with and without "
            "traits, that leave species out.",
        )
        return
    yield _describe_gain(rows.iloc[0], "", "Using traits")
    for _, row in rows[rows["trait_set"].isin(_TRAIT_SET_PHRASES)].iterrows():
        yield _describe_gain(row, row["trait_set"], _TRAIT_SET_PHRASES[row["trait_set"]])


def _format_percent(fraction: float) -> str:
    return f"{fraction:.0%}" if abs(fraction) >= 0.0095 else f"{fraction:.1%}"


def _describe_gain(row: pd.Series, subject: str, phrase: str) -> Finding:
    gain, lower, upper, allowed = row[["gain", "gain_low", "gain_high", "gain_allowed"]] / row["crps_none"]
    size = _format_percent(abs(gain)) if abs(gain) >= 0.001 else "less than 0.1%"
    verb = "lowers" if gain > 0 else "raises"
    change = f"{phrase} {verb} the prediction error for species left out of the fit by {size}"
    answer: Answer = (
        "yes" if row["verdict"] == "help" else "no" if allowed < MIN_RELEVANT_GAIN else "not shown"
    )
    if answer == "yes":
        sentence = (
            f"{change} (95% interval {_format_percent(lower)} to {_format_percent(upper)}), and improves "
            f"{row['species_improved']} of {row['species']} species."
        )
    elif answer == "no":
        sentence = f"{change}. The data rule out a gain of more than {_format_percent(allowed)} (95% limit)."
    else:
        size = "any size" if allowed > 0.995 else f"up to {_format_percent(allowed)} (95% limit)"
        sentence = (
            f"{change}, which does not show a benefit. With {row['species']} species, the data still allow a "
            f"gain of {size}, if the traits' effects were known."
        )
    return Finding(
        question="traits_help",
        subject=subject,
        answer=answer,
        estimate=gain,
        lower=lower,
        upper=upper if answer == "yes" else allowed,
        p_value=row["p_value"],
        sentence=sentence,
    )


def _format_effect(row: pd.Series) -> str:
    phrase, *directions = _EFFECT_PHRASES[row["quantity"]]
    change = f"{_format_percent(abs(row['ratio'] - 1))} {directions[int(row['ratio'] > 1)]}"
    text = phrase.format(change=change, age=format_years(row["age"]))
    limits = sorted(abs(row[["ratio_lower_90", "ratio_upper_90"]] - 1))
    return f"{text} (90% interval {' to '.join(map(_format_percent, limits))})"


def _format_species_group(row: pd.Series) -> str:
    trait = format_column_label(row["trait"])
    if row["level"]:
        return f"Species whose {trait} is {row['level']} rather than {row['reference_level']}"
    return f"Species with higher {trait} (by one standard deviation)"


def describe_trait_effects(tables: Tables) -> Iterator[Finding]:
    """Yield the clearest effect for the whole study, and then each trait's clear effects."""
    effects = select_trait_effects(tables)
    if effects.empty:
        return
    clear_effects = effects[effects["excludes_one"]]
    if clear_effects.empty:
        yield Finding(
            question="trait_effects",
            answer="not shown",
            sentence="No single trait is shown to affect height at a young or an old age, or the maximum "
            "growth rate: every 90% interval includes no effect.",
        )
        return
    limits = clear_effects[["ratio_lower_90", "ratio_upper_90"]].map(lambda ratio: max(ratio, 1 / ratio))
    clearest = clear_effects.loc[limits.min(axis=1).idxmax()]
    yield Finding(
        question="trait_effects",
        answer="yes",
        estimate=clearest["ratio"],
        lower=clearest["ratio_lower_90"],
        upper=clearest["ratio_upper_90"],
        sentence=f"{_format_species_group(clearest)} {_format_effect(clearest)}. That is the clearest of "
        f"{len(effects)} effects, {len(clear_effects)} of which {'is' if len(clear_effects) == 1 else 'are'} "
        "distinct from none. These are associations among species, and need not be causes.",
    )
    for (trait, level), rows in clear_effects.groupby(["trait", "level"], sort=False):
        phrases = [_format_effect(row) for _, row in rows.iterrows()]
        yield Finding(
            question="trait_effects",
            subject=f"{trait}={level}" if level else trait,
            answer="yes",
            sentence=f"{_format_species_group(rows.iloc[0])} {', and '.join(phrases)}.",
        )
