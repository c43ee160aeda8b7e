"""Spatial blocks and their resampling, which allow for the dependence between nearby trees."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from woodcast.neighborhood.preprocessing.columns import FloatArray, IntArray
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.neighborhood.preprocessing.splits import assign_spatial_blocks, enumerate_plots

MIN_BLOCKS, TARGET_BLOCKS, MIN_EFFECTIVE_PLOTS = 8, 15, 5
_BLOCK_SIDES_IN_RADII = np.array([4, 3, 2, 1.5, 1])


def select_blocks(neighborhoods: Neighborhoods, side_m: float | None) -> tuple[IntArray, float]:
    """Return each tree's block, and the side: `side_m`, else the largest default that gives TARGET_BLOCKS."""
    for side in [side_m] if side_m else neighborhoods.radius * _BLOCK_SIDES_IN_RADII:
        blocks = assign_spatial_blocks(neighborhoods.trees, side)
        if blocks.max() + 1 >= TARGET_BLOCKS:
            break
    return blocks, float(side)


def compute_effective_count(groups: IntArray) -> float:
    """Return Kish's effective number of groups."""
    return float(len(groups) ** 2 / np.sum(np.bincount(groups) ** 2))


@dataclass(frozen=True)
class Resampler:
    """A two-stage bootstrap: it draws groups, then blocks within each. Blocks are numbered group by group."""

    name: str
    groups: IntArray
    blocks: IntArray

    @property
    def has_enough_blocks(self) -> bool:
        return self.name == "plots" or int(self.blocks.max()) + 1 >= MIN_BLOCKS

    def draw_weights(self, resample_count: int, rng: np.random.Generator) -> Iterator[FloatArray]:
        """Yield each tree's multiplicity in each resample."""
        block_counts = np.bincount(self.groups[np.unique(self.blocks, return_index=True)[1]])
        first_blocks = np.cumsum(block_counts) - block_counts
        for _ in range(resample_count):
            groups = rng.integers(len(block_counts), size=len(block_counts))
            groups = np.repeat(groups, block_counts[groups])
            blocks = first_blocks[groups] + rng.integers(block_counts[groups])
            yield np.bincount(blocks, minlength=block_counts.sum())[self.blocks].astype(float)


def create_resampler(neighborhoods: Neighborhoods, blocks: IntArray, blocks_only: bool) -> Resampler:
    """Resample whole plots if there are enough; else plots and then blocks, which is conservative.

    Plots differ in ways that no covariate describes, so blocks alone give intervals that are too narrow.
    """
    plots = enumerate_plots(neighborhoods.trees)
    if blocks_only or not plots.any():
        return Resampler("blocks", np.zeros_like(plots), blocks)
    if compute_effective_count(plots) >= MIN_EFFECTIVE_PLOTS:
        return Resampler("plots", plots, plots)
    return Resampler("plots, then blocks", plots, blocks)
