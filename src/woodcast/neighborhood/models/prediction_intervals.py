"""95% prediction intervals for growth, from the errors of out-of-fold predictions."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from woodcast.neighborhood.preprocessing.columns import FloatArray

INTERVAL_LEVEL = 0.95
# Weak normal priors, which keep a small training set from fitting its noise. In order: the log level of the
# process error relative to the mean absolute error, its two powers, and the logs of `measurement_error`.
_PRIOR_MEANS = np.array([0, 0, 0.7, np.log(1.3), np.log(0.055)])
_PRIOR_SDS = np.array([3, 0.3, 0.3, 1, 1])
# The scale is fitted with Student's t errors, so that an outlier has a bounded influence.
_DEGREES_OF_FREEDOM = 5


@dataclass(frozen=True)
class PredictionIntervals:
    """Quantiles of the error, in units of a scale. fit.json has these fields.

    The scale is the root sum of squares of the process error, `level` x DBH ^ powers[0] x
    max(prediction, floor_mm) ^ powers[1], and the error of the two diameters, (measurement_error[0] +
    measurement_error[1] x DBH) / years. The defaults are those of format version 1.

    median_years: the median length of the training trees' intervals.
    """

    powers: list[float]
    floor_mm: float
    lower: float
    upper: float
    level: float = 1.0
    measurement_error: tuple[float, float] = (0.0, 0.0)
    median_years: float | None = None

    def compute_scale(
        self, dbh_cm: FloatArray, predicted: FloatArray, years: FloatArray | float
    ) -> FloatArray:
        process = (
            self.level * dbh_cm ** self.powers[0] * np.maximum(predicted, self.floor_mm) ** self.powers[1]
        )
        return np.hypot(process, (self.measurement_error[0] + self.measurement_error[1] * dbh_cm) / years)

    def compute_bounds(
        self, dbh_cm: FloatArray, predicted: FloatArray, years: FloatArray | float | None = None
    ) -> tuple[FloatArray, FloatArray]:
        """Return the limits of growth in mm a year, as measured over `years` (by default `median_years`)."""
        scale = self.compute_scale(
            dbh_cm, predicted, (self.median_years or np.inf) if years is None else years
        )
        return predicted + self.lower * scale, predicted + self.upper * scale


def fit_prediction_intervals(
    dbh_cm: FloatArray, predicted: FloatArray, years: FloatArray, growth: FloatArray
) -> PredictionIntervals:
    errors = growth - predicted
    floor_mm = max(float(np.quantile(predicted, 0.02)), 0.05 * float(np.abs(growth).mean()), 1e-6)
    log_means = np.log([dbh_cm, np.maximum(predicted, floor_mm)]).mean(axis=1)
    mean_error, median_years = max(float(np.abs(errors).mean()), 1e-9), float(np.median(years))

    def build_intervals(theta: FloatArray) -> PredictionIntervals:
        level = mean_error * float(np.exp(theta[0] - theta[1:3] @ log_means))
        constant, slope = np.exp(theta[3:]).tolist()
        return PredictionIntervals(
            theta[1:3].tolist(), floor_mm, 0, 0, level, (constant, slope), median_years
        )

    def compute_loss(theta: FloatArray) -> float:
        scale = build_intervals(theta).compute_scale(dbh_cm, predicted, years)
        tails = (_DEGREES_OF_FREEDOM + 1) / 2 * np.log1p((errors / scale) ** 2 / _DEGREES_OF_FREEDOM)
        return float(np.sum(np.log(scale) + tails) + np.sum(((theta - _PRIOR_MEANS) / _PRIOR_SDS) ** 2) / 2)

    bounds = np.column_stack([_PRIOR_MEANS - 6 * _PRIOR_SDS, _PRIOR_MEANS + 6 * _PRIOR_SDS])
    optimum = scipy.optimize.minimize(compute_loss, _PRIOR_MEANS, method="L-BFGS-B", bounds=bounds)
    intervals = build_intervals(optimum.x)
    scaled_errors = errors / intervals.compute_scale(dbh_cm, predicted, years)
    # Weibull's plotting positions give the stated coverage for a new tree, even from few errors.
    probabilities = [(1 - INTERVAL_LEVEL) / 2, (1 + INTERVAL_LEVEL) / 2]
    lower, upper = np.quantile(scaled_errors, probabilities, method="weibull").tolist()
    return replace(intervals, lower=lower, upper=upper)
