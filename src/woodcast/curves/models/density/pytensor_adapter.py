"""Convert a PyTensor graph to one Python function that numba can compile.

This is the only module that uses PyTensor's private interfaces: `Function.vm.jit_fn`, and the replacement of
its own `numba_funcify` handlers. A public `pytensor.function` can be called from Python only.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numba
import numpy as np
import pymc  # noqa: F401  (registers the rewrite local_remove_check_parameter)
import pytensor
import pytensor.tensor as pt
from pytensor import scalar
from pytensor.graph import Apply, Op
from pytensor.link.numba.dispatch import numba_funcify
from pytensor.tensor.basic import Alloc, ScalarFromTensor, TensorFromScalar
from pytensor.tensor.elemwise import DimShuffle

from woodcast.numba_adapter import call_address

_ARITHMETIC = (scalar.Add, scalar.Sub, scalar.Mul, scalar.TrueDiv, scalar.Neg, scalar.Sqr, scalar.Reciprocal)
MEMOIZED_OP_TYPES = (*_ARITHMETIC, Alloc, DimShuffle, ScalarFromTensor, TensorFromScalar)


@dataclass(frozen=True)
class Graph:
    """A function of `free` and `data` variables. A call returns the vectors of `results` or of `outputs`."""

    free: list[Any]
    data: list[Any]
    results: list[Any]
    outputs: dict[str, Any] = field(default_factory=dict)

    @property
    def layout(self) -> dict[str, Any]:
        arguments = {
            group: [(variable.name, variable.ndim, variable.dtype) for variable in variables]
            for group, variables in (("free", self.free), ("data", self.data))
        }
        return arguments | {"result_count": len(self.results), "outputs": list(self.outputs)}


class CallCompiled(Op):
    """Call another compiled graph, whose free variables and results are rows of equal length.

    The inputs are the addresses of its function and of its argument table, and the matrix of free variables.
    """

    __props__ = ("result_count",)

    def __init__(self, result_count: int) -> None:
        self.result_count = result_count

    def make_node(self, *inputs: Any) -> Any:
        return Apply(self, inputs, [pt.dmatrix(shape=(self.result_count, None))])

    def perform(self, node: Any, inputs: Any, output_storage: Any) -> None:
        output_storage[0][0] = _implement_call(self)(*inputs)


@numba_funcify.register(CallCompiled)
def _implement_call(op: CallCompiled, **options: Any) -> Any:
    result_count = op.result_count

    @numba.njit
    def call_compiled(addresses: np.ndarray, free_variables: np.ndarray) -> np.ndarray:
        position = np.ascontiguousarray(free_variables)
        results = np.empty((result_count, position.shape[1]))
        if call_address(addresses[0], position, results, addresses[1], 0):
            results[:] = np.nan
        return results

    return call_compiled


@numba.njit(error_model="numpy")
def _multiply_by_reciprocal(x: float, y: float) -> float:
    """Return x / y. LLVM computes 1 / y once for all terms of a gradient that have the divisor y."""
    return x * (1.0 / y)


@contextmanager
def memoize_op_implementations() -> Iterator[None]:
    """Generate one numba function per operation and signature; PyTensor generates one per graph node."""
    default_handlers = {op_type: numba_funcify.dispatch(op_type) for op_type in MEMOIZED_OP_TYPES}
    implementations: dict[tuple[Any, ...], Any] = {}

    def get_implementation(op_type: Any, op: Any, node: Any, **options: Any) -> Any:
        if op_type is scalar.TrueDiv:
            return _multiply_by_reciprocal
        key = op, *(variable.type for variable in node.inputs + node.outputs)
        if key not in implementations:
            implementations[key] = default_handlers[op_type](op, node=node, **options)
        return implementations[key]

    try:
        for op_type in default_handlers:
            numba_funcify.register(op_type, partial(get_implementation, op_type))
        yield
    finally:  # The registry is global, and a notebook may compile other PyMC models.
        for op_type, handler in default_handlers.items():
            numba_funcify.register(op_type, handler)


def lower_graph(graph: Graph) -> Callable[..., Any]:
    """Return an uncompiled function from the free and data arrays to a tuple of the results and outputs."""
    mode = pytensor.compile.get_mode("NUMBA").including(
        "local_remove_all_assert", "local_remove_check_parameter"
    )
    inputs, outputs = graph.free + graph.data, [*graph.results, *graph.outputs.values()]
    # With fast math, draws depend on how code was inlined. PyTensor's cache has many files per model and is
    # unsafe for parallel jobs. With an empty `cxx`, which numba never calls, large loops are not fused.
    with (
        pytensor.config.change_flags(numba__fastmath=False, numba__cache=False, cxx="unused"),
        memoize_op_implementations(),
    ):
        function = pytensor.function(inputs, outputs, mode=mode, on_unused_input="ignore")
    return function.vm.jit_fn.py_func
