"""Geographic risk (G-values) from native ranges.

A region's share is the fraction of its native training species that naturalized. A species' G-value is the
mean share of its regions. A region without training species takes the share of its entry in `neighbors`, or
is skipped. A species with no remaining region has a missing G-value.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from woodcast.invasion.preprocessing.dataset import GROUP_COLUMN, REGIONS_COLUMN
from woodcast.invasion.preprocessing.traits import G_VALUE

INNER_FOLD_COUNT = 5
_FOLDS_PER_BATCH = 256  # limits the (fold, region) table when every species is its own fold


@dataclass(frozen=True)
class RangeIndex:
    """Native ranges as parallel arrays, with one entry per (species, region) pair."""

    species_count: int
    region_names: list[str]
    species_indices: np.ndarray
    region_indices: np.ndarray
    fallback_regions: np.ndarray  # per region, the index of its neighbor, or its own if it has none

    @classmethod
    def from_lists(cls, regions_by_species: Iterable[Iterable[str]], neighbors: Mapping[str, str]) -> Self:
        region_lists = [list(regions) for regions in regions_by_species]
        names = sorted({*neighbors, *neighbors.values()}.union(*region_lists))
        indices = {name: index for index, name in enumerate(names)}
        return cls(
            species_count=len(region_lists),
            region_names=names,
            species_indices=np.repeat(np.arange(len(region_lists)), list(map(len, region_lists))),
            region_indices=np.array([indices[name] for regions in region_lists for name in regions], np.intp),
            fallback_regions=np.array([indices[neighbors.get(name, name)] for name in names], np.intp),
        )

    def compute_shares(self, outcomes: np.ndarray) -> dict[str, float]:
        """Return the share of each region that has one."""
        region_count = len(self.region_names)
        shares = self._divide_counts(
            np.bincount(self.region_indices, outcomes[self.species_indices], region_count),
            np.bincount(self.region_indices, minlength=region_count),
        )
        pairs = zip(self.region_names, shares.tolist(), strict=True)
        return {name: share for name, share in pairs if not np.isnan(share)}

    def cross_fit(
        self, outcomes: np.ndarray, folds: np.ndarray, is_included: np.ndarray | None = None
    ) -> np.ndarray:
        """Return each species' G-value from the outcomes in the other folds.

        Species outside `is_included` contribute no outcome, and their G-value is NaN.
        """
        species, regions = self.species_indices, self.region_indices
        if is_included is not None:
            species, regions = species[is_included[species]], regions[is_included[species]]
        region_count, fold_count = len(self.region_names), int(folds.max()) + 1
        entry_outcomes, entry_folds = outcomes[species], folds[species]
        naturalized_counts = np.bincount(regions, entry_outcomes, region_count)
        native_counts = np.bincount(regions, minlength=region_count)
        shares = np.empty(len(species))
        for start in range(0, fold_count, _FOLDS_PER_BATCH):
            shape = (min(_FOLDS_PER_BATCH, fold_count - start), region_count)
            in_batch = (entry_folds >= start) & (entry_folds < start + shape[0])
            cells, cell_count = (
                (entry_folds[in_batch] - start) * region_count + regions[in_batch],
                np.prod(shape),
            )
            shares[in_batch] = self._divide_counts(
                naturalized_counts - np.bincount(cells, entry_outcomes[in_batch], cell_count).reshape(shape),
                native_counts - np.bincount(cells, minlength=cell_count).reshape(shape),
            ).ravel()[cells]
        return _average_by_species(species, shares, self.species_count)

    def _divide_counts(self, naturalized_counts: np.ndarray, native_counts: np.ndarray) -> np.ndarray:
        shares = naturalized_counts / np.where(native_counts > 0, native_counts, np.nan)
        return np.where(native_counts > 0, shares, shares[..., self.fallback_regions])


def _average_by_species(species_indices: np.ndarray, shares: np.ndarray, species_count: int) -> np.ndarray:
    has_share = ~np.isnan(shares)
    counts = np.bincount(species_indices[has_share], minlength=species_count)
    sums = np.bincount(species_indices[has_share], shares[has_share], species_count)
    return sums / np.where(counts > 0, counts, np.nan)


def assign_g_values(plants: pd.DataFrame, region_shares: Mapping[str, float]) -> pd.DataFrame:
    """Return new species with G-values from the training species' region shares."""
    ranges = RangeIndex.from_lists(plants[REGIONS_COLUMN], {})
    shares = np.array([region_shares.get(name, np.nan) for name in ranges.region_names])
    g_values = _average_by_species(ranges.species_indices, shares[ranges.region_indices], len(plants))
    return plants.assign(**{G_VALUE: g_values})


def get_group_indices(plants: pd.DataFrame) -> np.ndarray:
    """Return the groups of these species, renumbered consecutively from 0."""
    return np.unique(plants[GROUP_COLUMN], return_inverse=True)[1]


def assign_inner_folds(plants: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    groups = get_group_indices(plants)
    return (rng.permutation(groups.max() + 1) % INNER_FOLD_COUNT)[groups]


def cross_fit_g_values(
    training: pd.DataFrame, neighbors: Mapping[str, str], rng: np.random.Generator
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Return `training` with G-values cross-fitted over inner folds, and region shares for new species."""
    outcomes = training["naturalized"].to_numpy(dtype=float)
    ranges = RangeIndex.from_lists(training[REGIONS_COLUMN], neighbors)
    g_values = ranges.cross_fit(outcomes, assign_inner_folds(training, rng))
    return training.assign(**{G_VALUE: g_values}), ranges.compute_shares(outcomes)
