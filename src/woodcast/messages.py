"""Fragments of error messages and notes."""

import difflib
from collections.abc import Iterable

MAX_LISTED_ITEMS = 5


def find_nearest_match(word: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that `word` most likely misspells, ignoring case."""
    spellings = {str(candidate).casefold(): str(candidate) for candidate in candidates}
    matches = difflib.get_close_matches(word.casefold(), spellings, n=1)
    return spellings[matches[0]] if matches else None


def format_suggestion(word: str, candidates: Iterable[str]) -> str:
    """Return " Did you mean 'X'?" for the nearest candidate, or "" if none is close."""
    match = find_nearest_match(word, candidates)
    return f" Did you mean '{match}'?" if match else ""


def format_truncated_list(items: Iterable[object], max_items: int = MAX_LISTED_ITEMS) -> str:
    """Join the first `max_items` items with commas, and append the count of the rest."""
    texts = [str(item) for item in items]
    suffix = f" and {len(texts) - max_items:,} more" if len(texts) > max_items else ""
    return ", ".join(texts[:max_items]) + suffix
