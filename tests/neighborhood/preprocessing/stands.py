"""Simulated censuses with random positions, and their validation."""

import numpy as np
import pandas as pd

from woodcast.neighborhood import api

DEFAULT_SETTINGS = {"dbh_unit": "cm", "radius": 8, "compare_radii": [], "census": {"min_focal_trees": 30}}


def simulate_censuses(seed=0, years=(2005, 2011), stem_count=700, side_m=80):
    """Return a table for each year. Stems grow 2.5 mm a year on average, and have tape error."""
    rng = np.random.default_rng(seed)
    x, y = (side_m * rng.random((2, stem_count))).round(2)
    species = rng.choice(["birch", "pine"], stem_count)
    stems = pd.DataFrame({"tree": [f"{seed}.{n}t" for n in range(stem_count)], "species": species})
    sizes, rates = rng.lognormal(2.7, 0.45, stem_count), rng.exponential(0.25, stem_count)
    return [
        stems.assign(
            x=x,
            y=y,
            year=year,
            dbh=(sizes + rates * (year - years[0]) + rng.normal(0, 0.05, stem_count)).round(1),
        )
        for year in years
    ]


def prepare_stand(*tables, attrs=None, census=None, **settings):
    """Validate the concatenated `tables`. `attrs` are the table's settings."""
    trees = pd.concat(tables, ignore_index=True)
    trees.attrs = attrs or {}
    census = DEFAULT_SETTINGS["census"] | (census or {})
    return api.prepare(trees, **DEFAULT_SETTINGS | settings | {"census": census})


def assert_same_neighborhoods(actual, expected):
    columns = ["tree", "x", "y", "dbh_cm", "growth_mm"]
    pd.testing.assert_frame_equal(actual.pairs.trees[columns], expected.pairs.trees[columns], atol=1e-6)
    np.testing.assert_array_equal(actual.pairs.offsets, expected.pairs.offsets)
    np.testing.assert_allclose(actual.pairs.log_size, expected.pairs.log_size, atol=1e-6)
