"""Sets of files whose names are known only at run time, such as one figure for each species.

A rule declares the set's manifest as its output. A `directory()` output would be deleted with the user's
own files in it.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from woodcast.io.files import compute_file_hash, write_text

MANIFEST_NAME = "manifest.json"


@dataclass
class FileSet:
    """Files in one directory. `labels` maps each file's name to its display label."""

    directory: Path
    labels: dict[str, str] = field(default_factory=dict)

    def add(self, file_name: str, label: str = "") -> Path:
        """Register a file, and return the path to write it to."""
        self.labels[file_name] = label
        return self.directory / file_name

    @property
    def paths(self) -> list[Path]:
        return [self.directory / file_name for file_name in self.labels]


@contextmanager
def write_file_set(manifest_path: str | Path) -> Iterator[FileSet]:
    """Yield an empty set, and write its manifest if the block exits without an exception."""
    file_set = FileSet(Path(manifest_path).parent)
    file_set.directory.mkdir(parents=True, exist_ok=True)
    yield file_set
    # With the hashes in it, the manifest changes whenever a member does.
    entries = {
        path.name: {"label": file_set.labels[path.name], "sha256": compute_file_hash(path)}
        for path in file_set.paths
    }
    write_text(manifest_path, json.dumps(entries, indent=1) + "\n")


def read_file_set(manifest_path: str | Path) -> FileSet:
    entries = json.loads(Path(manifest_path).read_bytes())
    return FileSet(Path(manifest_path).parent, {name: entry["label"] for name, entry in entries.items()})
