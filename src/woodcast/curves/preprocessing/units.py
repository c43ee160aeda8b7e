"""Conversion of height and age units, and plausibility checks of the declared units."""

import re

import pandas as pd

from woodcast.validation.errors import ErrorCollector

CM_PER_UNIT = {"mm": 0.1, "cm": 1.0, "m": 100.0, "in": 2.54, "ft": 30.48}
YEARS_PER_UNIT = {"days": 1 / 365.25, "months": 1 / 12, "years": 1.0, "decades": 10.0, "centuries": 100.0}

MAX_HEIGHT_CM = 13_000
MAX_AGE_YEARS = 6000
MAX_MEDIAN_GROWTH_CM_PER_YEAR = 700  # the fastest plantations reach about 600
BREAST_HEIGHT_RANGE_CM = (128, 142)  # 1.3 m, 4.5 ft or 1.4 m
MAX_EARLY_GROWTH_CM_PER_YEAR = 60  # above breast height, in the first two years
_BREAST_HEIGHT_HEADER = re.compile(
    r"breast|(?<![a-z])(?:d?bh|bha|bhage|agebh|agedbh)(?![a-z])", re.IGNORECASE
)
_OVERRIDE_HINT = "If the values are right, set `trust_units: true`."


def convert_units(values: pd.Series, factor: float) -> pd.Series:
    """Multiply by `factor` and round to 10 digits, so that data in any unit give identical draws."""
    return values.map({value: float(f"{value * factor:.10g}") for value in values.unique()})


def _describe_implausible_heights(height_cm: pd.Series, age_years: pd.Series) -> str | None:
    """Return why the heights as a whole are implausible, or None."""
    if height_cm.quantile(0.95) > MAX_HEIGHT_CM:
        return "many plants would be taller than any tree"
    if (height_cm / age_years.clip(lower=1)).median() > MAX_MEDIAN_GROWTH_CM_PER_YEAR:
        return f"most plants would grow over {MAX_MEDIAN_GROWTH_CM_PER_YEAR / 100:g} m a year"
    max_age = age_years.max()
    if max_age >= 2 and height_cm.max() < min(max(max_age, 15), 100):
        return f"the tallest plant would be {height_cm.max():.3g} cm, with ages up to {max_age:.3g} years"
    return None


def validate_units(table: pd.DataFrame, height_unit: str, age_unit: str, errors: ErrorCollector) -> None:
    """Add an error if the unconverted heights or ages of `table` are implausible in the declared units."""
    file = table["_file"].iloc[0]
    age_years = table["age"] * YEARS_PER_UNIT[age_unit]
    if age_unit == "years" and age_years.between(1800, 2100).all():
        errors.add(
            f"{file}, column 'age': these look like calendar years. Give each plant's age. {_OVERRIDE_HINT}"
        )
        return
    if (is_too_old := age_years > MAX_AGE_YEARS).any():
        likely_unit = "days" if age_unit == "years" else "years"
        remedy = f"Correct it, or set `age_unit` (likely {likely_unit}). {_OVERRIDE_HINT}"
        errors.add_rows(table, is_too_old, "age", f"in {age_unit}, this is older than any tree", remedy)
        return
    height_cm = table["height"] * CM_PER_UNIT[height_unit]
    if cause := _describe_implausible_heights(height_cm, age_years):
        plausible_units = [
            unit
            for unit, factor in CM_PER_UNIT.items()
            if not _describe_implausible_heights(table["height"] * factor, age_years)
        ]
        metric_units = [unit for unit in plausible_units if unit.endswith("m")]
        likely_unit = " or ".join(sorted(metric_units or plausible_units, key=lambda unit: unit != "cm"))
        remedy = f"The unit is likely {likely_unit}: set" if likely_unit else "Check"
        errors.add(
            f"{file}, column 'height': in {height_unit}, {cause}. {remedy} `height_unit`, and check "
            f"`age_unit`. {_OVERRIDE_HINT}"
        )
    else:
        cause = f"in {height_unit}, this is taller than any tree"
        remedy = "Correct it, or list it under `missing`."
        errors.add_rows(table, height_cm > MAX_HEIGHT_CM, "height", cause, remedy)


def validate_total_ages(table: pd.DataFrame, errors: ErrorCollector, remedy: str) -> None:
    """Add an error if the ages, in years, were evidently counted from breast height. Heights are in cm.

    The evidence is the column's header, or plants at breast height near age 0 and none below it.
    """
    file, min_age = table["_file"].iloc[0], table["age"].min()
    header = table.attrs.get("headers", {}).get(file, {}).get("age", "age")
    is_youngest = table["age"] == min_age
    min_height, max_height = BREAST_HEIGHT_RANGE_CM
    starts_at_breast_height = (
        min_age <= min(2, table["age"].max() / 10)
        and table["height"].min() >= min_height
        and table.loc[is_youngest, "height"].median() <= max_height + MAX_EARLY_GROWTH_CM_PER_YEAR * min_age
    )
    if starts_at_breast_height or _BREAST_HEIGHT_HEADER.search(header):
        cause = "the ages seem to be counted from breast height (1.3 m), and the curves need total age"
        errors.add_rows(table, is_youngest, "age", cause, f"{remedy} {_OVERRIDE_HINT}")
