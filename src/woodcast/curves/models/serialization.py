"""Posteriors as NetCDF files, which `arviz.from_netcdf` opens."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd
import xarray as xr

from woodcast.curves.config import TraitSetName
from woodcast.curves.models.design import Term
from woodcast.curves.models.posterior import IN_SAMPLE_SUFFIX, Posterior
from woodcast.curves.models.specification import ModelKey, ModelSpecification, Scaling
from woodcast.exceptions import InputError
from woodcast.io.file_sets import read_file_set, write_file_set
from woodcast.io.files import write_atomically

# Format 1 has no sigma_exponent, trait_scale, in-sample values or observations. It has the draws of each
# site's and plant's effect instead, which no prediction uses.
FORMAT_VERSION = 2
_READABLE_VERSIONS = (1, FORMAT_VERSION)
_SAMPLE_DIMS = ("chain", "draw")


def convert_to_datatree(posterior: Posterior, simulated: bool) -> xr.DataTree:
    """Return the posterior in ArviZ's layout. The attribute `woodcast_model` describes the model as JSON."""
    chain_count, draw_count = posterior.values["sigma"].shape[1:]
    sample_coords = {"chain": np.arange(chain_count), "draw": np.arange(draw_count)}
    coords = {"species": posterior.species}
    dims: dict[str, str] = {}
    for name, terms in zip(posterior.parameter_names, posterior.terms, strict=True):
        dims |= {name: "species", f"{name}_coefficients": f"{name}_term"}
        coords[f"{name}_term"] = ["intercept", *(term.name for term in terms)]
    if posterior.pair_names:
        dims["correlation"], coords["pair"] = "pair", posterior.pair_names
    dims |= {name + IN_SAMPLE_SUFFIX: dim for name, dim in dims.items()}
    variables = {
        name: ((*_SAMPLE_DIMS, dims[name]), values.transpose(1, 2, 0))
        if name in dims
        else (_SAMPLE_DIMS, values[0])
        for name, values in posterior.values.items()
    }
    metadata: dict[str, Any] = {
        "kind": asdict(posterior.specification),
        "scales": asdict(posterior.scaling),
        "terms": [[asdict(term) for term in terms] for terms in posterior.terms],
    }
    if posterior.linearization_point is not None:
        metadata["linearization_point"] = posterior.linearization_point.tolist()
    attributes = {"woodcast_format": FORMAT_VERSION, "woodcast_model": json.dumps(metadata)}
    if simulated:
        attributes["data"] = "simulated"
    statistics = {name: (_SAMPLE_DIMS, values) for name, values in posterior.statistics.items()}
    groups = {
        "posterior": xr.Dataset(variables, {**sample_coords, **coords}, attributes),
        "sample_stats": xr.Dataset(statistics, sample_coords),
    }
    if posterior.observations is not None:
        groups |= build_observation_groups(posterior.observations)
    return xr.DataTree.from_dict(groups)


def build_observation_groups(heights: pd.DataFrame) -> dict[str, xr.Dataset]:
    """Return ArviZ's groups for the heights: the response is log height in cm, and age is in years."""
    coords = {"row": np.arange(len(heights))}
    predictors = {"species_name": heights["species"].to_numpy(str), "age": heights["age"].to_numpy()}
    return {
        "observed_data": xr.Dataset({"log_height": ("row", np.log(heights["height"].to_numpy()))}, coords),
        "constant_data": xr.Dataset({name: ("row", values) for name, values in predictors.items()}, coords),
    }


def load_datatree(path: str | Path) -> xr.DataTree:
    tree = xr.load_datatree(path, engine="h5netcdf")
    if "posterior" not in tree or tree["posterior"].attrs.get("woodcast_format") not in _READABLE_VERSIONS:
        raise InputError(f"{path} is not a woodcast posterior of format 1 to {FORMAT_VERSION}. Fit it again.")
    return tree


def load_posterior(path: str | Path) -> Posterior:
    return convert_from_datatree(load_datatree(path))


def convert_from_datatree(tree: xr.DataTree) -> Posterior:
    """Return what predictions need, so without the observations."""
    group = tree["posterior"].to_dataset()
    metadata = json.loads(group.attrs["woodcast_model"])
    specification = ModelSpecification(**metadata["kind"] | {"effects": tuple(metadata["kind"]["effects"])})
    point = metadata.get("linearization_point")
    return Posterior(
        specification=specification,
        scaling=Scaling(**metadata["scales"]),
        species=group["species"].values.tolist(),
        terms=[
            [Term(**term | {"levels": tuple(term["levels"])}) for term in terms]
            for terms in metadata["terms"]
        ],
        values={
            str(name): np.atleast_3d(variable.values).transpose(2, 0, 1)
            for name, variable in group.data_vars.items()
            if name not in specification.effects
        },
        statistics={str(name): variable.values for name, variable in tree["sample_stats"].data_vars.items()},
        linearization_point=None if point is None else np.array(point),
    )


def save_posteriors(
    posteriors: Mapping[ModelKey, Posterior], manifest_path: str | Path, simulated: bool
) -> None:
    """Write the posteriors of one form as a file set, with one file for each trait set."""
    with write_file_set(manifest_path) as file_set:
        for trait_set in get_args(TraitSetName):  # a file of an earlier fit would pass for a current one
            (file_set.directory / f"{trait_set}.nc").unlink(missing_ok=True)
        for (_, trait_set), posterior in posteriors.items():
            with write_atomically(file_set.add(f"{trait_set}.nc")) as temporary_path:
                convert_to_datatree(posterior, simulated).to_netcdf(temporary_path, engine="h5netcdf")


def load_posteriors(manifest_paths: Iterable[str | Path]) -> dict[ModelKey, Posterior]:
    """Read the file sets that `save_posteriors` wrote."""
    paths = [path for manifest_path in manifest_paths for path in read_file_set(manifest_path).paths]
    return {
        (posterior.specification.form_name, path.stem): posterior
        for path, posterior in zip(paths, map(load_posterior, paths), strict=True)
    }
