"""The design matrix of the paper's LASSO, with a row for each pair of a focal tree and a neighbor."""

import numpy as np

from woodcast.exceptions import InputError
from woodcast.neighborhood.models.scales import transform_growth
from woodcast.neighborhood.preprocessing.columns import (
    COVARIATE_PREFIX,
    BoolArray,
    FloatArray,
    IntArray,
    strip_prefix,
)
from woodcast.neighborhood.preprocessing.neighborhoods import POOLED_CLASS, Neighborhoods

MAX_EXPANDED_CELLS = 100_000_000


def _compute_densities(neighborhoods: Neighborhoods, named_species: list[str]) -> FloatArray:
    """Return the basal area of each neighbor class around each tree, in m2 per ha."""
    basal_areas_m2 = np.pi * (neighborhoods.neighbors["dbh_cm"].to_numpy(float) / 200) ** 2
    area_ha = np.pi * neighborhoods.radius**2 / 1e4
    return neighborhoods.sum_by_class(basal_areas_m2[neighborhoods.neighbor_rows], named_species) / area_ha


class PairDesign:
    """The design matrix, stored as sums and means by tree.

    Its columns are 1; the pair's terms (an indicator per neighbor class, neighbor DBH, distance); the tree's
    terms (basal area of each class and of all, covariates); and the response. A tree without neighbors has
    one row, for a neighbor of no class and size 0 at the radius.
    """

    def __init__(
        self, neighborhoods: Neighborhoods, named_species: list[str], covariate_columns: list[str]
    ) -> None:
        densities = _compute_densities(neighborhoods, named_species)
        self.neighborhoods = competitors = neighborhoods.select_competitors()
        self.named_species, self.class_names = named_species, [*named_species, POOLED_CLASS]
        self.terms = [
            *(f"neighbor:{name}" for name in self.class_names), "neighbor_dbh", "distance",
            *(f"density:{name}" for name in self.class_names), "total_density",
            *(COVARIATE_PREFIX + strip_prefix(column) for column in covariate_columns),
        ]  # fmt: skip
        size, distance = self._compute_pair_values()
        is_isolated = competitors.pair_counts == 0
        self.row_counts = np.maximum(competitors.pair_counts, 1).astype(float)
        self.class_pair_counts, size_sums, distance_sums = (
            competitors.sum_by_class(values, named_species) for values in (None, size, distance)
        )
        product_sums = [
            competitors.sum_by_tree(size * size),
            competitors.sum_by_tree(size * distance),
            competitors.sum_by_tree(distance * distance) + is_isolated * competitors.radius**2,
        ]
        self._pair_sums = np.column_stack([self.class_pair_counts, size_sums, distance_sums, *product_sums])
        total_distances = distance_sums.sum(axis=1) + is_isolated * competitors.radius
        pair_term_sums = np.column_stack([self.class_pair_counts, size_sums.sum(axis=1), total_distances])
        self.tree_means = np.column_stack(
            [
                np.ones(len(competitors)),
                pair_term_sums / self.row_counts[:, None],
                densities,
                densities.sum(axis=1),
                *(competitors.get_column(column) for column in covariate_columns),
                transform_growth(competitors.growth, competitors.get_column("first_dbh_cm")),
            ]
        )

    def _compute_pair_values(self) -> tuple[FloatArray, FloatArray]:
        """Return each pair's neighbor DBH in cm and distance in m."""
        neighborhoods = self.neighborhoods
        size = neighborhoods.neighbors["dbh_cm"].to_numpy(float)[neighborhoods.neighbor_rows]
        return size, np.maximum(neighborhoods.compute_distances(), neighborhoods.min_distance)

    def compute_cross_products(self, tree_indices: IntArray) -> FloatArray:
        """Return the cross-products of all rows of these trees."""
        class_count = len(self.class_names)
        weighted_means = self.tree_means[tree_indices] * np.sqrt(self.row_counts[tree_indices, None])
        products = weighted_means.T @ weighted_means
        # Only the products of two pair terms differ from those of the trees' means.
        sums = self._pair_sums[tree_indices].sum(axis=0)
        pair_block = products[1 : class_count + 3, 1 : class_count + 3]
        pair_block[:class_count, :class_count] = np.diag(sums[:class_count])
        pair_block[class_count:, :class_count] = sums[class_count : 3 * class_count].reshape(2, class_count)
        pair_block[:class_count, class_count:] = pair_block[class_count:, :class_count].T
        pair_block[class_count:, class_count:] = sums[[[-3, -2], [-2, -1]]]
        return products

    def expand_rows(self, tree_mask: BoolArray) -> FloatArray:
        """Return the rows themselves, for folds that divide a tree's rows."""
        neighborhoods, row_counts = self.neighborhoods, self.row_counts[tree_mask].astype(int)
        if row_counts.sum() * self.tree_means.shape[1] > MAX_EXPANDED_CELLS:
            raise InputError(
                f"`fold_by: rows` and an export hold every LASSO row in memory, and {neighborhoods.species} "
                f"has {row_counts.sum():,} rows of {len(self.terms)} terms; the limit is "
                f"{MAX_EXPANDED_CELLS:,} values. Fit with `lasso: {{fold_by: trees}}`, or export a rarer "
                "species."
            )
        pair_mask = neighborhoods.repeat_per_pair(tree_mask)
        classes = neighborhoods.map_species_to_classes(self.named_species)[
            neighborhoods.species_codes[pair_mask]
        ]
        indicators = np.eye(len(self.class_names))[classes]
        pair_terms = np.column_stack(
            [indicators, *(values[pair_mask] for values in self._compute_pair_values())]
        )
        rows = np.repeat(self.tree_means[tree_mask], row_counts, axis=0)
        is_pair = np.repeat(neighborhoods.pair_counts[tree_mask] > 0, row_counts)
        rows[is_pair, 1 : 1 + pair_terms.shape[1]] = pair_terms
        return rows
