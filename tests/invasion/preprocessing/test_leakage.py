"""Columns and regions that give the outcome away, and clean studies that must pass."""

import numpy as np
import pandas as pd
import pytest

from tests.invasion.conftest import validate_tables
from woodcast.exceptions import InputError
from woodcast.invasion.simulate import simulate_flora

# Functions of the outcome and of uniform random numbers.
LEAKS = {
    "nearly a copy": lambda outcome, noise: outcome ^ (noise < 0.04),
    "half of the naturalizers": lambda outcome, noise: outcome & (noise < 0.5),
    "a quarter of the naturalizers": lambda outcome, noise: outcome & (noise < 0.25),
    "one direction with errors": lambda outcome, noise: noise < np.where(outcome, 0.6, 0.005),
    "most other species": lambda outcome, noise: ~outcome & (noise < 0.7),
    "count of wild records": lambda outcome, noise: np.where(
        outcome & (noise < 0.5), (500 * noise).round(), 0
    ),
    "year of escape": lambda outcome, noise: np.where(
        outcome & (noise < 0.5), (1900 + 200 * noise).round(), np.nan
    ),
    "grades of invasiveness": lambda outcome, noise: np.where(
        outcome & (noise < 0.4), np.resize(list("ABCD"), 300), "unlisted"
    ),
    "noisy score": lambda outcome, noise: outcome + 1.1 * noise,
}


@pytest.fixture(scope="module")
def flora():
    return simulate_flora(300, seed=5)


@pytest.mark.parametrize("create_column", LEAKS.values(), ids=LEAKS)
def test_leaking_column_is_refused_unless_trusted(flora, create_column):
    outcome = (flora.species["naturalized"] == "yes").to_numpy()
    species = flora.species.assign(listed=create_column(outcome, np.random.default_rng(0).random(300)))
    with pytest.raises(
        InputError, match=r"column 'listed' copies the outcome.*`ignore`.*`trusted_predictors`"
    ):
        validate_tables(species)
    assert "listed" in validate_tables(species, trusted_predictors="listed").dataset.design.predictors


@pytest.mark.parametrize("step", [1, 2])
def test_region_of_naturalizers_is_refused_unless_trusted(flora, step):
    home = flora.species.query("naturalized == 'yes'")[["species"]][::step].assign(region="Home")
    ranges = pd.concat([flora.native_ranges, home], ignore_index=True)
    with pytest.raises(InputError, match="'Home' copies the outcome"):
        validate_tables(flora.species, ranges)
    assert "Home" in validate_tables(flora.species, ranges, trusted_predictors="home").dataset.design.regions


@pytest.mark.slow
def test_clean_simulations_raise_no_false_alarm():
    rng = np.random.default_rng(0)
    for seed in range(70):
        species_count = int(rng.choice([40, 77, 129, 300, 1000]))
        share = rng.uniform(max(0.05, 12 / species_count), 0.7)
        flora = simulate_flora(species_count, share, seed, genus_effect_sd=rng.choice([0, 1, 2]))
        traits = rng.choice(flora.species.columns[2:], rng.integers(2, 9), replace=False).tolist()
        ranges = flora.native_ranges if seed % 3 else None
        validated = validate_tables(flora.species[["species", "naturalized", *traits]], ranges)
        assert len(validated.dataset.training) == species_count
        assert not any(note.startswith("Caution") for note in validated.summary.notes)
