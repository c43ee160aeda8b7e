"""Thresholds that classify the most species while all error limits hold together on new species.

A Bayesian logistic curve relates the outcome to the rank of the out-of-bag probability. Each posterior draw
of that curve, and of the species' distribution over ranks, is a possible population of new species, in which
every pair of thresholds has exact error rates. Borrowing strength along the curve decides more species than a
binomial bound on each rate, and the joint probability needs no correction for the number of limits.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy
from scipy.special import expit, ndtri, softmax

from woodcast.invasion.config import ErrorLimits
from woodcast.invasion.models.decisions import Thresholds

NEVER_REJECT = 1.001
BIN_COUNT = 50
DRAW_COUNT = 1000
_PROPOSAL_COUNT, _PROPOSAL_SCALE = 4000, 1.2
# The curve is linear in the rank's normal score, with a change of slope at each knot. The priors are normal
# with mean 0, so a forest without skill gets no credit. Order: intercept, slope, changes of slope. The wider
# prior at the median lets the risk level off among low ranks, as it does if some naturalizers look harmless.
_KNOTS = np.array([-1.0, 0.0, 1.0])
_PRIOR_PRECISIONS = 1 / np.array([5, 1.5, 0.25, 0.75, 0.25]) ** 2


@dataclass(frozen=True)
class RiskCurve:
    """Out-of-bag species in bins of probability. Counts are divided by the design effect of their groups."""

    edges: np.ndarray  # the candidate thresholds, from 0 to NEVER_REJECT
    design_matrix: np.ndarray  # a row per bin
    species_counts: np.ndarray
    naturalized_counts: np.ndarray

    @classmethod
    def fit(cls, probability: np.ndarray, naturalized: np.ndarray, groups: np.ndarray) -> Self:
        # Thresholds have three decimals, as they are printed.
        thousandths = np.floor(probability * 1000 + 1e-6)
        ordered = np.sort(thousandths)
        starts = np.unique(ordered[np.arange(1, BIN_COUNT) * len(ordered) // BIN_COUNT])
        starts = starts[starts > ordered[0]]
        midpoints = np.ceil((starts + ordered[np.searchsorted(ordered, starts) - 1]) / 2)
        bins = np.searchsorted(midpoints, thousandths, "right")
        counts = np.bincount(bins).astype(float)
        scores = (
            np.bincount(bins, ndtri((scipy.stats.rankdata(probability) - 0.5) / len(probability))) / counts
        )
        hinges = (np.abs(scores[:, None] - _KNOTS) - np.abs(_KNOTS)) / 2
        design_matrix = np.column_stack([np.ones(len(counts)), scores, hinges])
        edges = np.r_[0, midpoints / 1000, NEVER_REJECT]
        curve = cls(edges, design_matrix, counts, np.bincount(bins, naturalized))

        residuals = naturalized - curve.fitted_shares[bins]
        group_residuals = np.bincount(np.unique(groups, return_inverse=True)[1], residuals)
        design_effect = max(1, (group_residuals**2).sum() / (residuals**2).sum())
        return replace(
            curve,
            species_counts=counts / design_effect,
            naturalized_counts=curve.naturalized_counts / design_effect,
        )

    def scale_sample(self, factor: float) -> Self:
        """Return the curve of a sample that is `factor` times as large and follows the fitted shares."""
        counts = factor * self.species_counts
        return replace(self, species_counts=counts, naturalized_counts=counts * self.fitted_shares)

    def _compute_log_posterior(self, coefficients: np.ndarray) -> np.ndarray:
        log_odds = coefficients @ self.design_matrix.T
        log_likelihood = log_odds @ self.naturalized_counts - np.logaddexp(0, log_odds) @ self.species_counts
        return log_likelihood - coefficients**2 @ _PRIOR_PRECISIONS / 2

    def _compute_gradient(self, coefficients: np.ndarray) -> np.ndarray:
        expected_counts = self.species_counts * expit(self.design_matrix @ coefficients)
        return (
            self.naturalized_counts - expected_counts
        ) @ self.design_matrix - _PRIOR_PRECISIONS * coefficients

    def _compute_precision(self, coefficients: np.ndarray) -> np.ndarray:
        shares = expit(self.design_matrix @ coefficients)
        weights = self.species_counts * shares * (1 - shares)
        return (self.design_matrix.T * weights) @ self.design_matrix + np.diag(_PRIOR_PRECISIONS)

    @cached_property
    def _mode(self) -> np.ndarray:
        return scipy.optimize.minimize(
            lambda coefficients: -self._compute_log_posterior(coefficients),
            np.zeros(len(_PRIOR_PRECISIONS)),
            jac=lambda coefficients: -self._compute_gradient(coefficients),
            hess=self._compute_precision,
            method="trust-exact",
        ).x

    @property
    def fitted_shares(self) -> np.ndarray:
        """Each bin's share of naturalizers at the posterior mode."""
        return expit(self.design_matrix @ self._mode)

    @cached_property
    def _cumulative_counts(self) -> tuple[np.ndarray, np.ndarray]:
        """Species and naturalizers below each edge: in the sample (row 0), then in each posterior draw.

        The draws are importance-resampled from the Laplace approximation, with a constant seed.
        """
        rng = np.random.default_rng(0)
        normals = rng.standard_normal((_PROPOSAL_COUNT, len(self._mode)))
        factor = np.linalg.cholesky(np.linalg.inv(self._compute_precision(self._mode)))
        proposals = self._mode + _PROPOSAL_SCALE * normals @ factor.T
        weights = softmax(self._compute_log_posterior(proposals) + (normals**2).sum(axis=1) / 2)
        shares = expit(rng.choice(proposals, DRAW_COUNT, p=weights) @ self.design_matrix.T)
        sizes = rng.dirichlet(self.species_counts, DRAW_COUNT)
        species, naturalizers = (
            np.pad(np.vstack(rows).cumsum(axis=1), ((0, 0), (1, 0)))
            for rows in ([self.species_counts, sizes], [self.naturalized_counts, sizes * shares])
        )
        return species, naturalizers

    def tune_thresholds(self, limits: ErrorLimits, confidence: float) -> Thresholds:
        """Return the pair that classifies most, of those within `limits` in the sample and posterior."""
        accepted, missed = self._cumulative_counts
        rejected = accepted[:, -1:] - accepted
        falsely_rejected = rejected - (missed[:, -1:] - missed)
        max_missed = np.minimum(
            limits.missed_naturalizers * missed[:, -1:], limits.accepted_naturalizers * accepted
        )
        can_accept = missed <= max_missed + 1e-12
        best_score, best_pair = (0.0, 0.0), (0, len(self.edges) - 1)
        for low in np.flatnonzero(can_accept[0] & (can_accept[1:].mean(axis=0) >= confidence)):
            classified = accepted[:, [low]] + rejected[:, low:]
            is_within = (
                can_accept[:, [low]]
                & (missed[:, [low]] <= limits.biological_error * classified + 1e-12)
                & (falsely_rejected[:, low:] <= limits.horticultural_error * classified + 1e-12)
            )
            probabilities = is_within[1:].mean(axis=0)
            for offset in np.flatnonzero(is_within[0] & (probabilities >= confidence))[:1]:
                if (score := (classified[0, offset].round(9), probabilities[offset])) > best_score:
                    best_score, best_pair = score, (int(low), int(low + offset))
        return Thresholds(*self.edges[list(best_pair)].tolist())

    def compute_classified_share(self, thresholds: Thresholds) -> float:
        is_classified = (self.edges[1:] <= thresholds.accept_below) | (
            self.edges[:-1] >= thresholds.reject_from
        )
        return float(np.average(is_classified, weights=self.species_counts))
