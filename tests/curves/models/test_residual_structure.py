"""The strata of the random effects, against a dense analysis of variance."""

import numpy as np
import pytest
from scipy import linalg

from tests.curves.conftest import validate_tables
from woodcast.curves.models.laplace import approximate_posterior
from woodcast.curves.models.problem import build_problem
from woodcast.curves.models.residual_structure import estimate_residual_structure
from woodcast.curves.models.specification import ModelSpecification
from woodcast.curves.simulate import simulate


def test_strata_equal_a_sequential_analysis_of_variance():
    """There are fewer sites, and more plants, than curve parameters. The published model has no weights."""
    survey = simulate(3, n_species=5, n_heights=200, site_sd=0.2, individual_sd=0.2)
    dataset, _ = validate_tables(survey.heights, survey.traits)
    specification = ModelSpecification("EXP2", "published", dataset.effects)
    original = build_problem(specification, dataset.heights, dataset.traits, {})
    problem = estimate_residual_structure(original)

    root_weight, species = np.sqrt(original.cell_count), np.eye(5)[original.cell_species]
    design = root_weight[:, None] * np.hstack([species, species * original.cell_log_x[:, None]])
    response, curve_basis = root_weight * original.cell_mean, linalg.orth(design)
    basis = curve_basis
    for effect, levels in original.cell_levels.items():
        indicators = root_weight[:, None] * np.eye(levels.max() + 1)[levels]
        wider_basis = linalg.orth(np.hstack([basis, indicators]), rcond=1e-6)
        squares = np.sum((response @ wider_basis) ** 2) - np.sum((response @ basis) ** 2)
        rank, stratum = wider_basis.shape[1] - basis.shape[1], problem.strata[effect]
        assert stratum.mean_square == pytest.approx(squares / rank, rel=1e-4)
        eigenvalues = linalg.svdvals(indicators - curve_basis @ (curve_basis.T @ indicators)) ** 2
        assert stratum.level_weight == pytest.approx(eigenvalues[eigenvalues > 1e-6].mean())
        assert stratum.degrees_of_freedom == pytest.approx(
            min(rank, eigenvalues.sum() ** 2 / np.sum(eigenvalues**2))
        )
        basis = wider_basis
    assert problem.degrees_of_freedom == 200 - (basis.shape[1] - curve_basis.shape[1])
    assert (root_weight * problem.cell_mean) @ curve_basis == pytest.approx(response @ curve_basis)


def test_site_effects_that_follow_age_are_left_to_the_curves():
    survey = simulate(3, n_species=5, n_heights=200)
    specification, traits = (
        ModelSpecification("EXP2", "regularized", ("site",)),
        survey.traits.set_index("species"),
    )
    steeper_heights = survey.heights.assign(height=survey.heights["height"] * survey.heights["age"] ** 0.5)
    problems = [
        estimate_residual_structure(build_problem(specification, heights, traits, {}))
        for heights in (survey.heights, steeper_heights)
    ]
    slope, steeper_slope = (np.exp(approximate_posterior(problem).theta[1]).mean() for problem in problems)
    assert steeper_slope - slope == pytest.approx(0.5, abs=0.02)
    assert problems[1].strata["site"].mean_square == pytest.approx(
        problems[0].strata["site"].mean_square, rel=1e-3
    )
