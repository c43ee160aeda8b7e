"""The paper's tests: permutation Cochran-Mantel-Haenszel among models, and Fisher's between species sets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from woodcast.invasion.evaluation.metrics import count_rate_events
from woodcast.invasion.models.decisions import ACCEPT, FURTHER_ANALYSIS, REJECT

TESTED_RATES = ("classification_rate", "biological_error", "horticultural_error")


@dataclass(frozen=True)
class CmhResult:
    """The test of all models, and the test of each model against the average."""

    statistic: float
    df: int
    p_value: float
    excess: np.ndarray  # per model, observed minus expected events
    model_statistics: np.ndarray
    model_p_values: np.ndarray


def run_cmh_test(events: np.ndarray, permutation_count: int, rng: np.random.Generator) -> CmhResult:
    """Test a (species, model) matrix of 0, 1 and NaN, with a stratum per species.

    A permutation shuffles each species' values among its models, and does not move a NaN.
    """
    # A species on which all models agree contributes nothing to the statistic or its variance.
    events = events[(events == 0).any(axis=1) & (events == 1).any(axis=1)]
    is_present = ~np.isnan(events)
    stratum_sizes, event_counts = is_present.sum(axis=1), np.nansum(events, axis=1)
    shares = event_counts / stratum_sizes
    variances = shares * (1 - shares) * stratum_sizes / (stratum_sizes - 1)
    covariance = np.diag(variances @ is_present) - (is_present.T * (variances / stratum_sizes)) @ is_present

    model_totals = [np.nansum(events, axis=0)]  # the observed totals, then those of each permutation
    for _ in range(permutation_count):
        # A species' events go to the models with the lowest random keys.
        random_keys = np.where(is_present, rng.random(events.shape), np.inf)
        cutoffs = np.sort(random_keys, axis=1)[np.arange(len(events)), event_counts.astype(int) - 1]
        model_totals.append((random_keys <= cutoffs[:, None]).sum(axis=0))
    excess = np.array(model_totals) - shares @ is_present

    model_variances = np.diag(covariance)
    precision = np.linalg.pinv(covariance, rcond=1e-10, hermitian=True)
    statistics = np.einsum("pi,ij,pj->p", excess, precision, excess)
    model_statistics = excess**2 / np.where(model_variances > 0, model_variances, np.inf)
    return CmhResult(
        statistic=float(statistics[0]),
        df=round(float(np.trace(precision @ covariance))),
        p_value=float((statistics >= statistics[0] - 1e-9).mean()),
        excess=excess[0],
        model_statistics=model_statistics[0],
        model_p_values=(model_statistics >= model_statistics[0] - 1e-9).mean(axis=0),
    )


def compare_models(
    decision_table: pd.DataFrame, naturalized: np.ndarray, permutation_count: int, rng: np.random.Generator
) -> list[dict[str, object]]:
    """Test each of TESTED_RATES on a table of decisions with a row per species and a column per model."""
    decisions, is_naturalized = decision_table.to_numpy(), (naturalized == 1)[:, None]
    is_undecided = decisions == FURTHER_ANALYSIS
    event_matrices = (
        (~is_undecided).astype(float),
        np.where(is_undecided, np.nan, (decisions == ACCEPT) & is_naturalized),
        np.where(is_undecided, np.nan, (decisions == REJECT) & ~is_naturalized),
    )
    rows: list[dict[str, object]] = []
    for rate, events in zip(TESTED_RATES, event_matrices, strict=True):
        test = run_cmh_test(events, permutation_count, rng)
        rows.append(
            {
                "rate": rate,
                "model": "all",
                "statistic": test.statistic,
                "df": test.df,
                "p_value": test.p_value,
            }
        )
        rows += [
            {
                "rate": rate,
                "model": model_name,
                "statistic": test.model_statistics[index],
                "df": min(test.df, 1),
                "p_value": test.model_p_values[index],
                "excess": round(float(test.excess[index]), 9),
            }
            for index, model_name in enumerate(decision_table.columns)
        ]
    return rows


def compare_species_sets(internal: pd.DataFrame, external: pd.DataFrame) -> list[dict[str, object]]:
    """Compare each of TESTED_RATES between one model's decisions on two sets of species."""
    internal_counts = count_rate_events(internal["decision"], internal["naturalized"])
    external_counts = count_rate_events(external["decision"], external["naturalized"])
    rows: list[dict[str, object]] = []
    for rate in TESTED_RATES:
        (count, total), (external_count, external_total) = internal_counts[rate], external_counts[rate]
        table = [[count, total - count], [external_count, external_total - external_count]]
        rows.append(
            {
                "rate": rate,
                "count": count,
                "total": total,
                "external_count": external_count,
                "external_total": external_total,
                "p_value": scipy.stats.fisher_exact(table).pvalue if total and external_total else np.nan,
            }
        )
    return rows
