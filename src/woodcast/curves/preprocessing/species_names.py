"""Matching of the species in a table of traits, which may be a large database, to those with heights."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

import pandas as pd

from woodcast.io.text import normalize_name
from woodcast.messages import find_nearest_match
from woodcast.validation.names import match_names, reduce_to_species

MAX_SEARCHES = 200
MIN_WORD_LENGTH = 4  # a shorter word, such as the label of a morphospecies, must be equal
_LATIN_ENDING = re.compile(r"(?:us|um|a|is|e|ii|i|ae)$")


def match_species(names: pd.Series, species: pd.Index) -> pd.Series:
    """Return each name as `species` spells it, or a missing value.

    A species without an exact match takes the name with the same binomial, if both are the only such name.
    """
    matches = match_names(names, species)
    binomials = pd.Series(species.map(reduce_to_species).map(normalize_name), index=species)
    binomials = binomials.drop_duplicates(keep=False).drop(matches.dropna(), errors="ignore")
    candidates = pd.Series({name: normalize_name(reduce_to_species(name)) for name in names[matches.isna()]})
    species_by_binomial = dict(zip(binomials, binomials.index, strict=True))
    return matches.fillna(
        names.map(candidates.drop_duplicates(keep=False).map(species_by_binomial)).astype("str")
    )


def find_misspellings(names: Iterable[str], candidates: Iterable[str]) -> list[str]:
    """Return the names that differ from a candidate as a typing error would, and not as a congener does."""
    candidates = list(dict.fromkeys(candidates))
    nearest = {name: find_nearest_match(name, candidates) for name in sorted(names)[:MAX_SEARCHES]}
    return [name for name, match in nearest.items() if match and _is_misspelling(name, match)]


def _is_misspelling(name: str, other: str) -> bool:
    words, other_words = (re.findall(r"[^\W\d_]+|\d+", text.casefold()) for text in (name, other))
    if "".join(words) == "".join(other_words):
        return True
    return len(words) == len(other_words) and all(map(_is_similar_word, words, other_words, strict=True))


def _is_similar_word(word: str, other: str) -> bool:
    """Whether the words differ at most in one letter, in the order of two, or in their Latin ending."""
    if word.isdigit() or max(len(word), len(other)) < MIN_WORD_LENGTH:
        return word.lstrip("0") == other.lstrip("0")
    match_count = sum(block.size for block in SequenceMatcher(None, word, other).get_matching_blocks())
    has_same_stem = _LATIN_ENDING.sub("", word) == _LATIN_ENDING.sub("", other)
    return has_same_stem or match_count >= max(len(word), len(other)) - 1
