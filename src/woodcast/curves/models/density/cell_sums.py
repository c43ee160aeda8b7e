"""The part of the PyMC model that depends on the form: sums over each species' cells, with their derivatives.

Given the other parameters a curve is linear in alpha, so a species' residual sum of squares is
constant - 2 products alpha + squares alpha^2. Two of those three sums depend on the form's shape. They are
compiled separately, so that the forms share the much larger remainder of the model.
"""

from typing import Any

import pytensor
import pytensor.tensor as pt
from pytensor.gradient import disconnected_grad

from woodcast.curves.models.density.pytensor_adapter import CallCompiled, Graph
from woodcast.curves.models.specification import ModelSpecification


def build_graph(specification: ModelSpecification) -> Graph:
    """Return the graph of the two sums, each followed by its derivatives in beta, omega and so on.

    The sums are products and constant for an additive form, and otherwise products and squares.
    """
    theta = [pt.dvector(name) for name in specification.form.parameters[1:]]
    x, log_x, weight, mean = (pt.dvector(f"cell_{name}") for name in ("x", "log_x", "weight", "mean"))
    species = pt.vector("cell_species", dtype="uint32")

    natural = [specification.invert_link(pt, index, value) for index, value in enumerate(theta, start=1)]
    link_derivatives: Any = pytensor.grad(pt.sum(pt.add(*natural)), theta)
    cell_parameters = [value[species] for value in natural]
    shape = specification.evaluate_shape(pt, x, log_x, cell_parameters)
    natural_derivatives: Any = pytensor.grad(pt.sum(shape), cell_parameters)
    derivatives = [
        outer * inner[species] for outer, inner in zip(natural_derivatives, link_derivatives, strict=True)
    ]

    if specification.form.is_additive:
        summands = [(mean - shape, -1.0), ((mean - shape) ** 2, 2 * (shape - mean))]
    else:
        summands = [(shape * mean, mean), (shape * shape, 2 * shape)]
    sums = [
        pt.zeros_like(theta[0])[species].inc(weight * values)
        for summand, slope in summands
        for values in (summand, *(slope * derivative for derivative in derivatives))
    ]
    return Graph(free=theta, data=[x, log_x, weight, mean, species], results=sums)


def call_graph(addresses: Any, theta: list[Any]) -> list[Any]:
    """Return the two sums of a compiled `build_graph`, as differentiable functions of `theta`.

    The derivatives enter through terms whose value is zero, so the gradient needs no pass over the cells.
    """
    size = 1 + len(theta)
    rows = disconnected_grad(CallCompiled(2 * size)(addresses, pt.stack(theta)))
    deviations = [value - disconnected_grad(value) for value in theta]
    return [
        rows[first] + sum(rows[first + offset] * deviation for offset, deviation in enumerate(deviations, 1))
        for first in (0, size)
    ]
