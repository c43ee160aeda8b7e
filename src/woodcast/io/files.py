"""Atomic writes, content hashes and portable file names."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from uuid import uuid4


@contextmanager
def write_atomically(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` if the block exits without an exception."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A process ID would not be unique among the nodes of a cluster.
    temporary_path = path.with_name(f".{path.name}.{uuid4().hex[:12]}.partial")
    try:
        yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


@cache
def _compute_sha256(path: Path, *cache_key: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def compute_file_hash(path: str | Path) -> str | None:
    """Return the SHA-256 of a file, or None if it does not exist."""
    path = Path(path)
    if not path.is_file():
        return None
    status = path.stat()
    return _compute_sha256(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def make_file_stem(name: str) -> str:
    """Return a portable file stem for `name`. Different names give different stems."""
    if re.fullmatch(r"[A-Za-z0-9]+( [A-Za-z0-9]+)*", name) and len(name) <= 60:
        return name.replace(" ", "_")
    unaccented = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    prefix = re.sub(r"[^A-Za-z0-9]+", "_", unaccented).strip("_")[:50] or "name"
    return f"{prefix}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
