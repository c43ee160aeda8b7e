"""Which answers are impossible, judged from the training species. screening.js applies the same domains."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd
import scipy

from woodcast.invasion.preprocessing.traits import G_VALUE, RECORD_COUNT, get_trait_kind

MISSING_CODES = [sign * (10**digits - 1) for sign in (1, -1) for digits in range(2, 10)]
_MAX_CLOSED_LEVELS = 10
_MAX_RECORD_COUNT = 5_000


@dataclass(frozen=True)
class NumberDomain:
    """A number is possible from `lower` to `upper`, unless it is one of `missing_codes`."""

    minimum: float  # of the training species
    maximum: float
    lower: float
    upper: float
    missing_codes: list[int]

    @classmethod
    def fit(cls, trait: pd.Series) -> Self:
        """Extend the training range by its width; if it is non-negative, down to a third of its minimum."""
        minimum, maximum = float(trait.min()), float(trait.max())
        lower, upper = minimum / 3 if minimum >= 0 else 2 * minimum - maximum, 2 * maximum - minimum
        if trait.name == RECORD_COUNT:
            lower, upper = 0, _MAX_RECORD_COUNT
        codes = [code for code in MISSING_CODES if not minimum <= code <= maximum]
        return cls(minimum, maximum, lower, upper, codes)

    def find_impossible(self, values: pd.Series) -> pd.Series:
        return (values < self.lower) | (values > self.upper) | values.isin(self.missing_codes)

    def has_other_unit(self, values: pd.Series) -> bool:
        """Whether too many of a table's values lie outside the training range for the unit to be the same."""
        is_code = values.isin(self.missing_codes) | ((values < 0) & (self.minimum >= 0))
        is_outside = ~values[~is_code].dropna().between(self.minimum, self.maximum)
        count, total = int(is_outside.sum()), len(is_outside)
        # A new species is outside the range of 20 training species with probability 0.1, and less for more.
        return count >= 3 and (count > total / 2 or scipy.stats.binom.sf(count - 1, total, 0.1) < 0.01)


@dataclass(frozen=True)
class LevelDomain:
    """A category is closed if it has few levels, each seen twice. A new level is then a misspelling."""

    levels: list[str]
    is_closed: bool

    @classmethod
    def fit(cls, trait: pd.Series) -> Self:
        counts = trait.value_counts()
        return cls(sorted(counts.index), bool(len(counts) <= _MAX_CLOSED_LEVELS and counts.min() > 1))

    def find_impossible(self, values: pd.Series) -> pd.Series:
        return values.notna() & ~values.isin(self.levels) & self.is_closed


type Domain = NumberDomain | LevelDomain


def fit_domains(training: pd.DataFrame, predictors: Sequence[str]) -> dict[str, Domain]:
    """Return the domain of each numeric or categorical trait."""
    kinds = {name: get_trait_kind(training[name]) for name in predictors if name != G_VALUE}
    return {
        name: NumberDomain.fit(training[name]) if kind == "number" else LevelDomain.fit(training[name])
        for name, kind in kinds.items()
        if kind != "boolean"
    }


def list_other_unit_columns(plants: pd.DataFrame, domains: Mapping[str, Domain]) -> list[str]:
    return [
        name
        for name, domain in domains.items()
        if isinstance(domain, NumberDomain) and name != RECORD_COUNT and domain.has_other_unit(plants[name])
    ]
