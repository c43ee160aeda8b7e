import warnings

import numpy as np
import pandas as pd
import pytest

from woodcast.invasion.api import fit_screener
from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.evaluation.lookup import get_row
from woodcast.invasion.pipeline.validate import validate_species
from woodcast.invasion.simulate import simulate_flora

QUICK_SETTINGS = {"forest": {"trees": 50}, "folds": {"count": 3}, "permutations": 99}
# Accepts every plant that no guard stops.
ACCEPT_ALL = {"rule": "published", "accept_below": 1, "reject_from": 1}
ALL_MODELS_SETTINGS = {"key_files": {"key": "example:simulated"}, "history": ["invades_elsewhere"]}


def create_study(**settings):
    tables = {"species": "species.csv", "native_ranges": "native_ranges.csv"}
    return InvasionStudy(name="test", analysis="invasion", **(tables | settings))


def validate_tables(species, native_ranges=None, records=None, **settings):
    return validate_species(species, native_ranges, records, create_study(**settings), seed=100)


def fit_without_warnings(*tables, **settings):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return fit_screener(*tables, **settings)


def fit_quick_screener(*tables, **settings):
    return fit_without_warnings(*tables, **(QUICK_SETTINGS | settings))


def screen_without_warnings(screener, candidates):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return screener.screen(candidates)


def list_spellings(name):
    genus, epithet = name.split()[:2]
    suffixes = [" ", " L.", " (Thunb.) DC.", " 'Crimson King'", " var. major", " subsp. minor Hook.f."]
    return [
        name.upper(),
        f"{name} mill.".lower(),
        f"{genus}_{epithet}",
        f"{genus} × {epithet}",
        *(name + suffix for suffix in suffixes),
    ]


def get_forest_scores(screener, rule="tuned", validation="cv"):
    return get_row(screener.tables["performance"], model="forest", rule=rule, validation=validation)


@pytest.fixture(scope="session")
def simulated():
    return simulate_flora(150, seed=3)


@pytest.fixture(scope="session")
def screener(simulated):
    """Every model, on 120 training species and 30 external ones."""
    species = simulated.species
    return fit_quick_screener(species[:120], simulated.native_ranges, species[120:], **ALL_MODELS_SETTINGS)


@pytest.fixture(scope="session")
def records(simulated):
    """Naturalizers have records from more regions. "Home" is the study's own, and lists the naturalizers."""
    rng, species = np.random.default_rng(0), simulated.species
    is_naturalized = species["naturalized"] == "yes"
    tables = [
        species[["species"]][rng.random(len(species)) < np.where(is_naturalized, 0.5, 0.15)].assign(
            region=f"State {number}"
        )
        for number in range(8)
    ]
    return pd.concat([*tables, species[["species"]][is_naturalized].assign(region="Home")], ignore_index=True)


@pytest.fixture(scope="session")
def permissive_screener(simulated, records):
    """Every model and records from other regions, with thresholds that accept every plant."""
    species = simulated.species
    settings = {"naturalized_elsewhere": records, "region": "Home", "decisions": ACCEPT_ALL}
    return fit_quick_screener(
        species[:120], simulated.native_ranges, species[120:], **settings, **ALL_MODELS_SETTINGS
    )


@pytest.fixture(scope="session")
def dataset(screener):
    return screener.model.dataset


@pytest.fixture
def candidate():
    """One low-risk species, with every trait but `family`."""
    booleans = dict.fromkeys(["invades_elsewhere", "quick_maturity", "fleshy_fruit"], "no")
    traits = {"vegetative_spread": "None", "leaf_habit": "Evergreen", "height_m": 5, "seed_mass_mg": 20}
    traits["regions_naturalized_elsewhere"] = 0
    return pd.DataFrame([{"species": "Nova"} | booleans | traits])


@pytest.fixture(scope="session")
def florida_tables(shared):
    return [pd.read_csv(shared / "user" / "florida" / f"{name}.csv") for name in ("species", "native_ranges")]


@pytest.fixture(scope="session")
def florida_screener(florida_tables):
    return fit_without_warnings(*florida_tables)
