"""The pointwise log likelihood and posterior predictive draws that ArviZ needs, computed on demand.

Stored, they would make a posterior file grow with the number of heights times the number of draws.
"""

from dataclasses import replace

import numpy as np
import xarray as xr
from scipy import stats

from woodcast.curves.models.serialization import convert_from_datatree
from woodcast.random_state import create_rng


def add_pointwise_groups(tree: xr.DataTree, seed: int) -> xr.DataTree:
    """Return `tree`, which has the observations, with the groups log_likelihood and posterior_predictive."""
    posterior = replace(convert_from_datatree(tree), is_thinned=False)
    predictors = tree["constant_data"].to_dataset()
    species, age = predictors["species_name"].values, predictors["age"].values
    sd = posterior.predict_plant_sd(age)
    mean = np.empty_like(sd)
    for name in np.unique(species):
        is_selected = species == name
        mean[is_selected] = posterior.get_species_curve(name, in_sample=True).predict_log_height(
            age[is_selected]
        )
    observed = tree["observed_data"].to_dataset()["log_height"]
    groups = {
        "log_likelihood": stats.norm.logpdf(observed.values[:, None], mean, sd),
        "posterior_predictive": create_rng(seed, "posterior_predictive").normal(mean, sd),
    }
    coords = {"chain": tree["posterior"]["chain"], "draw": tree["posterior"]["draw"], "row": observed["row"]}
    shape = [len(values) for values in coords.values()]
    return tree.assign(
        {
            name: xr.DataTree(xr.Dataset({"log_height": (list(coords), values.T.reshape(shape))}, coords))
            for name, values in groups.items()
        }
    )
