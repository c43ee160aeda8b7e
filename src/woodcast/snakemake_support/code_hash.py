"""Hashes of source code. As a param, a hash reruns a rule when the content changes, whatever the mtime."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from woodcast.io.files import compute_file_hash
from woodcast.paths import PACKAGE_DIRECTORY, SCRIPT_DIRECTORY

# A registry is data: each rule's params hold the entries that it uses, so an edited caption refits nothing.
REGISTRY_FILE_NAME = "outputs.py"


def get_module_path(module: str) -> Path:
    """Return the source path that a dotted name would have as a module of this package."""
    return PACKAGE_DIRECTORY.joinpath(*module.split(".")[1:]).with_suffix(".py")


def get_script_path(script: str) -> Path:
    """`script` is a path under workflow/scripts without the suffix, such as "curves/fit_curves"."""
    return SCRIPT_DIRECTORY / f"{script}.py"


def _list_imported_names(node: ast.AST) -> Iterator[str]:
    """Visit statements only: expressions hold no imports, and are most of the tree."""
    match node:
        case ast.Import(names=aliases):
            yield from (alias.name for alias in aliases)
        case ast.ImportFrom(module=str(module), names=aliases):
            yield from (module, *(f"{module}.{alias.name}" for alias in aliases))
        case _:
            for field in ("body", "orelse", "handlers", "finalbody", "cases"):
                for child in getattr(node, field, ()):
                    yield from _list_imported_names(child)


@cache
def _find_imports(path: Path) -> frozenset[str]:
    return frozenset(_list_imported_names(ast.parse(path.read_bytes(), path)))


@cache
def _find_imported_files(path: Path) -> frozenset[Path]:
    paths = (get_module_path(name) for name in _find_imports(path) if name.startswith("woodcast."))
    return frozenset(path for path in paths if path.name != REGISTRY_FILE_NAME and path.is_file())


def find_source_files(*entry_paths: Path) -> set[Path]:
    """Return the given files and the package's modules that they import, transitively and at any scope."""
    visited: set[Path] = set()
    frontier = set(entry_paths)
    while frontier:
        visited |= frontier
        frontier = {imported for path in frontier for imported in _find_imported_files(path)} - visited
    return visited


@cache
def find_imported_packages(*entry_paths: Path) -> frozenset[str]:
    """Return the top-level names that these files import, transitively. `x_adapter.py` counts as `x`."""
    paths = find_source_files(*entry_paths)
    names = {name.partition(".")[0] for path in paths for name in _find_imports(path)}
    return frozenset(
        names | {path.stem.removesuffix("_adapter") for path in paths if path.stem.endswith("_adapter")}
    )


def combine_file_hashes(paths: Iterable[Path]) -> str:
    """Return one hash of the files' contents, independent of their locations."""
    hashes = sorted(compute_file_hash(path) or "" for path in paths)
    return hashlib.sha256("".join(hashes).encode()).hexdigest()[:16]


@cache
def compute_code_hash(*entry_paths: Path) -> str:
    return combine_file_hashes(find_source_files(*entry_paths))
