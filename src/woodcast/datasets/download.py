"""Download of one public file, from its URL or from a mirror directory, with checksum verification."""

import os
import shutil
from pathlib import Path

import pooch

from woodcast.exceptions import InputError

MIRROR_VARIABLE = "WOODCAST_MIRROR"
TIMEOUT_SECONDS = 60


def _copy_from_mirror(source_path: str, output_path: str, _: object) -> None:
    shutil.copyfile(source_path, output_path)


def download_file(dataset: str, url: str, sha256: str, output_path: Path) -> None:
    """Write `output_path` only if the downloaded file's SHA-256 equals `sha256`."""
    name = f"{dataset}/{output_path.name}"
    if mirror := os.environ.get(MIRROR_VARIABLE):
        origin, downloader = str(Path(mirror, name)), _copy_from_mirror
        remedy = f"Save a fresh copy of {url} there, or unset {MIRROR_VARIABLE} to download it."
    else:
        origin, downloader = url, pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        remedy = (
            f"Run again when online, or save it as <directory>/{name} and set {MIRROR_VARIABLE}=<directory>."
        )
    try:
        pooch.retrieve(origin, sha256, output_path.name, output_path.parent, downloader=downloader)
    except OSError as error:  # includes the exceptions of requests
        cause = error.strerror or str(error)[:120]
        raise InputError(f"{name} could not be fetched from {origin} ({cause}). {remedy}") from error
    except ValueError as error:
        raise InputError(f"{name} from {origin} is corrupt: its SHA-256 is not {sha256}. {remedy}") from error
