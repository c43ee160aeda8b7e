import numpy as np
import pandas as pd
import pytest
from scipy import stats

from woodcast.curves.evaluation.ranking import rank_models
from woodcast.curves.evaluation.trait_benefit import compare_trait_sets


def test_ranking_and_trait_benefit_are_paired_by_species():
    rng = np.random.default_rng(0)
    species_means = rng.uniform(0.2, 1.0, 15)
    shifts = {"none": 0.0, "all": 0.05, "specific": -0.05}
    crps = pd.DataFrame(
        {("HS3", name): species_means + rng.normal(shift, 0.01, 15) for name, shift in shifts.items()}
    )
    ranking = rank_models(crps, rng)[["trait_set", "p_best", "rank_high"]]
    assert ranking.to_numpy().tolist() == [["specific", 1, 1], ["none", 0, 2], ["all", 0, 3]]
    benefit = (
        compare_trait_sets(crps, dict.fromkeys(crps, 0.0)).query("form == 'all forms'").set_index("trait_set")
    )
    assert benefit["verdict"].to_dict() == {"both": "unclear", "specific": "help", "all": "harm"}
    gains = crps["HS3", "none"] - crps["HS3", "specific"]
    expected = stats.t.interval(0.95, len(gains) - 1, gains.mean(), gains.sem())
    assert benefit.loc["specific", ["gain_low", "gain_high"]].tolist() == pytest.approx(list(expected))
