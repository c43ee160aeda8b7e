"""Matching of a plant's name to its species in any spelling. screening.js has a port of `list_name_keys`."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

import pandas as pd

from woodcast.validation.names import reduce_to_species


def list_name_keys(name: str) -> list[str]:
    """Return the whole name and each prefix of two or more words, longest first.

    A key has no case, accents, punctuation, spaces or hybrid signs.
    """
    text = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)).lower()
    words = [word for word in re.findall(r"[^\W_]+", text) if word != "x"]
    return ["".join(words[:count]) for count in range(len(words), min(1, len(words) - 1), -1)]


def get_name_key(name: str) -> str:
    return list_name_keys(name)[0]


@lru_cache(maxsize=2**16)
def get_species_key(name: str) -> str:
    """Return the key of the name without its authors, cultivar or infraspecific rank."""
    if name.isupper() or name[:1].islower():
        words = name.replace("_", " ").split()
        name = " ".join([" ".join(words[:2]).capitalize(), *words[2:]])
    return get_name_key(reduce_to_species(name))


def find_name_key(name: str, known_keys: Container[str]) -> str | None:
    return next((key for key in list_name_keys(name) if key in known_keys), None)


def get_species_keys(names: pd.Series) -> pd.Series:
    return names.map({name: get_species_key(name) for name in names.unique()}).astype("str")


def match_species(names: pd.Series, known_names: pd.Series) -> pd.Series:
    """Return whether each name is one of `known_names`, or has the same species as one."""
    return get_species_keys(names).isin(get_species_keys(known_names))
