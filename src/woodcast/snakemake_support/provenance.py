"""Each job's record of the settings, code, packages and data that made its outputs.

The records are stored with the results, so a copy of a project has them with or without `.snakemake/`.
They alone decide whether a job is up to date, and which files woodcast may delete.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from pydantic import ValidationError

from woodcast.io.file_sets import MANIFEST_NAME, read_file_set
from woodcast.io.files import compute_file_hash
from woodcast.io.serialization import JsonRecord
from woodcast.messages import format_truncated_list

RECORD_DIRECTORY_NAME = "provenance"


def get_record_path(rule: str, wildcards: Mapping[str, str], output_paths: Sequence[str]) -> Path:
    """Return, for example, results/heath/provenance/fit_curves-HS3.json."""
    values = [quote(value, safe="") for name, value in sorted(wildcards.items()) if name != "study"]
    directory = Path(*Path(output_paths[0]).parent.parts[:2], RECORD_DIRECTORY_NAME)
    return directory / f"{'-'.join([rule, *values])}.json"


def hash_files(paths: Iterable[str | Path]) -> dict[str, str | None]:
    return {str(path): compute_file_hash(path) for path in paths}


def _list_changed_keys(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """Return the dotted names of the values that differ."""
    names = []
    for key in sorted(old.keys() | new.keys()):
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            names += [f"{key}.{name}" for name in _list_changed_keys(old[key], new[key])]
        elif key not in old or key not in new or old[key] != new[key]:
            names.append(key)
    return names


class JobRecord(JsonRecord):
    """`inputs` and `outputs` map paths to SHA-256 hashes. `outputs` includes the members of file sets."""

    is_valid: bool = True
    settings: dict[str, Any]
    inputs: dict[str, str | None]
    outputs: dict[str, str | None] = {}

    @classmethod
    def load_if_readable(cls, path: Path) -> Self | None:
        try:
            return cls.load(path)
        except FileNotFoundError, ValidationError:
            return None

    def add_outputs(self, paths: Iterable[str]) -> None:
        for path in paths:
            members = read_file_set(path).paths if Path(path).name == MANIFEST_NAME else []
            self.outputs |= hash_files([path, *members])

    def list_unmodified_outputs(self) -> list[Path]:
        """Return the outputs that still exist as woodcast wrote them."""
        return [
            Path(path)
            for path, sha256 in self.outputs.items()
            if sha256 and compute_file_hash(path) == sha256
        ]


def invalidate_record(path: Path) -> JobRecord | None:
    """Make the job rerun, but keep its list of outputs."""
    if record := JobRecord.load_if_readable(path):
        record.is_valid = False
        record.save(path)
    return record


@contextmanager
def record_job(
    rule: str,
    wildcards: Mapping[str, str],
    settings: dict[str, Any],
    input_paths: Sequence[str],
    output_paths: Sequence[str],
) -> Iterator[None]:
    """Remove the members of the job's earlier file sets, and write its record if the block succeeds."""
    if not output_paths:
        yield
        return
    record_path = get_record_path(rule, wildcards, output_paths)
    if previous_record := invalidate_record(record_path):
        directories = {Path(path).parent for path in output_paths if Path(path).name == MANIFEST_NAME}
        for path in previous_record.list_unmodified_outputs():
            if path.parent in directories:
                path.unlink()
    # Hashed first: an input that is edited while the job runs must rerun it.
    record = JobRecord(settings=settings, inputs=hash_files(input_paths))
    yield
    record.add_outputs(output_paths)
    record.save(record_path)


def find_rerun_reason(
    record_path: Path, settings: dict[str, Any], input_paths: Sequence[str], output_paths: Sequence[str]
) -> str | None:
    """Return why a job must run, or None if its outputs are up to date."""
    if "sha256" in settings:  # a download, which its checksum identifies without a record
        return None if compute_file_hash(output_paths[0]) == settings["sha256"] else "checksum differs"
    record = JobRecord.load_if_readable(record_path)
    if record is None or not record.is_valid:
        return f"no valid record in {record_path}"
    # The round trip converts tuples to lists, as in the saved record.
    current = JobRecord.model_validate_json(
        JobRecord(settings=settings, inputs=hash_files(input_paths)).model_dump_json()
    )
    missing_paths = [path for path in record.outputs if not Path(path).exists()]
    changes = [
        *_list_changed_keys(record.settings, current.settings),
        *_list_changed_keys(record.inputs, current.inputs),
        *missing_paths,
        *(path for path in output_paths if path not in record.outputs),
    ]
    return format_truncated_list(changes) or None
