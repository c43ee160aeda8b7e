"""A small run of benchmarks/curves_accuracy.py. Its bounds allow for the sampling error of 12 studies."""

import pytest

from benchmarks.curves_accuracy import STUDY, measure_studies
from woodcast.curves.config import CrossValidationSettings


@pytest.mark.slow
def test_conclusions_hold_in_simulated_chronosequences():
    settings = {"forms": ["HS3"], "validation": CrossValidationSettings(method="kfold", folds=4)}
    results = measure_studies(6, STUDY.model_copy(update=settings))
    means, useless = results.mean(), results.loc["useless"]
    assert 0.78 < means["band covers, weighted"] < 0.98  # 0.56 without the sites' uncertainty
    assert 0.85 < means["fresh heights covered"] < 0.98
    difficulty = means["CRPS oracle"] / means["CRPS oracle, fresh"]
    assert means["CRPS reported"] / means["CRPS fresh"] / difficulty == pytest.approx(1, abs=0.08)
    assert useless["traits help"].sum() <= 1
    assert useless["fresh gain from traits"].mean() > -0.05
    assert results.loc["useful", "fresh gain from traits"].mean() > 0.02
    assert results["fresh gain above the interval"].sum() <= 2
    assert not results["species missed"].any()
