"""Whether traits reduce the held-out CRPS, and how large a reduction the data allow.

Species are the unit of replication, because the plants of one species share its prediction error.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import scipy

from woodcast.curves.evaluation.labels import ALL_FORMS, ALL_TRAIT_SETS
from woodcast.curves.models.design import build_design_matrix
from woodcast.curves.models.posterior import Posterior
from woodcast.curves.models.specification import MODEL_COLUMNS, ModelKey
from woodcast.curves.preprocessing.dataset import CurveDataset

CONFIDENCE = 0.95
AGE_PROBABILITIES = (
    np.arange(8) + 0.5
) / 8  # the quantiles of age at which the explained variance is averaged
_COLUMNS = [
    *MODEL_COLUMNS,
    *("crps_none", "crps", "gain", "gain_low", "gain_high", "species_improved", "species", "verdict"),
    *("p_value", "gain_allowed"),
]


def bound_explained_variance(posterior: Posterior, dataset: CurveDataset) -> float:
    """Return the upper 95% limit of the variance in log height that the traits explain among the species."""
    age = np.quantile(dataset.heights["age"], AGE_PROBABILITIES)
    design = build_design_matrix(posterior.distinct_terms, dataset.traits)[0]
    log_height = [posterior.compute_expected_curve(row[None]).predict_log_height(age) for row in design]
    return float(np.quantile(np.var(log_height, axis=0, ddof=1).mean(axis=0), (1 + CONFIDENCE) / 2))


def compare_trait_sets(species_crps: pd.DataFrame, variance_bounds: Mapping[ModelKey, float]) -> pd.DataFrame:
    """Compare each trait set with "none" in the same form, by a paired t interval over species.

    The first row averages over all models with traits. It is the one to report, because selecting the form or
    trait set with the largest gain would overstate the gain. Each trait set's first row averages over forms.

    The t interval is narrow whenever the fits shrink the effects to 0, so it cannot rule out a gain.
    `gain_allowed` can: it is the gain from removing the `variance_bounds` from a normal error.
    """
    models = species_crps.columns
    paired_models = [(form, name) for form, name in models if name != "none" and (form, "none") in models]
    groups = (
        {(ALL_FORMS, ALL_TRAIT_SETS): paired_models} if len({name for _, name in paired_models}) > 1 else {}
    )
    for trait_set in ("specific", "all"):
        if members := [model for model in paired_models if model[1] == trait_set]:
            groups |= {(ALL_FORMS, trait_set): members} | {model: [model] for model in members}
    rows = []
    for labels, members in groups.items():
        baseline_crps = species_crps[[(form, "none") for form, _ in members]].mean(axis=1)
        trait_crps = species_crps[members].mean(axis=1)
        gains, test = baseline_crps - trait_crps, scipy.stats.ttest_rel(baseline_crps, trait_crps)
        lower, upper = test.confidence_interval(CONFIDENCE)
        verdict = "help" if lower > 0 else "harm" if upper < 0 else "unclear"
        p_value = test.pvalue if test.statistic > 0 else 1.0  # twice the one-sided p-value of a gain
        # A calibrated normal prediction has an expected CRPS of its SD / sqrt(pi).
        explained_squares = np.mean([variance_bounds[model] for model in members]) / np.pi
        gain_allowed = baseline_crps.mean() - max(0.0, baseline_crps.mean() ** 2 - explained_squares) ** 0.5
        scores = baseline_crps.mean(), trait_crps.mean(), gains.mean(), lower, upper
        rows.append(
            (*labels, *scores, (gains > 0).sum(), len(gains), verdict, p_value, max(upper, gain_allowed))
        )
    return pd.DataFrame(rows, columns=_COLUMNS)
