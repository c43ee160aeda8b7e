"""The compiled density, against an independent implementation of the documented model."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.curves.conftest import TRUE_TRAITS
from tests.curves.models.test_forms import PAPER_FORMULAS
from woodcast.curves.models.density.compilation import get_cache_directory
from woodcast.curves.models.density.compiled import compile_density
from woodcast.curves.models.density.model_inputs import build_model_inputs
from woodcast.curves.models.laplace import approximate_posterior
from woodcast.curves.models.problem import build_problem
from woodcast.curves.models.residual_structure import estimate_residual_structure
from woodcast.curves.models.specification import ModelSpecification
from woodcast.curves.simulate import simulate


def compute_reference_logp(problem, heights, values, coefficients):
    """Evaluate the model of docs/curves.md row by row."""
    specification, parameter_count = problem.specification, len(problem.terms)
    (sigma,), sds, correlations = np.split(values["sds"], [1, 1 + parameter_count])
    correlation = np.eye(parameter_count)
    for (row, column), value in zip(specification.correlated_pairs, correlations, strict=True):
        correlation[row, column] = correlation[column, row] = value
    theta = np.array([values[name] for name in specification.form.parameters])
    row_theta = theta[:, pd.Index(problem.species).get_indexer(heights["species"])]
    prior_sd = problem.coefficient_sd * values.get("trait_scale", 1) ** problem.is_scaled_coefficient
    logp = stats.norm.logpdf(coefficients, problem.coefficient_mean, prior_sd).sum()
    species_distribution = stats.multivariate_normal(cov=correlation * np.outer(sds, sds))
    logp += species_distribution.logpdf((theta - problem.design @ coefficients).T).sum()
    formula = PAPER_FORMULAS[specification.form_name]
    if specification.is_published:
        curve = formula(heights["age"], *row_theta)
        logp += stats.halfnorm.logpdf([sigma, *sds], scale=2).sum()
    else:
        relative_age = heights["age"] / np.exp(problem.scaling.log_reference_age)
        alpha = row_theta[0] if specification.form_name == "EXP2" else np.exp(row_theta[0])
        curve = formula(relative_age, alpha, np.exp(row_theta[1]), *row_theta[2:])
        logp += stats.gamma.logpdf(sds, 2, scale=problem.species_sd / 2).sum()
        logp += stats.halfnorm.logpdf(sigma) + np.linalg.slogdet(correlation)[1]  # LKJ(2)
        logp += stats.halfnorm.logpdf(values["trait_scale"][0], scale=0.5)
    variance = sigma**2
    for stratum, sd in reversed(list(zip(problem.strata.values(), values["effect_sds"], strict=True))):
        variance += stratum.level_weight * sd**2
        degrees = stratum.degrees_of_freedom
        logp += stats.chi2.logpdf(stratum.mean_square, degrees, scale=variance / degrees)
        logp += stats.lognorm.logpdf(sd, 1.0, scale=0.15)
    cells = heights.groupby(["species", "age", *specification.effects], sort=False)
    log_height = np.log(heights["height"])
    deviations = log_height - log_height.groupby(cells.ngroup()).transform("mean")
    row_sd = (
        sigma
        * (heights["age"] / np.sqrt(heights["age"].min() * heights["age"].max())) ** problem.sigma_exponent[0]
    )
    logp += stats.norm.logpdf(problem.cell_mean[cells.ngroup()] + deviations, curve, row_sd).sum()
    return logp + (len(heights) - problem.degrees_of_freedom) * np.log(sigma)


def differentiate_numerically(function, position):
    steps = 1e-6 * np.eye(len(position))
    return [(function(position + step) - function(position - step)) / 2e-6 for step in steps]


@pytest.mark.parametrize(
    "specification",
    [
        ModelSpecification("HS3", "regularized"),
        pytest.param(ModelSpecification("PWR2", "published"), marks=pytest.mark.slow),
        ModelSpecification("HS3", "regularized", ("site", "individual")),
        ModelSpecification("LOG3", "regularized"),
        pytest.param(ModelSpecification("EXP2", "regularized"), marks=pytest.mark.slow),
    ],
    ids=["regularized", "published", "effects", "shared_model", "additive"],
)
def test_compiled_density_equals_the_documented_model(specification):
    """The two differ only by the Jacobian of the reparameterization and by a constant."""
    survey = simulate(3, n_species=4, n_heights=80, individual_sd=0.2, sigma_exponent=-0.3)
    heights = survey.heights.assign(individual=survey.heights[["species", "site", "individual"]].sum(axis=1))
    problem = build_problem(specification, heights, survey.traits.set_index("species"), TRUE_TRAITS)
    problem = estimate_residual_structure(problem)
    merged_problem = problem.merge_levels()
    density = compile_density(specification)
    inputs = build_model_inputs(merged_problem, approximate_posterior(merged_problem))
    (_, table_address), _referenced_arrays = density.bind_data(inputs)
    layout = density.model.layout
    initial_mean = np.hstack([inputs.initial_values[name][0] for name, _, _ in layout["free"]])
    size, output_names = len(initial_mean), layout["outputs"]

    def call_density(position, writes_outputs):
        out = np.empty(size if writes_outputs else 1 + size)
        evaluate = density.model.evaluate.ctypes
        assert evaluate(position.ctypes.data, out.ctypes.data, table_address, writes_outputs) == 0
        return out

    split_offsets = np.cumsum([problem.output_sizes[name] for name in output_names])[:-1]
    differences = []
    for position in np.random.default_rng(0).normal(initial_mean, 0.4, (3, size)):
        logp, *gradient = call_density(position, False)
        expected_gradient = differentiate_numerically(lambda point: call_density(point, False)[0], position)
        assert gradient == pytest.approx(expected_gradient, rel=1e-4, abs=1e-4)
        jacobian = differentiate_numerically(lambda point: call_density(point, True), position)
        values = dict(zip(output_names, np.split(call_density(position, True), split_offsets), strict=True))
        coefficients = problem.coefficient_mean + inputs.coefficient_transform @ values["coefficients"]
        expected_logp = compute_reference_logp(problem, heights, values, coefficients)
        differences.append(logp - np.linalg.slogdet(jacobian)[1] - expected_logp)
    assert np.ptp(differences) < 1e-4


def test_forms_of_one_size_share_a_compiled_model():
    first, second = (compile_density(ModelSpecification(form, "regularized")) for form in ("HS3", "LOG3"))
    assert first.model.evaluate.native_name == second.model.evaluate.native_name
    assert first.cell_sums.evaluate.native_name != second.cell_sums.evaluate.native_name


def test_unwritable_cache_falls_back_to_a_temporary_directory(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("WOODCAST_CACHE", str(tmp_path / "file"))
    directory = get_cache_directory()
    assert directory.is_dir() and not directory.is_relative_to(tmp_path)
