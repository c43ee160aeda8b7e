import numpy as np
import pandas as pd
import pytest

from tests.curves.conftest import validate_tables
from woodcast.curves.preprocessing.heights import resolve_example_species
from woodcast.exceptions import InputError


@pytest.mark.parametrize(
    ("modify", "settings", "expected"),
    [
        (lambda rows: rows.assign(age=rows["age"].round() + 1990), {}, "calendar years"),
        (lambda rows: rows.assign(height=rows["height"].mask(rows.index == 3, 45210)), {}, "than any tree"),
        (lambda rows: rows.assign(height=rows["height"].mask(rows.index % 30 == 0, 9999)), {}, "9999"),
        (lambda rows: pd.concat([rows, rows[40:90]]), {}, r"rows 151 .* repeat an earlier block"),
        (lambda rows: rows.rename(columns={"species": "Taxon"}), {}, "columns: {species: Taxon}"),
        (
            lambda rows: rows.assign(planta=np.where(rows.index < 70, "Acer rubrum", "Pinus taeda")).drop(
                columns="species"
            ),
            {},
            "columns: {species: planta}",
        ),
        (lambda rows: rows.assign(age=4), {}, "same age"),
        (lambda rows: rows.assign(height=np.nan), {}, "no row with"),
        (
            lambda rows: rows.assign(individual=range(len(rows))),
            {"effects": ["individual"]},
            "measured twice",
        ),
        (lambda rows: rows.assign(site="A"), {"effects": ["site"]}, "one site"),
        (lambda rows: rows.drop(columns="site"), {"effects": ["site"]}, "no column 'site'"),
        (lambda rows: rows, {"species": ["Shrub 1"]}, "nearest: Shrub 01"),
    ],
)
def test_unusable_heights_are_rejected(small_survey, modify, settings, expected):
    with pytest.raises(InputError, match=expected):
        validate_tables(modify(small_survey.heights), small_survey.traits, **settings)


def test_species_count_above_the_limit_is_rejected(small_survey, monkeypatch):
    monkeypatch.setattr("woodcast.curves.preprocessing.heights.MAX_SPECIES", 5)
    with pytest.raises(InputError, match="the limits are"):
        validate_tables(small_survey.heights, small_survey.traits)


def test_example_species_is_matched_or_rejected(small_survey):
    assert resolve_example_species(small_survey.heights, "shrub  02") == "Shrub 02"
    with pytest.raises(InputError, match="nearest: Shrub 02"):
        resolve_example_species(small_survey.heights, "Shurb 02")


def test_table_without_a_species_column_is_one_species(small_survey):
    heights = small_survey.heights.query("species == 'Shrub 02'").drop(columns="species")
    dataset, _ = validate_tables(heights.assign(notes=["browsed", *[""] * (len(heights) - 1)]), None)
    assert dataset.species == ["Unnamed species"]
    assert sorted(dataset.heights["height"]) == sorted(heights["height"])


@pytest.mark.parametrize(
    ("columns", "settings", "expected"),
    [
        ({}, {}, ("site",)),
        ({"individual": np.arange(150) % 3}, {}, ("site", "individual")),
        ({"individual": np.arange(150) % 3}, {"effects": ["individual"]}, ("individual",)),
        ({"individual": np.arange(150)}, {}, ("site",)),
        ({"site": "Heath"}, {}, ()),
        ({"site": np.arange(150)}, {}, ()),
        ({"site": np.tile(["North", "South", None], 50)}, {}, ("site",)),
        ({}, {"effects": []}, ()),
        ({}, {"hierarchy": "published"}, ()),
    ],
)
def test_usable_grouping_columns_become_effects_without_losing_rows(
    small_survey, columns, settings, expected
):
    dataset, _ = validate_tables(small_survey.heights.assign(**columns), None, **settings)
    assert (dataset.effects, len(dataset.heights)) == (expected, 150)
