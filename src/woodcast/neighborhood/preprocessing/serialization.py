"""Parquet files of stem tables and neighborhoods. `paths` are a rule's named inputs or outputs."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from woodcast.io.files import write_atomically
from woodcast.io.writers import write_table
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.neighborhood.preprocessing.splits import select_focal_trees


def write_stem_table(stems: pd.DataFrame, path: str | Path) -> None:
    """Parquet drops categories without rows, so the species list is stored in the metadata."""
    annotated = stems.copy(deep=False)
    annotated.attrs = {"species": list(stems["species"].cat.categories)}
    write_table(annotated, path)


def read_stem_table(path: str | Path) -> pd.DataFrame:
    stems = pd.read_parquet(path)
    species_dtype = pd.CategoricalDtype(stems.attrs.pop("species"))
    return stems.assign(species=stems["species"].astype("str").astype(species_dtype))


def read_focal_trees(path: str | Path) -> pd.DataFrame:
    return select_focal_trees(read_stem_table(path))


def write_neighborhoods(neighborhoods: Neighborhoods, paths: Mapping[str, str]) -> None:
    """Write `offsets` and `pairs`. The census' files already hold the trees and the neighbors."""
    offsets = pd.DataFrame({"offset": neighborhoods.offsets})
    offsets.attrs = {"radius": neighborhoods.radius, "min_distance": neighborhoods.min_distance}
    write_table(offsets, paths["offsets"])
    pairs = pd.DataFrame({"neighbor_row": neighborhoods.neighbor_rows}, copy=False)
    with write_atomically(paths["pairs"]) as temporary_path:
        # Uncompressed, because the fitting rules derive their memory and runtime from this file's size.
        pairs.to_parquet(temporary_path, index=False, compression=None, use_dictionary=False)


def read_neighborhoods(paths: Mapping[str, str]) -> Neighborhoods:
    offsets = pd.read_parquet(paths["offsets"])
    return Neighborhoods(
        read_focal_trees(paths["trees"]),
        read_stem_table(paths["neighbors"]),
        offsets["offset"].to_numpy(),
        pd.read_parquet(paths["pairs"])["neighbor_row"].to_numpy(),
        **offsets.attrs,
    )
