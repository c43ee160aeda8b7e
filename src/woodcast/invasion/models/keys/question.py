"""A yes-or-no test of one column: the element of keys and matrices."""

import operator
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, StrictBool, model_validator

from woodcast.config.base import wrap_in_list
from woodcast.invasion.preprocessing.traits import (
    format_levels,
    format_trait_label,
    match_levels,
    to_float_array,
)

type FiniteFloat = Annotated[float, Field(allow_inf_nan=False)]

COMPARISONS = {"above": operator.gt, "at_least": operator.ge, "below": operator.lt, "at_most": operator.le}


class KeyElement(BaseModel):
    """The base class of everything in a key's YAML file."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True, coerce_numbers_to_str=True)


class Question(KeyElement):
    question: str | None = None
    column: str
    is_: StrictBool | str | list[StrictBool | str] | None = Field(default=None, alias="is")
    above: FiniteFloat | None = None
    at_least: FiniteFloat | None = None
    below: FiniteFloat | None = None
    at_most: FiniteFloat | None = None

    @model_validator(mode="after")
    def _validate_single_test(self) -> Self:
        if sum(getattr(self, name) is not None for name in ("is_", *COMPARISONS)) != 1:
            raise ValueError(f"give exactly one of: is, {', '.join(COMPARISONS)}")
        return self

    @property
    def comparison(self) -> str | None:
        """The name of the numeric comparison, or None for a test with `is`."""
        return next((name for name in COMPARISONS if getattr(self, name) is not None), None)

    @property
    def levels(self) -> list[str]:
        """The values of `is`, as text."""
        return [] if self.is_ is None else format_levels(wrap_in_list(self.is_))

    @property
    def text(self) -> str:
        """The question as it is printed."""
        if self.question:
            return self.question
        label = format_trait_label(self.column)
        label = label[:1].upper() + label[1:]
        if comparison := self.comparison:
            threshold = float(f"{getattr(self, comparison):.6g}")
            return f"{label} {comparison.replace('_', ' ')} {threshold:.12g}?"
        return f"{label}?" if self.is_ is True else f"{label} is “{'” or “'.join(self.levels)}”?"

    def evaluate(self, plants: pd.DataFrame) -> np.ndarray:
        """Return 1 for yes, 0 for no and NaN for a missing value."""
        trait = plants[self.column]
        if comparison := self.comparison:
            is_true = COMPARISONS[comparison](to_float_array(trait), getattr(self, comparison))
        else:
            is_true = match_levels(trait, self.levels)
        return np.where(trait.isna(), np.nan, is_true)
