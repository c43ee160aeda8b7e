import pytest

from woodcast.invasion.config import InvasionStudy
from woodcast.snakemake_support.settings import dump_settings, load_settings

STUDY = InvasionStudy(name="state", analysis="invasion", species="species.csv", forest={"trees": 77})


def test_named_settings_survive_the_round_trip():
    study = load_settings(InvasionStudy, dump_settings(STUDY, ["species", "forest", "decisions.limits"]))
    assert (study.species, study.forest, study.decisions.limits) == (
        STUDY.species,
        STUDY.forest,
        STUDY.decisions.limits,
    )


def test_omitted_setting_is_an_error_and_not_its_default():
    study = load_settings(InvasionStudy, dump_settings(STUDY, ["decisions.limits"]))
    with pytest.raises(AttributeError, match="forest"):
        _ = study.forest
    with pytest.raises(AttributeError, match="rule"):
        _ = study.decisions.rule


def test_misspelt_setting_is_an_error():
    with pytest.raises(AttributeError, match="tres"):
        dump_settings(STUDY, ["forest.tres"])
