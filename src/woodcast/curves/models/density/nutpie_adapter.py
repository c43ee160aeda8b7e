"""Run nutpie's sampler on C callbacks.

This is the only module that uses nutpie's private interfaces: the fields of `CompiledPyMCModel`, the Arrow
layout of the raw trace, and two settings of the integrator. The public `compile_pymc_model` compiles
again for every number of parameters, and `from_pyfunc` acquires the GIL for every gradient.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import nutpie
import pyarrow
from nutpie.compile_pymc import CompiledPyMCModel

_DOUBLES = numba.types.CPointer(numba.types.double)
_STATUS, _SIZE, _VOID = numba.types.int64, numba.types.uint64, numba.types.voidptr
# (parameter_count, position, gradient, logp, user_data). A positive status marks the step as divergent.
LOGP_SIGNATURE = _STATUS(_SIZE, _DOUBLES, _DOUBLES, _DOUBLES, _VOID)
# (parameter_count, output_count, position, outputs, user_data)
EXPAND_SIGNATURE = _STATUS(_SIZE, _SIZE, _DOUBLES, _DOUBLES, _VOID)
SAMPLER_STATISTICS = ("diverging", "energy", "n_steps")
# A normal density would let the step size grow to half a period, at which a step only mirrors the position.
MAX_STEP_SIZE = 0.7
_OUTPUTS = "outputs"


def sample_callbacks(
    logp_callback: Any,
    expand_callback: Any,
    user_data: np.ndarray,
    draw_initial_point: Callable[[int], np.ndarray],
    *,
    parameter_count: int,
    output_count: int,
    tune: int,
    **sampler_options: Any,
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the (output, chain, draw) values and the (chain, draw) sampler statistics, without warm-up.

    The callbacks are `numba.cfunc` objects with `LOGP_SIGNATURE` and `EXPAND_SIGNATURE`, and receive the
    address of `user_data`. `draw_initial_point` takes a seed.
    """
    model = CompiledPyMCModel(
        dims={},
        compiled_logp_func=logp_callback,
        compiled_expand_func=expand_callback,
        initial_point_func=draw_initial_point,
        shared_data={},
        shared_var_keys={},
        user_data=user_data,
        n_expanded=output_count,
        shape_info=([_OUTPUTS], [slice(output_count)], [(output_count,)]),
        logp_func=None,
        expand_func=None,
        _n_dim=parameter_count,
        _shapes={_OUTPUTS: (output_count,)},
        _coords={},
    )
    # This integrator is exact for a normal density. Most parameters are nearly normal z-scores, so its steps
    # stay long in studies with many species.
    trace: Any = nutpie.sample(
        model,
        exact_normal_trajectory=True,
        max_step_size=MAX_STEP_SIZE,
        tune=tune,
        cores=1,
        progress_bar=False,
        return_raw_trace=True,
        **sampler_options,
    )
    draws, statistics = trace.get_arrow_trace()

    def stack_column(chains: list[Any], name: str) -> np.ndarray:
        columns = [pyarrow.array(chain.column(name))[tune:] for chain in chains]
        flattened = [column.flatten() if name == _OUTPUTS else column for column in columns]
        return np.stack([column.to_numpy(zero_copy_only=False) for column in flattened])

    outputs = stack_column(draws, _OUTPUTS).reshape(len(draws), -1, output_count).transpose(2, 0, 1)
    return outputs, {name: stack_column(statistics, name) for name in SAMPLER_STATISTICS}
