"""The notebook entry."""

import pkgutil

import pytest

from tests.conftest import read_first_code_block
from tests.invasion.conftest import fit_quick_screener
from woodcast.exceptions import InputError
from woodcast.invasion.evaluation.lookup import select_rows
from woodcast.invasion.outputs import FIGURES, TABLES


@pytest.mark.slow
def test_documented_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(read_first_code_block("invasion.md", "python"), namespace := {})
    assert len(namespace["screened"]) == 20
    assert (tmp_path / "screening.html").is_file()


def test_screener_has_every_registered_table(screener):
    assert set(screener.tables) == {spec.name for spec in TABLES}


@pytest.mark.parametrize("spec", FIGURES, ids=lambda spec: spec.name)
def test_figure_function_exists(spec):
    assert callable(pkgutil.resolve_name(spec.function))


def test_candidates_and_external_ranges_are_used(simulated, screener, tmp_path):
    species, ranges = simulated.species, simulated.native_ranges
    is_training = ranges["species"].isin(species["species"][:120])
    species[140:].to_csv(tmp_path / "candidates.csv", index=False)
    tables = fit_quick_screener(
        species[:120],
        ranges[is_training],
        species[120:],
        external_ranges=ranges[~is_training],
        candidates=str(tmp_path / "candidates.csv"),
        candidate_ranges=ranges[~is_training],
    ).tables
    actual, expected = (
        select_rows(decisions, model="forest", rule="tuned", validation="external").set_index("species")[
            "probability"
        ]
        for decisions in (tables["decisions"], screener.tables["decisions"])
    )
    assert actual.equals(expected)
    screened = tables["screening"].set_index("species")["probability"]
    assert screened.to_dict() == expected[species["species"][140:]].to_dict()


def test_screen_warns_of_different_unit(screener, simulated):
    with pytest.warns(UserWarning, match="too many values of 'height_m'"):
        screener.screen(simulated.species[120:].assign(height_m=lambda table: 100 * table["height_m"]))


@pytest.mark.parametrize(
    ("settings", "expected_label"),
    [({"source": "iowa"}, "Stand-in data"), ({"simulated": True}, "Simulated data")],
)
def test_page_has_data_label(simulated, tmp_path, settings, expected_label):
    fit_quick_screener(simulated.species, simulated.native_ranges, **settings).write_page(
        tmp_path / "page.html"
    )
    assert expected_label in (tmp_path / "page.html").read_text()


def test_invalid_setting_raises_input_error(simulated):
    with pytest.raises(InputError, match="Did you mean 'history'"):
        fit_quick_screener(simulated.species, histry=["invades_elsewhere"])
