import pytest
import yaml

from tests.conftest import ROOT
from woodcast.config_reference import render_reference
from woodcast.exceptions import InputError
from woodcast.run_config import parse_config

HEATH = {
    "name": "heath",
    "analysis": "curves",
    "heights": {"path": "heights.csv"},
    "traits": {"path": "traits.csv"},
    "height_unit": "cm",
}
PLOT = {
    "name": "plot",
    "analysis": "neighborhood",
    "trees": {"path": ["a.csv", "b.csv"], "columns": {"tree": ["treeID", "stemID"], "x": "gx"}},
    "dbh_unit": "mm",
    "alive": ["A"],
    "radius": 15,
}
STATE = {"name": "state", "analysis": "invasion", "species": {"path": "s.csv"}, "candidates": "new.csv"}


def test_any_mix_of_analyses_is_a_config():
    config = parse_config({"studies": [HEATH, PLOT, STATE]})
    assert config.seed == 100
    assert [study.paths for study in config.studies] == [
        ["heights.csv", "traits.csv"],
        ["a.csv", "b.csv"],
        ["s.csv", "new.csv"],
    ]
    assert not any(study.is_simulated for study in config.studies)


@pytest.mark.parametrize(
    ("studies", "message"),
    [
        ([HEATH | {"hieght_unit": "cm"}], "study 'heath'.*'hieght_unit'.*Did you mean 'height_unit'"),
        ([HEATH | {"heights": {"pth": "h.csv"}}], "heights.*Did you mean 'path'"),
        ([HEATH | {"analysis": "neighbourhood"}], "Did you mean 'neighborhood'"),
        ([{k: v for k, v in HEATH.items() if k != "height_unit"}], "'height_unit' is required"),
        ([HEATH, STATE | {"name": "Heath"}], "two studies are named"),
        ([HEATH | {"name": "../up"}], "cannot name a directory"),
        ([HEATH | {"name": "all-curves"}], "uses the name"),
        ([HEATH | {"source": "iowa"}], "is for the invasion analysis"),
        ({"heath": HEATH}, "must be a list"),
    ],
)
def test_error_names_its_location_and_remedy(studies, message):
    with pytest.raises(InputError, match=message):
        parse_config({"studies": studies})


def test_errors_of_all_studies_are_reported_together():
    with pytest.raises(InputError, match=r"(?s)heath.*plot"):
        parse_config({"studies": [HEATH | {"height_unit": "furlong"}, PLOT | {"radius": -1}]})


def test_demo_files_are_labelled_simulated_without_the_setting():
    study = HEATH | {"heights": "resources/demo/curves/heights.csv"}
    assert parse_config({"studies": [study]}).studies[0].is_simulated


def test_each_state_gets_its_own_prepared_table():
    states = [
        {"name": state, "analysis": "invasion", "source": {"dataset": "iowa", "state": state}}
        for state in ("Iowa", "Ohio")
    ]
    iowa, ohio = parse_config({"studies": states}).studies
    assert iowa.paths == [
        f"resources/prepared/iowa/{name}.csv" for name in ("species", "naturalized_elsewhere")
    ]
    assert not set(iowa.paths) & set(ohio.paths)
    assert ohio.datasets == ["iowa"]


def test_dumped_source_has_only_the_settings_of_its_recipe():
    studies = [{"name": name, "analysis": "invasion", "source": name} for name in ("britain", "iowa")]
    britain, iowa = parse_config({"studies": studies}).model_dump(mode="json")["studies"]
    assert britain["source"] == {"dataset": "britain"}
    assert iowa["source"] == {"dataset": "iowa", "state": "Iowa", "hardy_to_f": -15}


def test_published_config_names_its_studies():
    config = parse_config(yaml.safe_load((ROOT / "config/published.yaml").read_text()))
    names = "myall kuringgai riberalta myall-as-published rainier rainier-as-published iowa britain"
    assert [study.name for study in config.studies] == names.split()


def test_reference_page_is_current():
    assert (ROOT / "docs/config.md").read_text() == render_reference(), "run `make docs`"
