import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.invasion.conftest import fit_quick_screener


def compute_tables(species, ranges):
    tables = fit_quick_screener(species, ranges, key_files={"key": "example:simulated"}).tables
    decisions = tables["decisions"].drop(columns="species")
    return [tables["performance"], tables["model_tests"], tables["importance"], decisions]


@pytest.fixture(scope="module")
def expected_tables(simulated):
    return compute_tables(simulated.species, simulated.native_ranges)


@settings(max_examples=4)
@given(
    seed=st.integers(0, 99),
    unit_factor=st.sampled_from([1e-9, 3.28084, 1000]),
    respell_name=st.sampled_from([str.upper, " {} ".format]),
)
@pytest.mark.slow
def test_results_are_invariant_to_order_units_and_spelling(
    simulated, expected_tables, seed, unit_factor, respell_name
):
    species = simulated.species.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    species["height_m"] *= unit_factor
    species["species"] = [
        respell_name(name) if row % 2 else name for row, name in enumerate(species["species"])
    ]
    ranges = simulated.native_ranges.sample(frac=1, random_state=seed)
    ranges["species"] = ranges["species"].str.lower().str.replace(" ", "  ")
    for actual, expected in zip(compute_tables(species, ranges), expected_tables, strict=True):
        pd.testing.assert_frame_equal(actual, expected, check_exact=True)
