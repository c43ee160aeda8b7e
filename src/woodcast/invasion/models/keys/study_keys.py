"""The validated contents of a study's `key_files`."""

from woodcast.invasion.models.keys.key import Key
from woodcast.invasion.models.keys.matrix import Matrix
from woodcast.io.serialization import JsonRecord


class StudyKeys(JsonRecord):
    """`levels` has each category's levels, from training and from the keys."""

    key: Key | None = None
    modified_key: Key | None = None  # a whole key, never only a branch
    matrix: Matrix | None = None
    levels: dict[str, list[str]] = {}
