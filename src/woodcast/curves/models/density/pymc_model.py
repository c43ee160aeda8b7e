"""The PyMC model. One compilation serves every study, trait set and fold, and all forms of the same size.

    log height ~ Normal(curve(age; theta[species]) + site and individual effects, sigma age^exponent)
    theta[species] ~ Normal(intercept + traits x effects, sds and correlations)
    effects ~ Normal(0, trait scale x their prior SD)

The site and individual effects are integrated out. `residual_structure` splits the heights into contrasts
among their levels, which inform only their SDs, and a remainder that informs the curves.

A species with few ages gives a funnel with `sd`; one with many gives a curved ridge between alpha and the
other parameters. Neither a centered nor a non-centered parameterization suits both. So each theta is sampled
as a z-score under a Gaussian approximation of its conditional posterior. The density includes the Jacobian,
so the posterior is exactly the one above.

A Gaussian factor in a value v is given in canonical form: exp(linear_term v - precision v^2 / 2).
"""

from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt

from woodcast.curves.models.density import cell_sums
from woodcast.curves.models.density.pytensor_adapter import Graph
from woodcast.curves.models.problem import (
    EFFECT_SD_MEDIAN,
    LKJ_SHAPE,
    PUBLISHED_SD_SCALE,
    SD_GAMMA_SHAPE,
    SIGMA_SCALE,
    TRAIT_SCALE_SD,
)
from woodcast.curves.models.specification import ModelSpecification


def build_graph(specification: ModelSpecification) -> Graph:
    """Return the graph of logp and its gradient, with the deterministics as its outputs."""
    model = build_model(specification)
    logp, free_variables = model.logp(), model.value_vars
    gradients: Any = pytensor.grad(logp, free_variables)
    flat_results = pt.concatenate([value.ravel() for value in (logp, *gradients)])
    data_variables = [variable.type(name=variable.name) for variable in model.data_vars]
    results, *outputs = pytensor.graph.clone_replace(
        [flat_results, *model.replace_rvs_by_values(model.deterministics)],
        dict(zip(model.data_vars, data_variables, strict=True)),
    )
    names = [variable.name for variable in model.deterministics]
    return Graph(free_variables, data_variables, [results], dict(zip(names, outputs, strict=True)))


def _declare_data(name: str, ndim: int = 1, dtype: str = "float64") -> Any:
    """Add a placeholder to the current model. `model_inputs.build_model_inputs` supplies its value."""
    return pm.Data(name, np.ones((2,) * ndim, dtype=dtype))


def build_model(specification: ModelSpecification) -> Any:
    """Return the model with placeholder data. Its deterministics are the values saved from each draw."""
    names, is_published = specification.form.parameters, specification.is_published
    with pm.Model(check_bounds=False) as model:
        # The gradient of a scalar plus these zeros is one sum over species, instead of one sum for each use.
        zeros = _declare_data("species_zeros")

        coefficients, coefficient_logp = _add_coefficients(is_published)
        logp_terms = [coefficient_logp]

        sigma = pm.HalfNormal("sigma", PUBLISHED_SD_SCALE if is_published else SIGMA_SCALE)
        expected, sd = {}, {}
        for name in names:
            offset, design = _declare_data(f"{name}_offset"), _declare_data(f"{name}_design", 2)
            expected[name] = offset + design @ coefficients
            if is_published:
                sd[name] = pm.HalfNormal(f"{name}_sd", PUBLISHED_SD_SCALE)
            else:
                sd[name] = pm.Gamma(f"{name}_sd", SD_GAMMA_SHAPE, _declare_data(f"{name}_sd_rate", 0))
        factor, correlations, correlation_logp_terms = _add_correlations(specification)
        logp_terms += correlation_logp_terms
        pm.Deterministic("sds", pt.stack([sigma, *sd.values(), *correlations]))

        theta: dict[str, Any] = {}
        innovations: dict[int, Any] = {}
        jacobians = []

        def add_species_parameter(name: str, precision: Any, linear_term: Any) -> None:
            """Add theta[name], conditional on the parameters that were added before it."""
            z = pm.Flat(f"z_{name}", shape=zeros.shape)
            row = names.index(name)
            prior_mean, prior_sd = expected[name], sd[name] * factor[row][row] + zeros
            for column in factor[row].keys() - {row}:
                prior_mean += (sd[name] * factor[row][column] + zeros) * innovations[column]
            value, jacobian = _transform_z_score(
                z, prior_mean, prior_sd, precision, linear_term, is_published
            )
            innovations[row] = (value - prior_mean) / prior_sd
            theta[name] = pm.Deterministic(name, value)
            jacobians.append(jacobian / prior_sd)

        for name in reversed(names[1:]):
            linear_term = _declare_data(f"{name}_linear_term")
            for other in names:
                if other in theta:
                    linear_term += _declare_data(f"{name}_on_{other}") * theta[other]
                if specification.correlated_pairs or (other != name and other not in theta):
                    linear_term += _declare_data(f"{name}_on_expected_{other}") * expected[other]
            add_species_parameter(name, _declare_data(f"{name}_precision"), linear_term)

        # Given the other parameters, alpha's likelihood is exact.
        addresses = _declare_data("cell_sums_addresses", dtype="uint64")
        products, second_sum = cell_sums.call_graph(addresses, [theta[name] for name in names[1:]])
        if specification.form.is_additive:
            squares, constant = _declare_data("species_weight"), second_sum
        else:
            squares, constant = second_sum, _declare_data("species_squares")
        weight = 1 / sigma**2 + zeros
        if is_published or specification.form.is_additive:
            add_species_parameter("alpha", squares * weight, products * weight)
        else:
            precision = products**2 / squares * weight
            add_species_parameter("alpha", precision, precision * pt.log(products / squares))
        alpha = specification.invert_link(pt, 0, theta["alpha"])
        deviance = weight * (constant + alpha * (squares * alpha - 2 * products))
        deviance += sum(innovation**2 for innovation in innovations.values())
        logp_terms.append(pt.sum(pt.log(pt.mul(*jacobians)) - 0.5 * deviance))

        # The remainder of the heights' normal likelihood, which does not depend on the curves.
        within_cell_squares = _declare_data("within_cell_squares", 0)
        degrees_of_freedom = _declare_data("degrees_of_freedom", 0)
        logp_terms.append(-degrees_of_freedom * pt.log(sigma) - 0.5 * within_cell_squares / sigma**2)
        logp_terms.append(_add_strata(sigma))
        pm.Potential("density", pt.add(*logp_terms))
    return model


def _add_coefficients(is_published: bool) -> tuple[Any, Any]:
    """Return the intercepts and trait effects, standardized and rotated, and their log prior."""
    precision, linear_term = (_declare_data(f"coefficient_{name}") for name in ("precision", "linear_term"))
    prior_sd: Any = 1.0
    if not is_published:
        # The absolute value of a normal variable is half-normal. It mixes faster near 0 than its logarithm.
        signed_scale = pm.Normal("signed_trait_scale", 0.0, TRAIT_SCALE_SD)
        pm.Deterministic("trait_scale", pt.abs(signed_scale)[None])
        prior_sd = 1 + _declare_data("coefficient_is_scaled") * (signed_scale - 1)
    z = pm.Flat("z_coefficients", shape=precision.shape) * pt.sign(prior_sd)  # keeps the density smooth at 0
    coefficients, jacobian = _transform_z_score(
        z, 0.0, abs(prior_sd), precision, linear_term, is_positive=False
    )
    logp = pt.log(jacobian / abs(prior_sd)) - 0.5 * (coefficients / prior_sd) ** 2
    return pm.Deterministic("coefficients", coefficients), pt.sum(logp)


def _add_strata(sigma: Any) -> Any:
    """Add the SD of each random effect, and return the chi-squared log likelihood of their strata."""
    level_weights = _declare_data("stratum_level_weights", 2)  # (stratum, effect)
    sd = pm.LogNormal("effect_sd", np.log(EFFECT_SD_MEDIAN), 1.0, shape=level_weights.shape[:1])
    pm.Deterministic("effect_sds", sd)
    variance = sigma**2 + pt.sum(level_weights * sd**2, axis=1)
    deviance = pt.log(variance) + _declare_data("stratum_mean_square") / variance
    return -0.5 * pt.sum(_declare_data("stratum_degrees_of_freedom") * deviance)


def _add_correlations(specification: ModelSpecification) -> tuple[list[dict[int, Any]], list[Any], list[Any]]:
    """Return the correlation matrix's upper triangular factor by row, its correlations and their log priors.

    The free variables are Fisher's z of the partial correlations, which are independent under the LKJ prior.
    """
    size = len(specification.form.parameters)
    factor: list[dict[int, Any]] = [{row: 1.0} for row in range(size)]
    logp_terms = []
    for row, column in reversed(specification.correlated_pairs):
        z = pm.Flat(f"z_correlation_{row}_{column}")
        factor[row][column], factor[row][row] = factor[row][row] * pt.tanh(z), factor[row][row] / pt.cosh(z)
        logp_terms.append(-(2 * LKJ_SHAPE + column - 1) * pt.log(pt.cosh(z)))
    correlations = [
        sum(factor[row][index] * factor[column][index] for index in range(column, size))
        for row, column in specification.correlated_pairs
    ]
    return factor, correlations, logp_terms


def _transform_z_score(
    z: Any, prior_mean: Any, prior_sd: Any, precision: Any, linear_term: Any, is_positive: bool
) -> tuple[Any, Any]:
    """Return the value with z-score `z` under the prior times a Gaussian factor, and d value / d z.

    With `is_positive` the normal prior is truncated at 0 without renormalization, as in the paper's model.
    """
    prior_precision = 1 / prior_sd**2
    variance = 1 / (precision + prior_precision)
    mean = variance * (linear_term + prior_mean * prior_precision)
    if is_positive:
        mode = 0.5 * (mean + pt.sqrt(mean**2 + 4 * variance))
        scale = pt.sqrt(variance / (variance + mode**2))
        value = mode * pt.exp(scale * z)
        jacobian = scale * value
    else:
        jacobian = pt.sqrt(variance)
        value = mean + jacobian * z
    return value, jacobian
