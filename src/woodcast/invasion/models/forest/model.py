"""A fitted forest as plain arrays: prediction, explanation and the forest.npz format."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from woodcast.exceptions import InputError
from woodcast.invasion.models.encoding import Encoder, Term
from woodcast.invasion.models.g_values import assign_g_values
from woodcast.invasion.models.interface import FitResult, Prediction
from woodcast.invasion.preprocessing.traits import RECORD_COUNT
from woodcast.io.files import write_atomically

FORMAT_VERSION = 1
# Each node array's attribute, and its name in forest.npz.
NODE_ARRAYS = {
    "roots": "roots",
    "columns": "column",
    "thresholds": "threshold",
    "right_offsets": "skip",
    "sample_counts": "draws",
    "naturalized_counts": "naturalized",
}
SHRINKAGE = 30  # the number of draws at which a node's split counts half in the smoothed vote
_PATHS_PER_BATCH = 2**14  # keeps the arrays of a traversal in the CPU cache


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, in depth-first order: a node's left child is the next node."""

    encoder: Encoder
    region_shares: dict[str, float]
    gini_importance: list[float]  # per predictor, the mean decrease in Gini impurity per tree
    completeness: list[float]  # per predictor, the share of training species with a value
    odds_factor: float  # rescales the odds from the sample's class shares to the prior's
    roots: np.ndarray
    columns: np.ndarray  # the matrix column of a split; negative at a leaf
    thresholds: np.ndarray  # values at or below it go left
    right_offsets: np.ndarray  # the right child's index minus the node's
    sample_counts: np.ndarray  # bootstrap draws in the node
    naturalized_counts: np.ndarray

    def encode(self, plants: pd.DataFrame) -> np.ndarray:
        """Return the matrix of new species, with G-values from `region_shares`."""
        return self.encoder.encode(assign_g_values(plants, self.region_shares))

    def predict(self, plants: pd.DataFrame) -> Prediction:
        return self.predict_matrix(self.encode(plants))

    @cached_property
    def node_values(self) -> np.ndarray:
        """Two rows: each node's share of naturalizers, and that share smoothed by hierarchical shrinkage.

        Smoothing scales the change from a node to its child by draws / (draws + SHRINKAGE), so that splits
        of few species count little.
        """
        shares = self.naturalized_counts / self.sample_counts
        smoothed, node = shares.copy(), self.roots.astype(np.intp)
        while len(node := node[self.columns[node] >= 0]):
            parent, node = np.tile(node, 2), np.concatenate([node + 1, node + self.right_offsets[node]])
            damping = 1 + SHRINKAGE / self.sample_counts[parent]
            smoothed[node] = smoothed[parent] + (shares[node] - shares[parent]) / damping
        return np.array([shares, smoothed])

    def predict_matrix(self, matrix: np.ndarray, tree_mask: np.ndarray | None = None) -> Prediction:
        """`tree_mask`, of shape (tree, species), selects the trees that vote on each species.

        A species without a record count has a maximum probability of 1, so no rule accepts it.
        """
        votes = self._traverse(matrix, tree_mask, explained_row=None)[0]
        if tree_mask is not None:
            # The trees that omit a naturalizer have fewer naturalizers, which would bias its vote downwards.
            root_shares = self.node_values[0, self.roots]
            selected_share = np.einsum("t,ts->s", root_shares, tree_mask) / np.maximum(
                tree_mask.sum(axis=0), 1
            )
            votes[1] = np.minimum(votes[1] * root_shares.mean() / np.maximum(selected_share, 1e-12), 1)
        raw, smoothed = _round_half_up(votes * self.odds_factor / (votes * self.odds_factor + 1 - votes))
        is_record_term = np.array(self.encoder.names) == RECORD_COUNT
        has_no_record = (~self.encoder.get_observed_mask(matrix) & is_record_term).any(axis=1)
        return Prediction(
            raw,
            bounds=(raw, np.maximum(raw, has_no_record)),
            answered_share=self._compute_answered_share(matrix),
            smoothed=Prediction(smoothed, bounds=(smoothed, np.maximum(smoothed, has_no_record))),
        )

    def compute_contributions(
        self, matrix: np.ndarray, tree_mask: np.ndarray | None = None, smoothed: bool = False
    ) -> np.ndarray:
        """Return each predictor's contribution to each species' mean vote, by Saabas' method.

        A species' contributions sum to its mean vote minus that of a species with all values missing.
        """
        by_column = self._traverse(matrix, tree_mask, explained_row=int(smoothed))[1]
        return np.add.reduceat(by_column, self.encoder.first_columns, axis=1)

    def _compute_answered_share(self, matrix: np.ndarray) -> np.ndarray:
        """Return the lesser of the shares by count and by importance, both weighted by `completeness`."""
        weights = np.array([self.completeness, np.multiply(self.completeness, self.gini_importance)])
        shares = self.encoder.get_observed_mask(matrix) @ weights.T / np.maximum(weights.sum(axis=1), 1e-12)
        return _round_half_up(shares.min(axis=1))

    def _traverse(
        self, matrix: np.ndarray, tree_mask: np.ndarray | None, explained_row: int | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean votes for both rows of `node_values`, and the contributions for `explained_row`.

        A missing value follows both branches, weighted by their sample counts, which scikit-learn's
        `predict` cannot do. All (tree, row) paths of a batch descend one level at a time.
        forest.js has the same algorithm.
        """
        tree_count = len(self.roots)
        if tree_mask is None:
            tree_mask = np.broadcast_to(True, (tree_count, len(matrix)))
        votes, contributions = np.zeros((2, len(matrix))), np.zeros(matrix.size)
        values, node_shares = matrix.ravel(), self.node_values[explained_row or 0]
        batch_size = max(1, _PATHS_PER_BATCH // max(len(matrix), 1))
        for start in range(0, tree_count, batch_size):
            tree, row = np.nonzero(tree_mask[start : start + batch_size])
            node, weight = self.roots[start + tree].astype(np.intp), np.ones(len(row))
            while len(node):
                column = self.columns[node]
                leaves, splits = np.flatnonzero(column < 0), np.flatnonzero(column >= 0)
                for vote, node_values in zip(votes, self.node_values, strict=True):
                    np.add.at(vote, row[leaves], weight[leaves] * node_values[node[leaves]])
                node, row, weight = node[splits], row[splits], weight[splits]
                cell = row * matrix.shape[1] + column[splits]
                value, right = values[cell], node + self.right_offsets[node]
                child = np.where(value > self.thresholds[node], right, node + 1)
                if explained_row is not None:
                    change = weight * (node_shares[child] - node_shares[node])
                    np.add.at(contributions, cell, np.where(np.isnan(value), 0, change))
                if len(missing := np.flatnonzero(np.isnan(value))):
                    weight_per_draw = weight[missing] / self.sample_counts[node[missing]]
                    weight[missing] = weight_per_draw * self.sample_counts[child[missing]]
                    weight = np.concatenate([weight, weight_per_draw * self.sample_counts[right[missing]]])
                    child, row = np.concatenate([child, right[missing]]), np.concatenate([row, row[missing]])
                node = child
        voter_counts = np.maximum(tree_mask.sum(axis=0), 1)
        return votes / voter_counts, contributions.reshape(matrix.shape) / voter_counts[:, None]

    def build_header(self) -> dict[str, Any]:
        """Return the contents of header.json: every field but the node arrays."""
        return {
            "version": FORMAT_VERSION,
            "terms": [asdict(term) for term in self.encoder.terms],
            "shares": self.region_shares,
            "importance": self.gini_importance,
            "completeness": self.completeness,
            "odds_factor": self.odds_factor,
        }

    def save(self, path: str | Path) -> None:
        """Write a zip of header.json and one .npy file per node array, without timestamps."""
        members = {"header.json": json.dumps(self.build_header()).encode()}
        for attribute, name in NODE_ARRAYS.items():
            np.save(buffer := io.BytesIO(), getattr(self, attribute), allow_pickle=False)
            members[f"{name}.npy"] = buffer.getvalue()
        with write_atomically(path) as temporary_path, zipfile.ZipFile(temporary_path, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with np.load(path, allow_pickle=False) as archive:
            header = json.loads(archive["header.json"])
            if header["version"] != FORMAT_VERSION:
                raise InputError(
                    f"{path} holds a forest in format {header['version']}, and this woodcast "
                    f"reads format {FORMAT_VERSION}. Delete the file and run again."
                )
            return cls(
                encoder=Encoder([Term(**term) for term in header["terms"]]),
                region_shares=header["shares"],
                gini_importance=header["importance"],
                completeness=header["completeness"],
                odds_factor=header["odds_factor"],
                **{attribute: archive[name] for attribute, name in NODE_ARRAYS.items()},
            )


@dataclass(frozen=True)
class ForestTrainingResult(FitResult):
    """A forest with the data for out-of-bag predictions."""

    model: Forest
    out_of_bag: Prediction
    plants: pd.DataFrame  # the training species, with leave-one-group-out G-values
    matrix: np.ndarray
    out_of_bag_mask: np.ndarray  # shape (tree, species)

    @property
    def smoothed_probability(self) -> np.ndarray:
        """The training species' out-of-bag probabilities, as the tuned rule uses them."""
        return (self.out_of_bag.smoothed or self.out_of_bag).probability


def _round_half_up(values: np.ndarray) -> np.ndarray:
    """Round to six decimals, so that floating-point error cannot change a comparison with a threshold."""
    return np.floor(values * 1e6 + 0.5) / 1e6
