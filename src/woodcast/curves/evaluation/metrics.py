"""Scores of forecasts: the paper's metrics and grades, CRPS and interval coverage."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from woodcast.curves.config import GradeSettings
from woodcast.curves.evaluation.labels import FAILED, GRADED_METRICS, GRADES
from woodcast.curves.models.forecasts import QUANTILE_COUNT, get_cells, get_quantiles, interpolate_quantile
from woodcast.curves.models.specification import MODEL_COLUMNS

KEY_COLUMNS = [*MODEL_COLUMNS, "validation"]
_PERFORMANCE_COLUMNS = [
    *KEY_COLUMNS,
    *GRADED_METRICS,
    *("converged", "failed_fits", "n", "sb", "sdsd", "lcs", "crps", "coverage_50", "coverage_90"),
    *(f"{metric}_capped_mean" for metric in GRADED_METRICS),
    *("relative_rmsd", "error_factor", "missed_species"),
]
_SPECIES_COLUMNS = [
    *("species", "n", "median_height", "error_factor", "rmsd", "relative_rmsd", "md", "crps", "coverage_90")
]
_INTERVAL_PROBABILITIES = {"lower_90": 0.05, "lower_50": 0.25, "upper_50": 0.75, "upper_90": 0.95}
# Heights are capped at this quantile before averaging, because a few tail draws would dominate the mean.
MEAN_CAP_PROBABILITY = 0.95


def compute_deviation_metrics(observed: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Return the squared correlation, RMSD, MD and the components of RMSD² (Kobayashi & Salam 2000)."""
    sd_product = observed.std() * predicted.std()
    covariance = np.mean((observed - observed.mean()) * (predicted - predicted.mean()))
    md = np.mean(predicted - observed)
    return {
        "r2": (covariance / sd_product) ** 2 if sd_product > 1e-12 * observed.mean() ** 2 else 0.0,
        "rmsd": np.sqrt(np.mean((predicted - observed) ** 2)),
        "md": md,
        "sb": md**2,
        "sdsd": (predicted.std() - observed.std()) ** 2,
        "lcs": 2 * (sd_product - covariance),
    }


def summarize_forecast(forecast: pd.DataFrame) -> pd.DataFrame:
    """Return the median, the capped mean and the interval limits in cm, indexed by cell."""
    quantiles = get_quantiles(forecast)
    capped_quantiles = np.minimum(quantiles, interpolate_quantile(quantiles, MEAN_CAP_PROBABILITY)[:, None])
    columns = {
        "predicted": np.exp(forecast["median"].to_numpy()),
        "capped_mean": np.exp(capped_quantiles).mean(axis=1),
    }
    for name, probability in _INTERVAL_PROBABILITIES.items():
        columns[name] = np.exp(interpolate_quantile(quantiles, probability))
    return pd.DataFrame(columns, index=pd.Index(forecast["cell"], name="cell"))


def score_rows(heights: pd.DataFrame, forecast: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `heights` that `forecast` covers, with their predictions and CRPS on log height."""
    rows = heights.join(summarize_forecast(forecast), on="cell", how="inner")
    quantiles = get_quantiles(forecast)
    cell_indices = pd.Index(forecast["cell"]).get_indexer(rows["cell"])
    log_height = np.log(rows["height"].to_numpy())
    # CRPS = E|X - y| - E|X - X'| / 2. For sorted values, the second term is a weighted sum.
    mean_error = sum(np.abs(column[cell_indices] - log_height) for column in quantiles.T) / QUANTILE_COUNT
    half_spread = quantiles @ (2 * np.arange(QUANTILE_COUNT) + 1 - QUANTILE_COUNT) / QUANTILE_COUNT**2
    return rows.assign(crps=mean_error - half_spread[cell_indices])


def compute_species_crps(scored_rows: pd.DataFrame) -> pd.Series:
    return scored_rows.groupby("species", sort=False)["crps"].mean()


def compute_pooled_metrics(scored_rows: pd.DataFrame) -> dict[str, float]:
    """Pool the rows with equal weights, except that CRPS gives each species equal weight."""
    height = scored_rows["height"]
    capped_mean_metrics = compute_deviation_metrics(height.to_numpy(), scored_rows["capped_mean"].to_numpy())
    coverage = {
        f"coverage_{level}": height.between(
            scored_rows[f"lower_{level}"], scored_rows[f"upper_{level}"]
        ).mean()
        for level in (50, 90)
    }
    deviation_metrics = compute_deviation_metrics(height.to_numpy(), scored_rows["predicted"].to_numpy())
    return {
        "n": len(scored_rows),
        **deviation_metrics,
        "relative_rmsd": deviation_metrics["rmsd"] / height.median(),
        "error_factor": np.exp(np.log(scored_rows["predicted"] / height).abs().median()),
        "crps": compute_species_crps(scored_rows).mean(),
        **coverage,
        **{f"{metric}_capped_mean": capped_mean_metrics[metric] for metric in GRADED_METRICS},
    }


def assign_grades(performance: pd.DataFrame, grades: GradeSettings, factor: float = 1.0) -> pd.DataFrame:
    """Return each row's grade on each metric, with the thresholds times `factor`, and their median.

    The median is at best "poor" for a model with `missed_species`.
    """
    is_naive = (performance["validation"] == "naive").to_numpy()[:, None]
    levels = {}
    for metric in GRADED_METRICS:
        limits = factor * np.where(is_naive, getattr(grades.naive, metric), getattr(grades.held_out, metric))
        values = performance[metric].abs().to_numpy(dtype=float)[:, None]
        if metric == "r2":
            values, limits = -values, -limits
        # As in the paper's Table 2, a value on the first limit is not good, and one on the last is not bad.
        levels[f"{metric}_grade"] = (values[:, 0] >= limits[:, 0]) + (values > limits[:, 1:]).sum(axis=1)
    best_level = np.where(performance["missed_species"] != "", GRADES.index("poor"), 0)
    levels = {"grade": np.median(list(levels.values()), axis=0).astype(int).clip(best_level)} | levels
    converged = performance["converged"].to_numpy(dtype=bool)
    columns = {name: np.where(converged, np.array(GRADES)[level], FAILED) for name, level in levels.items()}
    return pd.DataFrame(columns, index=performance.index)


def tabulate_performance(rows: Sequence[Mapping[str, Any]], grades: GradeSettings) -> pd.DataFrame:
    """Return a graded table from rows of `KEY_COLUMNS`, convergence and pooled metrics."""
    table = pd.DataFrame(rows).reindex(columns=_PERFORMANCE_COLUMNS)
    table["missed_species"] = table["missed_species"].astype("str").fillna("")
    grade_columns = assign_grades(table, grades)
    table.insert(len(KEY_COLUMNS) + len(GRADED_METRICS), "grade", grade_columns.pop("grade"))
    return table.join(grade_columns)


def tabulate_species_performance(scored_rows: pd.DataFrame) -> pd.DataFrame:
    rows = [
        {"species": species, "median_height": group["height"].median()} | compute_pooled_metrics(group)
        for species, group in scored_rows.groupby("species", sort=False)
    ]
    return pd.DataFrame(rows, columns=_SPECIES_COLUMNS)


def tabulate_predictions(
    heights: pd.DataFrame, forecast: pd.DataFrame, labels: Mapping[str, Any]
) -> pd.DataFrame:
    """Return a row per cell: `labels`, the count and geometric mean of its heights, and the prediction."""
    log_height = np.log(heights["height"]).groupby(heights["cell"])
    cells = get_cells(heights).set_index("cell")
    table = cells.assign(n=log_height.size(), observed=np.exp(log_height.mean()))
    table = table.join(summarize_forecast(forecast), how="inner")
    return table.assign(**labels)[[*labels, *table.columns]].reset_index(drop=True)
