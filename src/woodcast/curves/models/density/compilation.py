"""Compilation of the PyMC model's graphs to C functions with run-time sizes, and their disk cache.

`nutpie.compile_pymc_model` fixes the number of parameters, which changes with every study, trait set and
fold. Here the sizes are passed with the data. On a cache hit, PyMC is not imported.

The cache needs no lock. An entry is one function with one signature for one processor type, and each of its
files is written atomically. Concurrent jobs may each compile it, and their results are equivalent.
"""

import gc
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from woodcast import numba_adapter
from woodcast.curves.models.specification import ModelSpecification
from woodcast.io.files import write_text

# The machine code depends on these files and packages.
_SOURCE_PATHS = (
    *(
        Path(__file__).with_stem(name)
        for name in ("cell_sums", "compilation", "pymc_model", "pytensor_adapter")
    ),
    *(Path(__file__).parents[1] / f"{name}.py" for name in ("forms", "problem", "specification")),
    Path(numba_adapter.__file__),
)
_PACKAGES = ("llvmlite", "numba", "numpy", "pymc", "pytensor", "scipy")

_SIGNATURE = "int64(int64, int64, int64, int64)"
_WRAPPER_TEMPLATE = """\
import numpy as np
from numba import carray

LAYOUT = {layout}

def evaluate(position_address, out_address, table_address, writes_outputs):
    table = carray(cast_to_pointer(table_address), ({argument_count}, 3), np.int64)
    arguments = ({arguments},)
    try:
        values = graph_function(*arguments)
    except Exception:
        return 1
    if writes_outputs:
{write_outputs}
    else:
{write_results}
    return 0
"""


@register_jitable
def _write_vector(address: int, vector: np.ndarray) -> int:
    """Copy `vector` to `address`, and return the address that follows it."""
    out = numba.carray(numba_adapter.cast_to_pointer(address), vector.shape, np.float64)
    for index in range(len(vector)):
        out[index] = vector[index]
    return address + out.nbytes


@dataclass(frozen=True)
class CompiledGraph:
    """A compiled `pytensor_adapter.Graph`, which accepts arrays of any size.

    evaluate: a C function of the addresses of the concatenated free variables, of a buffer and of an argument
        table, and of a flag. It concatenates the results or, with the flag, the outputs in the buffer, and
        returns 0 on success.
    """

    layout: dict[str, Any]
    evaluate: Any

    def build_argument_table(
        self, free_sizes: list[int], data: Mapping[str, Any]
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return the table that `evaluate` reads, and the arrays that it points to.

        The table has a row (offset in the position, length, 1) for each free variable, and then a row
        (address, length, width) for each data array. The arrays must outlive the table.
        """
        arrays = [np.array(data[name], dtype=dtype, order="C") for name, _, dtype in self.layout["data"]]
        free_rows = [(sum(free_sizes[:index]), size, 1) for index, size in enumerate(free_sizes)]
        data_rows = [(array.ctypes.data, *array.shape, 1, 1)[:3] for array in arrays]
        return np.array([*free_rows, *data_rows], dtype=np.int64), arrays


def get_cache_directory() -> Path:
    """Return a directory in $WOODCAST_CACHE or the user's cache; if it is not writable, a temporary one."""
    try:
        user_cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        directory = Path(os.environ.get("WOODCAST_CACHE") or Path(user_cache) / "woodcast") / "curves"
        directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError, RuntimeError:
        return Path(_get_temporary_directory().name)
    return directory.absolute()


@cache
def _get_temporary_directory() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="woodcast-")


def compile_graph(module_name: str, specification: ModelSpecification, variant: object) -> CompiledGraph:
    """Load the `build_graph` of a sibling module from the disk cache, or compile it.

    variant: identifies the graph. Specifications with the same `repr(variant)` share one cache entry.
    """
    wrapper_path = get_cache_directory() / f"{module_name}_{_compute_cache_key(variant)}.py"
    try:
        return _load_wrapper(wrapper_path, graph_function=None)
    except FileNotFoundError, numba.TypingError:  # the wrapper or its machine code is not cached
        pass
    with _defer_garbage_collection():
        graph_function, layout = _lower_graph(module_name, specification)
        if not wrapper_path.exists():
            write_text(wrapper_path, _generate_wrapper_source(layout))
        return _load_wrapper(wrapper_path, register_jitable(graph_function))


@contextmanager
def _defer_garbage_collection() -> Iterator[None]:
    """The compilers build large object graphs, and frequent collections would take a fifth of their time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _lower_graph(module_name: str, specification: ModelSpecification) -> tuple[Any, dict[str, Any]]:
    # PyTensor reads its flags on import. These give it a private directory, and disable its C compiler.
    if "pytensor" not in sys.modules:
        directory = _get_temporary_directory().name
        flags = [f"base_compiledir={directory}", f"generated_src_dir={directory}", "cxx="]
        os.environ["PYTENSOR_FLAGS"] = ",".join(filter(None, [*flags, os.environ.get("PYTENSOR_FLAGS")]))
    from woodcast.curves.models.density import cell_sums, pymc_model, pytensor_adapter

    graph = {"cell_sums": cell_sums, "pymc_model": pymc_model}[module_name].build_graph(specification)
    return pytensor_adapter.lower_graph(graph), graph.layout


def _compute_cache_key(variant: object) -> str:
    """Hash everything that the machine code depends on."""
    environment = sys.platform, numba_adapter.get_processor_id(), [*map(version, _PACKAGES)]
    digest = sha256(repr((variant, environment)).encode())
    for path in _SOURCE_PATHS:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:24]


def _generate_wrapper_source(layout: dict[str, Any]) -> str:
    free_count, arguments = len(layout["free"]), []
    for row, (_, ndim, dtype) in enumerate(layout["free"] + layout["data"]):
        address = f"position_address + 8 * table[{row}, 0]" if row < free_count else f"table[{row}, 0]"
        shape = "".join(f"table[{row}, {1 + axis}], " for axis in range(ndim))
        arguments.append(f"carray(cast_to_pointer({address}), ({shape}), np.{dtype})")
    result_count = layout["result_count"]
    statements = [
        f"        out_address = write_vector(out_address, values[{index}])"
        for index in range(result_count + len(layout["outputs"]))
    ]
    return _WRAPPER_TEMPLATE.format(
        layout=json.dumps(layout),
        argument_count=len(arguments),
        arguments=", ".join(arguments),
        write_results="\n".join(statements[:result_count]),
        write_outputs="\n".join(statements[result_count:]) or "        pass",
    )


def _load_wrapper(path: Path, graph_function: Any) -> CompiledGraph:
    """Load the wrapper's machine code, or compile it around `graph_function`."""
    global_values = {
        "graph_function": graph_function,
        "write_vector": _write_vector,
        "cast_to_pointer": numba_adapter.cast_to_pointer,
    }
    evaluate, namespace = numba_adapter.load_cached_cfunc(path, "evaluate", _SIGNATURE, global_values)
    return CompiledGraph(namespace["LAYOUT"], evaluate)
