import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.curves.conftest import SHORT_CHAINS, TWO_FOLDS, fit_study, validate_tables
from woodcast.curves.preprocessing.units import CM_PER_UNIT
from woodcast.curves.simulate import simulate
from woodcast.exceptions import InputError


@pytest.fixture(scope="module")
def baseline(small_survey):
    traits = small_survey.traits.assign(habit=["Tree", "Shrub"] * 3)
    return traits, fit_study(small_survey.heights, traits, sampler=SHORT_CHAINS, validation=TWO_FOLDS)


@settings(max_examples=6)
@given(seed=st.integers(0, 1000), unit=st.sampled_from(["mm", "m"]), in_months=st.booleans())
def test_results_are_invariant_to_order_units_and_spelling(small_survey, baseline, seed, unit, in_months):
    rng = np.random.default_rng(seed)

    def shuffle_and_respell(table):
        spellings = [str.upper, str.lower, lambda name: f" {name.replace(' ', '  ')} "]
        table = table.assign(species=[spellings[rng.integers(3)](name) for name in table["species"]])
        return table.sample(frac=1, random_state=seed)[rng.permutation(table.columns)]

    traits, expected = baseline
    heights = small_survey.heights.assign(
        height=small_survey.heights["height"] * {"mm": 10, "m": 0.01}[unit],
        age=small_survey.heights["age"] * (12 if in_months else 1),
    )
    results = fit_study(
        shuffle_and_respell(heights),
        shuffle_and_respell(traits.assign(seed_mass=traits["seed_mass"] / 1000)),
        height_unit=unit,
        age_unit="months" if in_months else "years",
        sampler=SHORT_CHAINS,
        validation=TWO_FOLDS,
    )
    for name in ("performance", "parameters"):
        pd.testing.assert_frame_equal(results.tables[name], expected.tables[name], check_exact=True)


def test_all_errors_are_reported_together(small_survey):
    heights = small_survey.heights.astype({"height": object})
    heights.loc[0, "height"], heights.loc[1, "age"] = "tall", -2
    traits = pd.concat([small_survey.traits, small_survey.traits.tail(1).assign(sla=1.0)], ignore_index=True)
    traits.loc[0, "species"], traits.loc[1, "leaf_n"] = "Shurb 01", -9999
    with pytest.raises(InputError) as error:
        validate_tables(heights, traits, specific={"alpha": ["stem_densty"]})
    for expected in (
        "'tall'",
        "age cannot be negative",
        "rows that differ",
        "code for a missing value",
        "Shrub 01 (nearest: Shurb 01)",
        "Did you mean 'stem_density'",
    ):
        assert expected in str(error.value)


def test_every_row_is_used_or_listed_as_excluded(small_survey):
    heights, first_row = small_survey.heights.copy(), small_survey.traits.head(1)
    heights.loc[0, "height"], heights.loc[1, "height"], heights.loc[2, "species"] = np.nan, 0, None
    traits = pd.concat([small_survey.traits, first_row, first_row.assign(species="Oak")])
    dataset, report = validate_tables(heights, traits)
    assert report.excluded["reason"].tolist() == [
        "no height",
        "a height of 0 has no logarithm",
        "no species",
        "repeats another row",
        "no heights of this species are used",
    ]
    used_counts = [usage.rows_used for usage in report.summary.tables]
    assert used_counts == [len(dataset.heights), len(dataset.traits)] == [147, 6]


@pytest.mark.parametrize("seed", range(70))
def test_clean_simulation_passes_without_a_false_alarm(seed):
    rng = np.random.default_rng(seed)
    species_count, age_factor = rng.integers(1, 25), rng.choice([0.5, 1, 10])
    survey = simulate(
        seed,
        species_count,
        species_count * rng.integers(12, 60),
        ages=np.geomspace(0.8, 26, rng.integers(3, 30)).round(1),
        site_sd=rng.choice([0, 0.3]),
        individual_sd=rng.choice([0, 0.2]),
    )
    scale, unit = rng.choice([1, 2, 3]), rng.choice(["mm", "cm", "m", "ft"])
    heights = survey.heights.assign(
        age=survey.heights["age"] * age_factor,
        height=(survey.heights["height"] * scale / CM_PER_UNIT[unit]).round(2 if unit in ("m", "ft") else 0),
    )
    heights = (
        heights.drop(columns=["site"] if seed % 3 else []).sample(frac=1, random_state=seed)
        if seed % 2
        else heights
    )
    dataset, _ = validate_tables(heights, survey.traits, height_unit=str(unit))
    assert len(dataset.heights) == (heights["height"] > 0).sum()


@pytest.mark.parametrize(
    "name", ["prepared/myall", "prepared/kuringgai", "prepared/riberalta", "user/boreal"]
)
def test_real_data_pass_without_settings_and_use_their_sites(shared, name):
    traits_path = shared / name / "traits.csv"
    dataset, report = validate_tables(
        str(shared / name / "heights.csv"), str(traits_path) if traits_path.exists() else None
    )
    assert dataset.effects == ("site",) and report.excluded.empty
