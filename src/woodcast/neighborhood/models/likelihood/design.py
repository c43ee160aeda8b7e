"""A species' pairs in the layout that the kernel reads, for each structure."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from woodcast.neighborhood.preprocessing.columns import FloatArray, IntArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods


@dataclass(frozen=True)
class ClassLayout:
    """One structure's runs of pairs that share a focal tree and a neighbor class.

    tree_runs: the offsets of each tree's runs.
    run_starts: the offsets of each run's pairs.
    pair_counts: by tree (rows) and class (columns).
    loadings: maps the fitted coefficients (columns) to the classes' (rows). If empty, each class has its own.
    """

    named_species: list[str]
    tree_runs: IntArray
    run_starts: IntArray
    run_classes: IntArray
    pair_counts: FloatArray
    loadings: FloatArray = field(default_factory=lambda: np.zeros((0, 0)))

    @property
    def coefficient_count(self) -> int:
        return self.loadings.shape[1] or self.pair_counts.shape[1]


def build_layout(neighborhoods: Neighborhoods, named_species: list[str]) -> ClassLayout:
    starts, tree_indices, species_codes = neighborhoods.species_runs
    classes = neighborhoods.map_species_to_classes(named_species)[species_codes]
    starts_run = (np.diff(classes, prepend=-1) != 0) | (np.diff(tree_indices, prepend=-1) != 0)
    return ClassLayout(
        named_species,
        np.searchsorted(tree_indices[starts_run], np.arange(len(neighborhoods) + 1)),
        np.append(starts[starts_run], len(neighborhoods.neighbor_rows)),
        classes[starts_run],
        neighborhoods.sum_by_class(None, named_species),
    )


class CrowdingDesign:
    """The layouts of all structures, built once for the folds and resamples that share them."""

    def __init__(self, neighborhoods: Neighborhoods, named_species: list[str]) -> None:
        self.neighborhoods = neighborhoods
        tree_count, no_runs = len(neighborhoods), np.zeros(0, np.int64)
        self.layouts = {
            "none": ClassLayout(
                [], np.zeros(tree_count + 1, np.int64), no_runs, no_runs, np.zeros((tree_count, 0))
            ),
            "equivalent": build_layout(neighborhoods, []),
            "conspecific": build_layout(neighborhoods, [neighborhoods.species]),
            "species": build_layout(neighborhoods, named_species),
        }

    @cached_property
    def log_size_sums(self) -> FloatArray:
        return self.neighborhoods.sum_by_tree(self.neighborhoods.log_size)
