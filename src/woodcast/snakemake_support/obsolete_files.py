"""Files that woodcast wrote under results/ for a study, form or setting that the config no longer has."""

from collections import defaultdict
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path

from woodcast.io.files import write_text
from woodcast.paths import RESULTS_DIRECTORY
from woodcast.snakemake_support.provenance import RECORD_DIRECTORY_NAME, JobRecord

MARKER_NAME = "OBSOLETE-woodcast-files.txt"
MARKER_HEADING = (
    "The files below come from an earlier config, and are not part of the current results.\n"
    "The workflow's `clean` target removes them.\n"
)


def find_obsolete_files(current_outputs: Set[str]) -> list[Path]:
    """Return the records, and their unmodified outputs, of jobs that make none of `current_outputs`."""
    paths, current_paths = set(), set()
    for record_path in Path(RESULTS_DIRECTORY).glob(f"*/{RECORD_DIRECTORY_NAME}/*.json"):
        if record := JobRecord.load_if_readable(record_path):
            if current_outputs.isdisjoint(record.outputs):
                paths |= {record_path, *record.list_unmodified_outputs()}
            else:
                current_paths |= set(map(Path, record.outputs))
    # A record that came with a copied project is no authority to delete outside results/.
    root = Path(RESULTS_DIRECTORY).resolve()
    return sorted(path for path in paths - current_paths if path.resolve().is_relative_to(root))


def update_markers(obsolete_paths: Iterable[Path]) -> None:
    """Put a list of the obsolete files into each directory that has any, and remove all other such lists."""
    for marker in list(Path(RESULTS_DIRECTORY).rglob(MARKER_NAME)):
        marker.unlink()
    names_by_directory = defaultdict(list)
    for path in obsolete_paths:
        names_by_directory[path.parent].append(path.name)
    for directory, names in names_by_directory.items():
        write_text(directory / MARKER_NAME, "\n".join([MARKER_HEADING, *names, ""]))


def remove_obsolete_files(paths: list[Path]) -> None:
    """Remove the files, their markers, and the directories that this leaves empty."""
    update_markers([])
    # Records go last, so that an interrupted removal can be repeated.
    for path in sorted(paths, key=lambda path: path.parent.name == RECORD_DIRECTORY_NAME):
        path.unlink(missing_ok=True)
    for directory in sorted({parent for path in paths for parent in path.parents[:-2]}, reverse=True):
        with suppress(OSError):  # it holds other files
            directory.rmdir()
