"""One species' training sets, with their cross-validation folds and neighbor classes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from woodcast.io.text import normalize_name
from woodcast.neighborhood.config import ALL_TREES_BATCH, PLOTS_BATCH, NeighborhoodSettings, PoolingSettings
from woodcast.neighborhood.preprocessing.columns import BoolArray, IntArray
from woodcast.neighborhood.preprocessing.neighborhoods import POOLED_CLASS, Neighborhoods
from woodcast.neighborhood.preprocessing.splits import MIN_TRAINING_TREES, enumerate_plots
from woodcast.random_state import create_rng

# The split numbers in the batch of all trees: the fit for the study's plots, and the fit for new plots.
FINAL_SPLIT, FINAL_NEW_PLOTS_SPLIT = 0, -1
MAX_PLOT_GROUPS = 20


@dataclass(frozen=True)
class TrainingSet:
    """The trees that train one fit of one species. The species' other trees are the test set.

    fold_groups: for each training tree, the group that no fold may divide.
    folds: for every tree, its fold, or -1 outside the training set.
    named_species: the neighbor species that are not pooled.
    targets_new_plots: whether the fit is for plots without a training tree.
    """

    species: str
    split: int
    is_training: BoolArray
    fold_groups: IntArray
    folds: IntArray
    named_species: list[str]
    targets_new_plots: bool
    seed: int

    @property
    def is_test(self) -> BoolArray:
        return ~self.is_training

    def create_rng(self, purpose: str) -> np.random.Generator:
        return create_rng(self.seed, purpose, normalize_name(self.species), self.split)


def draw_folds(groups: IntArray, fold_count: int, rng: np.random.Generator) -> IntArray:
    """Assign whole groups to folds numbered from 0. There are no more folds than groups."""
    distinct_groups, group_indices = np.unique(groups, return_inverse=True)
    return rng.permutation(len(distinct_groups))[group_indices] % fold_count


def select_named_species(
    neighborhoods: Neighborhoods, pooling: PoolingSettings, is_training: BoolArray | None = None
) -> list[str]:
    """Return the neighbor species with enough pairs for a coefficient of their own.

    Without `is_training`, the counts are averaged over the splits, which then share their classes. The focal
    species is always included, so that the conspecific structure is nested in the species structure.
    """
    competitors, test_sets = neighborhoods.select_competitors(), neighborhoods.trees["test_set"].to_numpy()
    if is_training is None:
        weights = 1 - (test_sets > 0) / max(len(set(test_sets) - {0}), 2)
    else:
        weights = is_training.astype(float)
    names, runs = competitors.neighbor_species, competitors.species_runs
    run_lengths = np.diff(runs.starts, append=len(competitors.neighbor_rows))
    pair_counts = np.bincount(runs.species_codes, run_lengths * weights[runs.tree_indices], len(names))
    ranked_codes = np.argsort(-pair_counts, kind="stable")[: pooling.max_species]
    common_codes = {code for code in ranked_codes if pair_counts[code] >= pooling.min_pairs}
    return [
        name
        for code, name in enumerate(names)
        if name != POOLED_CLASS
        and (code in common_codes or (name == competitors.species and pair_counts[code] > 0))
    ]


def _build_test_masks(batch: str, trees: pd.DataFrame, batch_count: int) -> dict[int, BoolArray]:
    """Return the test trees of each of the batch's splits."""
    plots = enumerate_plots(trees)
    if batch == ALL_TREES_BATCH:
        splits = [FINAL_SPLIT, FINAL_NEW_PLOTS_SPLIT] if plots.any() else [FINAL_SPLIT]
        return dict.fromkeys(splits, np.zeros(len(trees), bool))
    test_sets = plots % MAX_PLOT_GROUPS + 1 if batch == PLOTS_BATCH else trees["test_set"].to_numpy()
    return {
        split: test_sets == split
        for split in np.unique(test_sets[test_sets > 0]).tolist()
        if batch == PLOTS_BATCH or (split - 1) % batch_count + 1 == int(batch)
    }


def _select_fold_groups(training_trees: pd.DataFrame, preferred_column: str) -> IntArray:
    """Use `preferred_column`, else individuals, else stems: the first with 3 groups and none above 70%."""
    for column in (preferred_column, "individual"):
        group_sizes = training_trees[column].value_counts()
        if len(group_sizes) >= 3 and group_sizes.max() <= 0.7 * len(training_trees):
            return training_trees[column].to_numpy()
    return np.arange(len(training_trees))


def generate_training_sets(
    neighborhoods: Neighborhoods, batch: str, settings: NeighborhoodSettings, seed: int
) -> Iterator[TrainingSet]:
    """Yield one species' training sets in `batch`, except those with under MIN_TRAINING_TREES trees."""
    trees, species = neighborhoods.trees, neighborhoods.species
    plots = trees["plot_code"].to_numpy()
    for split, is_test in _build_test_masks(batch, trees, settings.splits.count).items():
        is_training = ~is_test
        if is_training.sum() < MIN_TRAINING_TREES:
            continue
        targets_new_plots = split == FINAL_NEW_PLOTS_SPLIT or bool(
            is_test.any() and not np.isin(plots[is_test], plots[is_training]).any()
        )
        # Folds hold out the same units as the fit's use does: plots, blocks or individuals.
        if targets_new_plots:
            group_column = "plot_code"
        elif split == FINAL_SPLIT and settings.splits.by == "plot":
            group_column = "individual"
        else:
            group_column = "fold_group"
        groups = _select_fold_groups(trees[is_training], group_column)
        folds = np.full(len(trees), -1)
        rng = create_rng(seed, "folds", normalize_name(species), split)
        folds[is_training] = draw_folds(groups, settings.folds, rng)
        shares_classes = batch != PLOTS_BATCH and settings.splits.by == "random"
        named_species = select_named_species(
            neighborhoods, settings.pooling, None if shares_classes else is_training
        )
        yield TrainingSet(species, split, is_training, groups, folds, named_species, targets_new_plots, seed)
