"""The behavior of numba's disk cache that `woodcast.numba_adapter` relies on."""

import os
import subprocess
import sys

from woodcast.numba_adapter import get_processor_id

MODULE = """
from woodcast.numba_adapter import compile_kernel

@compile_kernel("f8(f8)")
def double(value):
    return 2 * value

print(double(2.0), sum(double.stats.cache_hits.values()))
"""


def run_module(directory, **environment):
    """Return the kernel's result and its number of cache hits, from a new process."""
    (directory / "module.py").write_text(MODULE)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(directory / "cache")} | environment
    command = [sys.executable, "module.py"]
    return subprocess.check_output(command, cwd=directory, env=environment, text=True).split()


def test_cache_files_are_named_by_processor_and_reused(tmp_path):
    assert run_module(tmp_path) == ["4.0", "0"]
    cache_files = list((tmp_path / "cache").rglob("*.nb?"))
    assert len(cache_files) == 2
    assert all(get_processor_id() in path.name for path in cache_files)
    assert run_module(tmp_path) == ["4.0", "1"]


def test_kernel_compiles_without_a_writable_cache_directory(tmp_path):
    (tmp_path / "cache").write_text("a file, so the directory cannot be created")
    assert run_module(tmp_path, NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator") == ["4.0", "0"]
