"""Assignment of focal trees to test sets and spatial blocks."""

import numpy as np
import pandas as pd

from woodcast.exceptions import InputError
from woodcast.io.text import normalize_name
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.preprocessing.columns import IntArray

MIN_TRAINING_TREES = 20
MAX_TEST_SETS = 50


class RSampler:
    """R's `sample()` after `set.seed(seed)`, as of R 3.6, so that splits made in R can be reproduced."""

    def __init__(self, seed: int) -> None:
        states = []
        for _ in range(50 + 625):
            seed = (69069 * seed + 1) % 2**32
            states.append(seed)
        self._generator = np.random.MT19937()
        key = np.array(states[-624:], np.uint32)
        self._generator.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}

    def _draw_index(self, size: int) -> int:
        """Draw from range(size) by rejection sampling."""
        bit_count = (size - 1).bit_length()
        while True:
            value = 0
            for _ in range(bit_count // 16 + 1):
                value = value << 16 | self._generator.random_raw() >> 16
            if (value := value & (1 << bit_count) - 1) < size:
                return value

    def permute(self, items: list[int]) -> list[int]:
        remaining, permuted = list(items), []
        while remaining:
            index = self._draw_index(len(remaining))
            permuted.append(remaining[index])
            remaining[index] = remaining[-1]
            remaining.pop()
        return permuted


def select_focal_trees(trees: pd.DataFrame) -> pd.DataFrame:
    """Return the focal trees among the interior trees. Their index is the `row` of every prediction."""
    return trees[trees["focal"]].reset_index(drop=True)


def enumerate_plots(trees: pd.DataFrame) -> IntArray:
    """Number the plots that occur in `trees` consecutively from 0."""
    return np.unique(trees["plot_code"], return_inverse=True)[1]


def _enumerate_individuals(trees: pd.DataFrame) -> IntArray:
    """Number the individuals by plot and identifier. Stems of one species at one point are one individual."""
    by_position = trees.groupby(["plot_code", "species", "x", "y"], observed=True)
    lowest_codes = by_position["tree_code"].transform("min")
    return np.unique(lowest_codes.groupby(trees["tree_code"]).transform("min"), return_inverse=True)[1]


def assign_spatial_blocks(trees: pd.DataFrame, side_m: float) -> IntArray:
    """Number the cells of a regular grid over each plot's trees, with sides as near `side_m` as possible."""
    cells = [trees["plot_code"]]
    for axis in "xy":
        by_plot = trees.groupby("plot_code")[axis]
        origin = by_plot.transform("min")
        extent = by_plot.transform("max") - origin + 1e-6
        cells.append(((trees[axis] - origin) / extent * np.maximum((extent / side_m).round(), 1)) // 1)
    return trees.groupby(cells).ngroup().to_numpy()


def _parse_split_column(trees: pd.DataFrame) -> IntArray:
    values = trees["split"].dropna().unique() if "split" in trees else []
    names = sorted(
        (name for name in values if normalize_name(name) not in {"train", "training"}),
        key=lambda name: (len(name), normalize_name(name)),
    )
    if not 0 < len(names) <= MAX_TEST_SETS:
        raise InputError(
            f"splits: `by: column` needs 1 to {MAX_TEST_SETS} test sets in a column `split` of trees or "
            f"stem_map, and found {len(names)}. Name yours with `columns: {{split: ...}}`."
        )
    numbers = {name: number for number, name in enumerate(names, 1)}
    return trees["split"].map(numbers).fillna(0).to_numpy(np.int64)


def _draw_test_sets(
    trees: pd.DataFrame, groups: IntArray, settings: NeighborhoodSettings, seed: int
) -> IntArray:
    """Assign whole groups to test sets at random; with `by: random`, within each plot."""
    splits = settings.splits
    if groups.max() + 1 < splits.count:
        remedy = "Lower `splits.block_size_m`" if splits.by == "block" else "Use `splits: {by: block}`"
        raise InputError(
            f"splits: the focal trees stand in {groups.max() + 1} {splits.by}s, too few for "
            f"{splits.count} test sets. {remedy}, or lower `splits.count`."
        )
    strata = trees["plot_code"].to_numpy() if splits.by == "random" else np.zeros(len(trees), int)
    sampler = RSampler(seed if splits.seed is None else splits.seed)
    test_sets: list[int] = []
    for group_count in pd.Series(groups).groupby(strata).nunique():
        # Without the offset, every small plot would put its remainder in the first test sets.
        offset = len(test_sets) if group_count < 5 * splits.count else 0
        test_sets += sampler.permute([(offset + index) % splits.count + 1 for index in range(group_count)])
    return np.array(test_sets)[groups]


def assign_splits(trees: pd.DataFrame, settings: NeighborhoodSettings, seed: int) -> pd.DataFrame:
    """Add `test_set` (from 1; 0 if never tested), `individual`, and `fold_group`, which no fold divides."""
    splits = settings.splits
    individuals = groups = _enumerate_individuals(trees)
    if splits.by == "block":
        groups = assign_spatial_blocks(trees, settings.split_block_size_m)
    elif splits.by == "plot":
        groups = enumerate_plots(trees)
    is_given = splits.by == "column"
    test_sets = _parse_split_column(trees) if is_given else _draw_test_sets(trees, groups, settings, seed)
    trees = trees.assign(test_set=test_sets, individual=individuals, fold_group=groups)

    focal = trees[trees["focal"]]
    test_counts = focal[focal["test_set"] > 0].groupby(["species", "test_set"], observed=True).size()
    if not (focal.groupby("species", observed=True).size().sub(test_counts) >= MIN_TRAINING_TREES).any():
        raise InputError(
            f"splits: too few focal trees are left to train on; a species needs {MIN_TRAINING_TREES} "
            "outside a test set. Use smaller test sets, or `splits: {by: random}`."
        )
    return trees
