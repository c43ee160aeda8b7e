"""A study's validated heights and traits."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from woodcast.io.writers import write_table

MIN_SPECIES = 3  # to estimate a trait effect, or to hold out a species
MAX_SPECIES = 2000
EFFECT_COLUMNS = ("site", "individual")  # individuals are nested in sites
_DATASET_COLUMN = "_dataset"


@dataclass(frozen=True)
class CurveDataset:
    """Heights and traits of the same species, in a canonical order.

    heights: species, age (years), any random-effect columns, height (cm) and cell. A cell is the rows that
        agree in species and age; cells are numbered from 0.
    traits: indexed by species. It has no columns if the study has no traits.
    """

    heights: pd.DataFrame
    traits: pd.DataFrame

    @property
    def species(self) -> list[str]:
        return list(self.traits.index)

    @property
    def effects(self) -> tuple[str, ...]:
        return tuple(column for column in EFFECT_COLUMNS if column in self.heights)

    def save(self, heights_path: str | Path, traits_path: str | Path) -> None:
        write_table(self.heights, heights_path)
        save_traits(self.traits, traits_path)

    @classmethod
    def load(cls, heights_path: str | Path, traits_path: str | Path) -> Self:
        return cls(pd.read_parquet(heights_path), load_traits(traits_path))


def save_traits(traits: pd.DataFrame, path: str | Path) -> None:
    write_table(traits.reset_index(), path)


def load_traits(path: str | Path) -> pd.DataFrame:
    return pd.read_parquet(path).set_index("species")


def concatenate_datasets(datasets: Mapping[str, CurveDataset]) -> CurveDataset:
    """Return one dataset that can be saved, with each row labelled by its key in `datasets`."""
    heights = [dataset.heights.assign(**{_DATASET_COLUMN: name}) for name, dataset in datasets.items()]
    traits = [dataset.traits.assign(**{_DATASET_COLUMN: name}) for name, dataset in datasets.items()]
    return CurveDataset(pd.concat(heights), pd.concat(traits))


def split_datasets(concatenated: CurveDataset) -> dict[str, CurveDataset]:
    """The inverse of `concatenate_datasets`."""

    def select_rows(table: pd.DataFrame, name: str) -> pd.DataFrame:
        return table[table[_DATASET_COLUMN] == name].drop(columns=_DATASET_COLUMN)

    return {
        name: CurveDataset(select_rows(concatenated.heights, name), select_rows(concatenated.traits, name))
        for name in concatenated.heights[_DATASET_COLUMN].unique()
    }


def get_species_index(heights: pd.DataFrame) -> pd.Index:
    """Return the distinct species of `heights`, in the order of its rows."""
    return pd.Index(heights["species"].unique(), name="species")
