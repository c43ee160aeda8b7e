"""The special values in result tables, and the display text of models and scores."""

from woodcast.curves.models.forms import FORMS
from woodcast.curves.models.specification import ModelKey

STACK = "stack"  # the form and trait set of the stacked prediction
WEIGHTED = "weighted"  # the form and trait set of the weighted fit
ALL_TRAIT_SETS = "both"  # the trait set of a row of trait_benefit.csv that averages over specific and all
ALL_FORMS = "all forms"  # the form of a row of trait_benefit.csv that averages over the forms
GRADES = ("good", "adequate", "poor", "bad")
FAILED = "failed"  # the grade of a model that did not converge
GRADED_METRICS = ("r2", "rmsd", "md")
TRAIT_SET_LABELS = {"none": "no traits", "all": "all traits", "specific": "specific traits"}


def format_model_name(model: ModelKey) -> str:
    form, trait_set = model
    return f"{form} with {TRAIT_SET_LABELS[trait_set]}"


def describe_model(model: ModelKey) -> str:
    """Return a model's name for a sentence, such as "the Hillslope curve (HS3) with all traits"."""
    form, trait_set = model
    return f"the {FORMS[form].title} curve ({form}) with {TRAIT_SET_LABELS[trait_set]}"


def format_number(value: float, sign: str = "") -> str:
    """Round to a whole number, or to two significant digits below 10. `sign` is a format-spec option."""
    return f"{value:{sign},.0f}" if abs(value) >= 10 else f"{value:{sign}.2g}"


def format_years(age_years: float) -> str:
    number = format_number(age_years)
    return f"{number} year{'s' * (number != '1')}"
