"""What the two pages show of a run as a whole."""

from typing import Any

from woodcast.io.serialization import JsonRecord


class StudyDescription(JsonRecord):
    is_simulated: bool
    datasets: list[str]  # names in the manifest of public data
    check_files: list[str]  # paths of its validation summaries


class RunDescription(JsonRecord):
    config: dict[str, Any]
    studies: dict[str, StudyDescription]
    checksums: dict[str, str | None]  # input path -> SHA-256
    package_versions: dict[str, str | None]
