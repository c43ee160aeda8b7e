"""Comparison keys for names and headers as people type them."""

import re
import unicodedata


def normalize_name(name: object) -> str:
    """Return a key that ignores case, spacing and the spelling of the hybrid sign. Also the sort key."""
    text = unicodedata.normalize("NFKC", str(name)).casefold().replace("×", "x").replace("’", "'")
    return re.sub(r"[\s_\u200b\ufeff]+", "", text).rstrip(".")


def normalize_header(header: object) -> str:
    """Return a key that is equal for `seed_mass`, `Seed mass` and R's `seed.mass`."""
    return re.sub(r"[.-]", "", normalize_name(header))
