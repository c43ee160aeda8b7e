"""The ranking of models by held-out CRPS.

`species_crps` has a row per species and a column per model. Species are the unit of replication, because the
plants of one species share its prediction error.
"""

import numpy as np
import pandas as pd

from woodcast.curves.models.specification import MODEL_COLUMNS

RESAMPLE_COUNT = 4000
_RANKING_COLUMNS = [
    "rank",
    *MODEL_COLUMNS,
    *("crps", "crps_se", "behind_best", "behind_best_se", "p_best", "rank_low", "rank_high"),
]


def rank_models(species_crps: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Sort by mean CRPS. `p_best` and the 90% rank intervals come from a Bayesian bootstrap of species."""
    if species_crps.columns.empty:
        return pd.DataFrame(columns=_RANKING_COLUMNS)
    crps = species_crps[species_crps.mean().sort_values(kind="stable").index]
    differences = crps.sub(crps.iloc[:, 0], axis=0)
    resampled_crps = rng.dirichlet(np.ones(len(crps)), RESAMPLE_COUNT) @ crps.to_numpy()
    ranks = 1 + resampled_crps.argsort(axis=1).argsort(axis=1)
    rank_low, rank_high = np.quantile(ranks, [0.05, 0.95], axis=0, method="nearest")
    table = pd.DataFrame({"crps": crps.mean(), "crps_se": crps.sem()}).assign(
        rank=np.arange(1, 1 + crps.shape[1]),
        behind_best=differences.mean(),
        behind_best_se=differences.sem(),
        p_best=(ranks == 1).mean(axis=0),
        rank_low=rank_low,
        rank_high=rank_high,
    )
    return table.rename_axis(MODEL_COLUMNS).reset_index()[_RANKING_COLUMNS]
