"""The compiled log density of a model, and its chains."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numba
import numpy as np

from woodcast.curves.models.density.compilation import CompiledGraph, compile_graph
from woodcast.curves.models.density.model_inputs import ModelInputs
from woodcast.curves.models.density.nutpie_adapter import EXPAND_SIGNATURE, LOGP_SIGNATURE, sample_callbacks
from woodcast.curves.models.specification import ModelSpecification
from woodcast.numba_adapter import call_address


def _compute_logp(size: int, position: Any, gradient: Any, logp: Any, user_data: Any) -> int:
    """On a positive status, nutpie counts the step as divergent and continues."""
    function, table = numba.carray(user_data, (2,), np.int64)
    results = np.empty(1 + size)
    status = call_address(function, position, results, table, 0)
    logp[0] = total = results[0]
    for index in range(len(results) - 1):
        gradient[index] = results[1 + index]
        total += gradient[index]
    return status if np.isfinite(total) else 3


def _expand_position(size: int, output_count: int, position: Any, outputs: Any, user_data: Any) -> int:
    function, table = numba.carray(user_data, (2,), np.int64)
    return call_address(function, position, outputs, table, 1)


@cache
def _compile_callbacks() -> tuple[Any, Any]:
    return numba.cfunc(LOGP_SIGNATURE)(_compute_logp), numba.cfunc(EXPAND_SIGNATURE)(_expand_position)


@dataclass(frozen=True)
class CompiledDensity:
    """The compiled `pymc_model`, and the `cell_sums` of a form, which it calls."""

    model: CompiledGraph
    cell_sums: CompiledGraph
    callbacks: tuple[Any, Any]

    def bind_data(self, inputs: ModelInputs) -> tuple[np.ndarray, list[Any]]:
        """Return the addresses of the model's function and argument table, and the arrays behind them."""
        sizes = [len(inputs.data["species_weight"])] * len(self.cell_sums.layout["free"])
        sums_table, sums_arrays = self.cell_sums.build_argument_table(sizes, inputs.data)
        data = inputs.data | {
            "cell_sums_addresses": [self.cell_sums.evaluate.address, sums_table.ctypes.data]
        }
        sizes = [np.size(inputs.initial_values[name][0]) for name, _, _ in self.model.layout["free"]]
        table, arrays = self.model.build_argument_table(sizes, data)
        addresses = np.array([self.model.evaluate.address, table.ctypes.data], dtype=np.int64)
        return addresses, [table, arrays, sums_table, sums_arrays]

    def sample_chains(
        self, inputs: ModelInputs, output_sizes: Mapping[str, int], **sampler_options: Any
    ) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        """Return each deterministic's (size, chain, draw) values, and (chain, draw) sampler statistics."""
        layout = self.model.layout
        means, sds = zip(*(inputs.initial_values[name] for name, _, _ in layout["free"]), strict=True)
        initial_mean, initial_sd = np.hstack(means), np.repeat(sds, [np.size(mean) for mean in means])
        addresses, _referenced_arrays = self.bind_data(inputs)
        end_offsets = np.cumsum([output_sizes[name] for name in layout["outputs"]])
        values, statistics = sample_callbacks(
            *self.callbacks,
            addresses,
            lambda seed: np.random.default_rng(seed).normal(initial_mean, initial_sd),
            parameter_count=len(initial_mean),
            output_count=int(end_offsets[-1]),
            **sampler_options,
        )
        return dict(zip(layout["outputs"], np.split(values, end_offsets[:-1]), strict=True)), statistics


def compile_density(specification: ModelSpecification) -> CompiledDensity:
    """Load the compiled model from the disk cache, or compile it. It accepts any random effects."""
    return _load_density(replace(specification, effects=()))


@cache
def _load_density(specification: ModelSpecification) -> CompiledDensity:
    form = specification.form
    # Sample values identify a form that is defined at run time.
    theta = np.linspace(0.3, 0.8, len(form.parameters))
    sample_values = specification.evaluate_curve(np.linspace(-1, 2, 7), theta).tolist()
    return CompiledDensity(
        compile_graph(
            "pymc_model", specification, (specification.hierarchy, form.parameters, form.is_additive)
        ),
        compile_graph("cell_sums", specification, (specification, sample_values)),
        _compile_callbacks(),
    )
