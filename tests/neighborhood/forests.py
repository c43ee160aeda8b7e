"""Small forests for tests."""

import numpy as np
import pandas as pd
import pytest

from woodcast.neighborhood import api
from woodcast.neighborhood.simulate import ForestDesign, simulate_forest

SIMULATED_SETTINGS = {"dbh_unit": "cm", "alive": ["alive"]}
QUICK_SETTINGS = SIMULATED_SETTINGS | {"lasso": {"repeats": 3}, "folds": 4, "census": {"min_focal_trees": 60}}
SMALL_DESIGN = ForestDesign(plots=3, species=3, abundances=(0.55, 0.4, 0.05))
NAMED_SPECIES = ["Abies ficta", "Tsuga imaginaria"]
# The notebook functions issue the report's notes as warnings.
IGNORE_NOTES = pytest.mark.filterwarnings("ignore::UserWarning")


def simulate_small_tables(seed=1):
    tables = simulate_forest(seed, SMALL_DESIGN)
    return tables["trees"], tables["plots"].drop(columns="rain_mm")


def simulate_commonest_species(seed, design, **settings):
    """Return the neighborhoods and the true parameters of a simulated forest's commonest species."""
    tables = simulate_forest(seed, design)
    plots = tables["plots"].drop(columns="rain_mm", errors="ignore")
    forest = api.prepare(tables["trees"], plots=plots, **SIMULATED_SETTINGS | settings)
    truth = tables["truth"].iloc[0]
    return next(
        subset for subset in forest.pairs.split_by_species() if subset.species == truth["species"]
    ), truth


def create_grid_census(side=60, step=3, years=(2010, 2015)):
    """Return oaks of 20 cm on a grid, growing 2 mm a year. The tree at (30, 30) has the identifier 30-30."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.arange(0, side + 1, step)] * 2))
    stems = pd.DataFrame(
        {"tree": list(map("{}-{}".format, x, y, strict=True)), "species": "oak", "x": x, "y": y}
    )
    censuses = [stems.assign(year=year, dbh=20 + 0.2 * (year - years[0])) for year in years]
    return pd.concat(censuses, ignore_index=True).astype({"x": float, "y": float})
