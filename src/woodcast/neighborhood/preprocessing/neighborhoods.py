"""Pairs of a focal tree and a neighbor, sorted by focal tree and then by neighbor species."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from woodcast.neighborhood.preprocessing.columns import BoolArray, FloatArray, IntArray

# The neighbor class of all species that have no coefficient of their own.
POOLED_CLASS = "OTHR"
# A neighbor exactly at the radius is included, despite rounding errors in its coordinates.
DISTANCE_TOLERANCE_M = 1e-9


class SpeciesRuns(NamedTuple):
    """Runs of consecutive pairs that share a focal tree and a neighbor species."""

    starts: IntArray
    tree_indices: IntArray
    species_codes: IntArray


@dataclass(frozen=True, eq=False)
class Neighborhoods:
    """Focal trees with their neighbors, in compressed sparse row form. Distances are in m.

    The neighbors of tree ``t`` are the rows ``neighbor_rows[offsets[t]:offsets[t + 1]]`` of `neighbors`, a
    table of measurements sorted by species. A pair takes four bytes; its other values are computed on use.
    """

    trees: pd.DataFrame
    neighbors: pd.DataFrame
    offsets: IntArray
    neighbor_rows: NDArray[np.int32]
    radius: float
    min_distance: float

    def __len__(self) -> int:
        return len(self.trees)

    @property
    def species(self) -> str:
        """The focal species, for a result of `split_by_species`."""
        return str(self.trees["species"].iloc[0])

    @property
    def species_count(self) -> int:
        return self.trees["species"].nunique()

    @property
    def neighbor_species(self) -> list[str]:
        """The names that `species_codes` indexes."""
        return list(self.neighbors["species"].cat.categories)

    @cached_property
    def pair_counts(self) -> IntArray:
        """Each focal tree's number of neighbors."""
        return np.diff(self.offsets)

    @cached_property
    def growth(self) -> FloatArray:
        """Each focal tree's diameter growth, in mm a year."""
        return self.get_column("growth_mm")

    @cached_property
    def dbh(self) -> FloatArray:
        """Each focal tree's DBH, in cm."""
        return self.get_column("dbh_cm")

    @cached_property
    def species_codes(self) -> NDArray[np.int16]:
        """Each pair's neighbor species."""
        return self.neighbors["species"].cat.codes.to_numpy(np.int16)[self.neighbor_rows]

    @cached_property
    def is_conspecific(self) -> BoolArray:
        """Whether each pair's neighbor is of its focal tree's species."""
        focal_codes = self.trees["species"].cat.set_categories(self.neighbor_species).cat.codes
        return self.species_codes == self.repeat_per_pair(focal_codes.to_numpy(np.int16))

    @cached_property
    def log_size(self) -> FloatArray:
        """Each pair's log neighbor DBH, in the paper's unit of 10 cm."""
        return np.log(self.neighbors["dbh_cm"].to_numpy(float) / 10)[self.neighbor_rows]

    @cached_property
    def log_distance(self) -> FloatArray:
        """Each pair's log distance, with the distance raised to at least `min_distance`."""
        return np.log(np.maximum(self.compute_distances(), self.min_distance))

    @cached_property
    def species_runs(self) -> SpeciesRuns:
        is_start = np.ones(len(self.neighbor_rows), bool)
        is_start[1:] = self.species_codes[1:] != self.species_codes[:-1]
        is_start[self.offsets[:-1][self.pair_counts > 0]] = True
        starts = np.flatnonzero(is_start)
        tree_indices = np.searchsorted(self.offsets, starts, side="right") - 1
        return SpeciesRuns(starts, tree_indices, self.species_codes[starts].astype(np.int64))

    def get_column(self, name: str) -> FloatArray:
        """Return a writable copy of a numeric column of `trees`."""
        return np.array(self.trees[name], dtype=float)

    def compute_distances(self) -> FloatArray:
        squared_distances = np.zeros(len(self.neighbor_rows))
        for axis in "xy":
            differences = self.neighbors[axis].to_numpy(float)[self.neighbor_rows]
            differences -= self.repeat_per_pair(self.get_column(axis))
            squared_distances += np.square(differences, out=differences)
        return np.sqrt(squared_distances, out=squared_distances)

    def compute_crowding_terms(self, alpha: float, beta: float) -> FloatArray:
        """Return DBH^alpha / distance^beta for each pair (the paper's equation 4)."""
        terms = alpha * self.log_size
        terms -= beta * self.log_distance
        return np.exp(terms, out=terms)

    def repeat_per_pair(self, tree_values: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(tree_values, self.pair_counts)

    def sum_by_tree(self, pair_values: FloatArray) -> FloatArray:
        sums, has_neighbors = np.zeros(len(self)), self.pair_counts > 0
        sums[has_neighbors] = np.add.reduceat(pair_values, self.offsets[:-1][has_neighbors])
        return sums

    def sum_by_class(self, pair_values: FloatArray | None, named_species: list[str]) -> FloatArray:
        """Sum `pair_values`, or count pairs if it is None, by tree (rows) and neighbor class (columns)."""
        starts, tree_indices, species_codes = self.species_runs
        if pair_values is None or not len(starts):
            run_sums = np.diff(starts, append=len(self.neighbor_rows)).astype(float)
        else:
            run_sums = np.add.reduceat(pair_values, starts)
        class_count = len(named_species) + 1
        cells = tree_indices * class_count + self.map_species_to_classes(named_species)[species_codes]
        sums = np.bincount(cells, run_sums, len(self) * class_count)
        return sums.reshape(len(self), class_count).astype(float, copy=False)

    def map_species_to_classes(self, named_species: list[str]) -> IntArray:
        """Return each species code's index in `named_species`. Other species get the index after the last."""
        indices = {name: index for index, name in enumerate(named_species)}
        return np.array([indices.get(name, len(named_species)) for name in self.neighbor_species], np.int64)

    def select_trees(self, mask: BoolArray) -> Neighborhoods:
        if mask.all():
            return self
        offsets = np.concatenate([[0], np.cumsum(self.pair_counts[mask])])
        neighbor_rows = self.neighbor_rows[self.repeat_per_pair(mask)]
        return replace(self, trees=self.trees[mask], offsets=offsets, neighbor_rows=neighbor_rows)

    def select_competitors(self) -> Neighborhoods:
        """Drop the neighbors that count towards densities only."""
        competes = self.neighbors["competes"].to_numpy(bool)
        return self if competes.all() else self._select_pairs(competes[self.neighbor_rows], self.radius)

    def drop_neighbors(self, mask: BoolArray) -> Neighborhoods:
        """`mask` has a value for each row of `neighbors`."""
        return self._select_pairs(~mask[self.neighbor_rows], self.radius)

    def restrict_radius(self, radius: float) -> Neighborhoods:
        return self._select_pairs(self.compute_distances() <= radius + DISTANCE_TOLERANCE_M, radius)

    def split_by_species(self) -> Iterator[Neighborhoods]:
        """Yield one focal species at a time, so that only its derived arrays are in memory."""
        for rows in self.trees.groupby("species", sort=False, observed=True).indices.values():
            offsets = self.offsets[rows[0] : rows[-1] + 2]
            yield replace(
                self,
                trees=self.trees.iloc[rows],
                offsets=offsets - offsets[0],
                neighbor_rows=self.neighbor_rows[offsets[0] : offsets[-1]],
            )

    def _select_pairs(self, mask: BoolArray, radius: float) -> Neighborhoods:
        selected = np.flatnonzero(mask)
        offsets = np.searchsorted(selected, self.offsets)
        return replace(self, offsets=offsets, neighbor_rows=self.neighbor_rows[selected], radius=radius)
