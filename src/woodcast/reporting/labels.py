"""Display text for the names of users' columns."""

import re

_UNIT_SUFFIX_PATTERN = re.compile(r"_(mm|cm|m|ft|mg|kg)$")


def format_column_label(name: str) -> str:
    """Replace underscores by spaces, and put a final unit in brackets: "height_m" gives "height (m)"."""
    return _UNIT_SUFFIX_PATTERN.sub(r" (\1)", name).replace("_", " ")
