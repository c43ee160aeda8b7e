"""Matching of species and column names that differ in case, spacing or author citation."""

import re
from collections.abc import Iterable

import pandas as pd

from woodcast.io.text import normalize_header, normalize_name
from woodcast.messages import find_nearest_match

_BINOMIAL = re.compile(
    r"(?P<species>(?:[×xX] |×)?[A-ZÀ-Þ][\w-]+ (?:[×xX] |× ?)?(?P<epithet>[a-zà-ÿ][a-zà-ÿ\d-]+))"
    r"(?=[ '‘\"“(,]) ?(?P<suffix>.+)"
)
_NON_EPITHETS = {"sp", "spp", "spec", "species", "cf", "aff", "cv", "hybrid", "indet", "sect", "subg"}
# The start of a cultivar name, an infraspecific rank or an author citation. A lone letter is a label.
_SUFFIX = re.compile(
    r"""['‘"“(\[,]|[A-ZÀ-ÞĀ-Ž](?:[^\W\d]|[.'’])|L$|d['’]"""
    r"|(?:(?:notho)?(?:subsp|ssp|var|subvar|f|fo|forma)|cv|agg|auct|hort|sensu|s\. ?(?:l|lat|s|str)"
    r"|de|del|du|van|von|la|le|ex)\b"
)
_HYBRID_FORMULA = re.compile(r"(?:^| )(?:×|[xX] )")


def reduce_to_species(name: str) -> str:
    """Return the binomial of a botanical name, without its authors, cultivar or infraspecific rank.

    Any other name is returned unchanged: a code, a common name, "Acer sp. 2", "Malus 'Evereste'", or a
    hybrid formula such as "Populus alba × P. tremula".
    """
    match = _BINOMIAL.fullmatch(" ".join(name.replace("_", " ").split()))
    if match is None or match["epithet"] in _NON_EPITHETS or _HYBRID_FORMULA.search(match["suffix"]):
        return name
    return match["species"] if _SUFFIX.match(match["suffix"]) else name


def unify_spellings(names: pd.Series) -> pd.Series:
    """Replace each name by its most frequent spelling; on a tie, prefer "Acer rubrum" to "ACER RUBRUM"."""
    counts = names.value_counts()
    spellings: dict[str, str] = {}
    for name in sorted(counts.index, key=lambda name: (-counts[name], name != name.capitalize(), name)):
        spellings.setdefault(normalize_name(name), name)
    return names.map({name: spellings[normalize_name(name)] for name in counts.index}).astype("str")


def match_names(names: pd.Series, known_names: Iterable[str]) -> pd.Series:
    """Return each name as `known_names` spells it, or a missing value where it has no match."""
    spellings = {normalize_name(name): name for name in known_names}
    matches = {name: spellings.get(normalize_name(name)) for name in names.dropna().unique()}
    return names.map(matches).astype("str")


def format_name_hints(
    names: Iterable[str], known_names: Iterable[str], max_searches: int = 200
) -> dict[str, str]:
    """Map each name to " (nearest: X)" or "". Only the first `max_searches` names are searched."""
    candidates = list(dict.fromkeys(known_names))
    hints = dict.fromkeys(sorted(set(names), key=normalize_name), "")
    for name in list(hints)[:max_searches]:
        if match := find_nearest_match(name, candidates):
            hints[name] = f" (nearest: {match})"
    return hints


def match_headers(requested_names: Iterable[str], headers: Iterable[str]) -> dict[str, str | None]:
    """Map each column name from a config to the table's own spelling, or to None."""
    spellings = {normalize_header(header): header for header in headers}
    return {name: spellings.get(normalize_header(name)) for name in requested_names}
