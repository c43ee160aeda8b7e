"""The private interfaces of numba, nutpie and PyTensor. A failure here means that the library has changed."""

import numba
import numpy as np
import pytensor.tensor as pt
import pytest
from pytensor import scalar
from pytensor.link.numba.dispatch import numba_funcify

from woodcast.curves.models.density.nutpie_adapter import EXPAND_SIGNATURE, LOGP_SIGNATURE, sample_callbacks
from woodcast.curves.models.density.pytensor_adapter import (
    MEMOIZED_OP_TYPES,
    CallCompiled,
    Graph,
    lower_graph,
    memoize_op_implementations,
)
from woodcast.numba_adapter import call_address, cast_to_pointer, load_cached_cfunc


def test_numba_loads_cached_machine_code_without_the_functions_that_it_calls(tmp_path):
    path = tmp_path / "wrapper.py"
    path.write_text("def evaluate(x):\n    return callee(x) + 1\n")

    def load_wrapper(callee):
        return load_cached_cfunc(path, "evaluate", "float64(float64)", {"callee": callee})[0]

    with pytest.raises(numba.TypingError):
        load_wrapper(None)
    assert load_wrapper(numba.njit(lambda x: 2 * x)).ctypes(3.0) == 7.0
    assert load_wrapper(None).ctypes(4.0) == 9.0


def test_numba_reads_an_array_by_address():
    @numba.njit
    def read_second_element(address):
        return numba.carray(cast_to_pointer(address), (2,), np.float64)[1]

    values = np.array([1.5, 2.5])
    assert read_second_element(values.ctypes.data) == 2.5


@numba.cfunc("int64(int64, int64, int64, int64)")
def scale_two_values(input_address, output_address, factor, status):
    inputs = numba.carray(cast_to_pointer(input_address), (2,), np.float64)
    outputs = numba.carray(cast_to_pointer(output_address), (2,), np.float64)
    outputs[0], outputs[1] = factor * inputs[0], factor * inputs[1]
    return status


def test_numba_calls_a_function_by_address_with_arrays():
    @numba.njit
    def call_function(address, outputs):
        return call_address(address, np.array([1.5, 2.5]), outputs, 2, 7)

    outputs = np.zeros(2)
    assert call_function(scale_two_values.address, outputs) == 7 and outputs.tolist() == [3, 5]


def test_pytensor_graph_calls_a_compiled_function():
    addresses, rows = pt.vector(dtype="uint64"), pt.dmatrix()
    function = numba.njit(lower_graph(Graph([rows], [addresses], [CallCompiled(1)(addresses, rows) + 1])))
    (result,) = function(np.array([[1.5, 2.5]]), np.array([scale_two_values.address, 4], dtype="uint64"))
    assert result.tolist() == [[7, 11]]


def test_nutpie_samples_a_normal_distribution_from_callbacks():
    @numba.cfunc(LOGP_SIGNATURE)
    def compute_logp(parameter_count, position, gradient, logp, user_data):
        means = numba.carray(user_data, (2,), np.float64)
        gradient[0], gradient[1] = means[0] - position[0], means[1] - position[1]
        logp[0] = -0.5 * (gradient[0] ** 2 + gradient[1] ** 2)
        return 0

    @numba.cfunc(EXPAND_SIGNATURE)
    def expand_position(parameter_count, output_count, position, outputs, user_data):
        outputs[0], outputs[1], outputs[2] = position[0], position[1], position[0] + position[1]
        return 0

    outputs, statistics = sample_callbacks(
        compute_logp,
        expand_position,
        np.array([3.0, -20.0]),
        lambda seed: np.random.default_rng(seed).normal(size=2),
        parameter_count=2,
        output_count=3,
        tune=200,
        draws=1000,
        chains=4,
        seed=1,
    )
    assert outputs.shape == (3, 4, 1000)
    assert outputs.mean(axis=(1, 2)) == pytest.approx([3, -20, -17], abs=0.15)
    assert outputs.std(axis=(1, 2)) == pytest.approx([1, 1, np.sqrt(2)], rel=0.1)
    assert {name: values.shape for name, values in statistics.items()} == dict.fromkeys(
        ["diverging", "energy", "n_steps"], (4, 1000)
    )
    assert not statistics["diverging"].any()


def test_pytensor_graph_is_callable_from_compiled_code():
    x, y = pt.dvector("x"), pt.dscalar("y")
    function = numba.njit(lower_graph(Graph([x], [y], [pt.sum(x**2) / y, x - y])))
    total, difference = numba.njit(lambda a, b: function(a, b))(np.array([1.0, 3.0]), np.array(4.0))
    assert total == 2.5 and difference.tolist() == [-3, -1]


def test_pytensor_implementations_are_memoized_only_inside_the_context():
    nodes = [(scalar.float64() * scalar.float64()).owner for _ in range(2)]
    default_handlers = [numba_funcify.dispatch(op_type) for op_type in MEMOIZED_OP_TYPES]
    with memoize_op_implementations():
        first, second = (numba_funcify(node.op, node=node) for node in nodes)
    assert first is second
    assert [numba_funcify.dispatch(op_type) for op_type in MEMOIZED_OP_TYPES] == default_handlers
    first, second = (numba_funcify(node.op, node=node) for node in nodes)
    assert first is not second
