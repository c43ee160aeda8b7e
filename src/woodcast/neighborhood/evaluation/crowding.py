"""The response, terms and blocks of the block tests for one focal species."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline

from woodcast.neighborhood.evaluation.blocks import compute_effective_count
from woodcast.neighborhood.models.crowding_sums import TESTED_EXPONENTS, compute_crowding_sums, list_sum_names
from woodcast.neighborhood.preprocessing.columns import FloatArray, IntArray, list_covariate_columns
from woodcast.neighborhood.preprocessing.neighborhoods import POOLED_CLASS, Neighborhoods
from woodcast.neighborhood.preprocessing.splits import assign_spatial_blocks

# With these exponents besides the tested ones, the null model of the species tests can mimic any
# species-blind competition.
CONTROL_EXPONENTS = [(0, 0), (2, 0), (2, 1)]
# Candidate block sides, in radii. The largest that gives MIN_EFFECTIVE_BLOCKS is used, or else the last.
BLOCK_SIDES = (5, 3.5, 2.25, 1.5)
MIN_EFFECTIVE_BLOCKS = 10
# Sizes are clipped at this tail probability, which limits the leverage of one mistyped DBH.
_SIZE_TAIL = 0.001


@dataclass(frozen=True, eq=False)
class CrowdingTerms:
    """Columns with a row for each focal tree. None depends on the response.

    baseline: a spline basis in log DBH, and the covariates with their squares.
    crowding: each tested crowding index, over all neighbors and over the larger ones.
    species_blind: `baseline`, `crowding` and other functions of the neighbors' sizes and distances.
    conspecific: each tested crowding index, over conspecific neighbors.
    by_species: the first tested crowding index, over each neighbor class that occurs.
    conspecific_counts: the number of conspecific neighbors.
    """

    baseline: FloatArray
    crowding: pd.DataFrame
    species_blind: FloatArray
    conspecific: pd.DataFrame
    by_species: pd.DataFrame
    conspecific_counts: FloatArray


def compute_baseline_terms(neighborhoods: Neighborhoods, knot_count: int) -> FloatArray:
    """Return a spline basis in log DBH with `knot_count` interior knots, up to three, and covariate terms."""
    covariates = neighborhoods.trees[list_covariate_columns(neighborhoods.trees)].astype(float)
    covariates -= covariates.mean()
    return np.column_stack([_compute_size_basis(neighborhoods.dbh, knot_count), covariates, covariates**2])


def compute_crowding_terms(
    neighborhoods: Neighborhoods, named_species: list[str], knot_count: int
) -> CrowdingTerms:
    """`named_species` are the neighbor species with a class of their own."""
    sum_by_tree, log_size = neighborhoods.sum_by_tree, _clip_tails(neighborhoods.log_size)

    def compute_pair_terms(alpha: float, beta: float) -> FloatArray:
        return np.exp(alpha * log_size - beta * neighborhoods.log_distance)

    sums = compute_crowding_sums(neighborhoods, log_size).reset_index(drop=True)
    crowding = sums[list_sum_names("all", "larger")]
    controls = [sum_by_tree(compute_pair_terms(*exponents)) for exponents in CONTROL_EXPONENTS]
    # The square root lets the effect of crowding saturate.
    controls.append(np.sqrt(crowding.iloc[:, 0]))
    class_sums = neighborhoods.sum_by_class(compute_pair_terms(*TESTED_EXPONENTS[0]), named_species)
    by_species = pd.DataFrame(class_sums, columns=[*named_species, POOLED_CLASS])
    baseline = compute_baseline_terms(neighborhoods, knot_count)
    return CrowdingTerms(
        baseline=baseline,
        crowding=crowding,
        species_blind=np.column_stack([baseline, crowding, *controls]),
        conspecific=sums[list_sum_names("conspecific")],
        by_species=by_species.loc[:, by_species.any()],
        conspecific_counts=sum_by_tree(neighborhoods.is_conspecific.astype(float)),
    )


def select_test_blocks(neighborhoods: Neighborhoods, side_m: float | None) -> tuple[IntArray, float]:
    """Return each tree's block and the blocks' side in m, which is `side_m` if that is given."""
    for side in [side_m] if side_m else neighborhoods.radius * np.array(BLOCK_SIDES):
        blocks = assign_spatial_blocks(neighborhoods.trees, side)
        if compute_effective_count(blocks) >= MIN_EFFECTIVE_BLOCKS:
            break
    return blocks, float(side)


def winsorize_growth(growth: FloatArray, dbh: FloatArray) -> FloatArray:
    """Clip growth at 1.5 interdecile ranges beyond the outer deciles of the tree's size class.

    There are up to five size classes, of at least 50 trees each.
    """
    class_count = int(np.clip(len(growth) // 50, 1, 5))
    size_classes = np.searchsorted(np.quantile(dbh, np.arange(1, class_count) / class_count), dbh)
    by_class = pd.Series(growth).groupby(size_classes)
    low, high = (by_class.transform("quantile", share).to_numpy() for share in (0.1, 0.9))
    # Coarsely rounded diameters can make the deciles equal.
    margin = 1.5 * np.where(high > low, high - low, np.abs(growth[growth != 0]).mean() if growth.any() else 0)
    return growth.clip(low - margin, high + margin)


def _clip_tails(values: FloatArray) -> FloatArray:
    if len(values) < 3:
        return values
    lower = np.quantile(values, _SIZE_TAIL, method="higher")
    return values.clip(lower, np.quantile(values, 1 - _SIZE_TAIL, method="lower"))


def _compute_size_basis(dbh: FloatArray, knot_count: int) -> FloatArray:
    """Return a cubic spline basis without intercept."""
    log_dbh = _clip_tails(np.log(dbh))
    knots = np.unique(np.quantile(log_dbh, np.linspace(0, 1, 2 + min(knot_count, 3))))
    if len(knots) < 2:
        return np.zeros((len(dbh), 0))
    return BSpline.design_matrix(log_dbh, np.pad(knots, 3, mode="edge"), 3).toarray()[:, 1:]
