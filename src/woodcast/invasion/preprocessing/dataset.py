"""A study's validated species.

A validated species table has a row per species, with the columns `species`, `naturalized` (1, 0 or NaN),
the four columns named below, and the traits.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from woodcast.invasion.preprocessing.traits import G_VALUE
from woodcast.io.serialization import JsonRecord

ROLE_COLUMN = "_role"  # training, external, uncertain or candidate
GROUP_COLUMN = "_group"  # species with the same number are held out together
FOLD_COLUMN = "_fold"  # numbered from 1
REGIONS_COLUMN = "_regions"  # a list of native regions


class StudyDesign(JsonRecord):
    """The columns and regions that the models use, spelled as in the user's tables."""

    traits: list[str]  # every retained column; a key may test any of them
    predictors: list[str]  # includes the G-value if there are native ranges
    history_predictors: list[str]
    regions: list[str]
    training_region_count: int  # regions with at least one training species
    neighbors: dict[str, str]
    fold_group: str | None

    @property
    def has_ranges(self) -> bool:
        return G_VALUE in self.predictors


@dataclass(frozen=True)
class SpeciesDataset:
    """The validated `species` table, sorted by name, and its design."""

    plants: pd.DataFrame
    design: StudyDesign

    @property
    def training(self) -> pd.DataFrame:
        return self.select_role("training")

    def select_role(self, role: str, *other_tables: pd.DataFrame) -> pd.DataFrame:
        """Return the species with this role, from `plants` and from other validated tables."""
        plants = pd.concat([self.plants, *other_tables], ignore_index=True)
        return plants[plants[ROLE_COLUMN] == role].reset_index(drop=True)

    @classmethod
    def load(cls, plants_path: str | Path, design_path: str | Path) -> Self:
        return cls(pd.read_parquet(plants_path), StudyDesign.load(design_path))


@dataclass(frozen=True)
class ReferenceTables:
    """The study's tables that also cover external species and candidates. No fit reads them."""

    native_ranges: pd.DataFrame  # species, region
    record_counts: pd.DataFrame  # key, count

    @classmethod
    def load(cls, ranges_path: str | Path, record_counts_path: str | Path) -> Self:
        return cls(pd.read_parquet(ranges_path), pd.read_parquet(record_counts_path))
