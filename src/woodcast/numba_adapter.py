"""The only uses of numba's internals: the names and keys of its cache files, and raw addresses."""

import hashlib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding, ir
from numba import extending

intrinsic: Callable[..., Any] = (
    extending.intrinsic
)  # its own annotation keeps the typing context as an argument


def get_processor_id() -> str:
    """Return a short hash of the processor's model and instruction sets."""
    processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    return hashlib.sha256(processor.encode()).hexdigest()[:8]


def compile_kernel(signature: str) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function for `signature`, or load it from numba's cache.

    numba numbers a function's cache files without a lock, so concurrent jobs on different processors could
    load each other's machine code. Each processor type therefore gets its own files. This relies on one
    undocumented behavior, which a test checks: numba names the files after `__qualname__`.

    numba invalidates the cache only when the function's own module changes, so its callees belong there too.
    """

    def compile_function(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{get_processor_id()}"
        create_decorator = partial(numba.njit, signature, error_model="numpy", nogil=True)
        try:
            return create_decorator(cache=True)(function)
        except RuntimeError:  # no cache directory is writable
            return create_decorator(cache=False)(function)

    return compile_function


@intrinsic
def cast_to_pointer(typing_context: Any, address: Any) -> tuple[Any, Callable[..., Any]]:
    """Cast an integer address to a void pointer, in compiled code."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return numba.types.voidptr(address), generate_code


@intrinsic
def call_address(typing_context: Any, address: Any, *arguments: Any) -> tuple[Any, Callable[..., Any]]:
    """Call the C function at `address` from compiled code. Its arguments and result are 64-bit integers.

    A pointer or a contiguous array is passed as its address. The array stays alive until the call returns.
    """
    integer = ir.IntType(64)

    def generate_code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def convert_argument(index: int, argument_type: Any) -> Any:
            value = builder.extract_value(values[1], index)
            if isinstance(argument_type, numba.types.Array):
                value = context.make_array(argument_type)(context, builder, value).data
            return value if value.type == integer else builder.ptrtoint(value, integer)

        function = builder.inttoptr(
            values[0], ir.FunctionType(integer, [integer] * len(arguments)).as_pointer()
        )
        return builder.call(function, [convert_argument(*item) for item in enumerate(arguments)])

    return numba.types.int64(address, numba.types.StarArgTuple.from_types(arguments)), generate_code


def load_cached_cfunc(
    path: Path, name: str, signature: Any, global_values: Mapping[str, Any]
) -> tuple[Any, dict[str, Any]]:
    """Execute the source file `path`; return its function `name` as a `cfunc`, and the file's namespace.

    numba's cache key is the function's source file and bytecode, without its globals. So on a cache hit the
    compiled functions in `global_values` may be None; on a miss, a None raises `numba.TypingError`.
    """
    namespace = {"__name__": __name__, **global_values}
    exec(compile(path.read_text(), path, "exec"), namespace)
    return numba.cfunc(signature, cache=True)(namespace[name]), namespace
