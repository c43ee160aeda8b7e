"""The fused optimiser against SciPy, and the fits against a simulator's truth."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares

from tests.neighborhood.forests import IGNORE_NOTES, NAMED_SPECIES, SMALL_DESIGN, simulate_commonest_species
from woodcast.neighborhood.config import LikelihoodSettings
from woodcast.neighborhood.models.likelihood.design import CrowdingDesign
from woodcast.neighborhood.models.likelihood.problem import MAX_STEPS, LikelihoodProblem
from woodcast.neighborhood.models.likelihood.structures import fit_structures, select_best_structure
from woodcast.neighborhood.models.likelihood.tables import build_likelihood_tables
from woodcast.neighborhood.simulate import ForestDesign

pytestmark = IGNORE_NOTES


def fit_all_trees(neighborhoods, named_species=NAMED_SPECIES, **settings):
    return fit_structures(
        CrowdingDesign(neighborhoods, named_species),
        np.ones(len(neighborhoods), bool),
        LikelihoodSettings(**settings),
    )


def replace_columns(neighborhoods, **columns):
    return replace(neighborhoods, trees=neighborhoods.trees.assign(**columns))


@pytest.fixture(scope="module")
def neighborhoods():
    return simulate_commonest_species(1, SMALL_DESIGN)[0]


@pytest.fixture(scope="module")
def large_forest():
    return simulate_commonest_species(2, ForestDesign(plots=8, width_m=150, length_m=150))


def test_reaches_scipys_optimum(neighborhoods):
    tree, is_conspecific = (
        neighborhoods.repeat_per_pair(np.arange(len(neighborhoods))),
        neighborhoods.species_codes == neighborhoods.neighbor_species.index(neighborhoods.species),
    )
    size, distance, climate = (
        np.exp(neighborhoods.log_size),
        np.exp(neighborhoods.log_distance),
        neighborhoods.get_column("covariate:temperature_c"),
    )

    def compute_residuals(parameters):
        gmax, x0, xb, optimum, width, alpha, beta, con, het = parameters
        crowding = np.bincount(
            tree, np.where(is_conspecific, con, het) * size**alpha / distance**beta, len(neighborhoods)
        )
        effects = np.log(neighborhoods.dbh / x0) ** 2 / xb**2 + (climate - optimum) ** 2 / width**2
        return gmax * np.exp(-effects / 2 - crowding) - neighborhoods.growth

    expected = least_squares(
        compute_residuals, [6, 30, 1, 6, 3, 1.5, 0.7, 0.03, 0.01], x_scale="jac", ftol=1e-13
    )
    actual = fit_all_trees(neighborhoods)["conspecific"]
    assert actual.nll == pytest.approx(
        len(neighborhoods) / 2 * (1 + np.log(4 * np.pi * expected.cost / len(neighborhoods))), abs=1e-4
    )
    assert actual.nll == pytest.approx(
        actual.model.compute_negative_log_likelihood(neighborhoods, neighborhoods.dbh > 0), abs=1e-8
    )
    np.testing.assert_allclose(actual.model.competition, expected.x[-2:], rtol=1e-2)
    assert actual.aicc == pytest.approx(2 * actual.nll + 22 + 2 * 11 * 12 / (len(neighborhoods) - 12))


def test_recovers_the_true_parameters(large_forest):
    neighborhoods, truth = large_forest
    fits = fit_all_trees(neighborhoods)
    assert select_best_structure(fits, "aicc") in {"conspecific", "species"}
    estimates = fits["conspecific"].model.get_parameters()
    for name, value in truth.drop("species").items():
        assert estimates[name] == pytest.approx(value, rel=0.2), name
    assert not fits["conspecific"].at_bound and not fits["conspecific"].unidentified


def test_recovers_a_variance_that_follows_size(large_forest):
    neighborhoods = large_forest[0]
    mean = fit_all_trees(neighborhoods)["conspecific"].model.predict(neighborhoods)
    noisy = replace_columns(
        neighborhoods,
        growth_mm=mean + np.random.default_rng(0).normal(0, 0.3 * (neighborhoods.dbh / 10) ** 0.6),
    )
    constant, size_dependent = (
        fit_all_trees(noisy, variance=variance)["conspecific"] for variance in ("constant", "size")
    )
    assert (size_dependent.model.sigma, size_dependent.model.sigma_power) == pytest.approx(
        (0.3, 0.6), abs=0.06
    )
    assert (
        size_dependent.converged
        and size_dependent.parameter_count == constant.parameter_count + 1
        and size_dependent.aicc < constant.aicc - 100
    )
    assert size_dependent.nll == pytest.approx(
        size_dependent.model.compute_negative_log_likelihood(noisy, noisy.dbh > 0)
    )


def test_flags_parameters_at_a_bound_or_unidentified(neighborhoods):
    assert "alpha" in fit_all_trees(neighborhoods, bounds={"alpha": [0, 0.5]})["conspecific"].at_bound
    noise = replace_columns(
        neighborhoods, growth_mm=np.random.default_rng(0).normal(2, 0.5, len(neighborhoods))
    )
    fits = fit_all_trees(noise)
    assert select_best_structure(fits, "aicc") == "none"
    assert {"alpha", "beta"} <= {*fits["equivalent"].unidentified, *fits["equivalent"].at_bound}


def test_a_class_that_never_occurs_is_neither_counted_nor_reported(neighborhoods):
    fits = fit_all_trees(neighborhoods, named_species=neighborhoods.neighbor_species)
    assert fits["species"].parameter_count == 6 + 3 + 3
    assert "lambda:OTHR" not in set(build_likelihood_tables(fits)["parameters"]["parameter"])


def test_covariate_with_two_values_is_omitted(neighborhoods):
    fits = fit_all_trees(neighborhoods.select_trees(neighborhoods.trees["plot"].to_numpy() != "P01"))
    assert fits["none"].model.climate == {} and fits["none"].parameter_count == 4


def test_unconverged_fit_is_not_ranked(neighborhoods, monkeypatch):
    find_local_optimum = LikelihoodProblem.find_local_optimum

    def stop_after_one_step(self, structure, start, weights, tolerance, max_steps=MAX_STEPS):
        max_steps = 1 if structure in {"conspecific", "species"} else max_steps
        return find_local_optimum(self, structure, start, weights, tolerance, max_steps)

    monkeypatch.setattr(LikelihoodProblem, "find_local_optimum", stop_after_one_step)
    fits = fit_all_trees(neighborhoods)
    assert fits["conspecific"].aicc < fits["equivalent"].aicc and not fits["conspecific"].converged
    assert select_best_structure(fits, "aicc") == "equivalent"
    delta_aicc = build_likelihood_tables(fits)["likelihood_fits"]["delta_aicc"]
    assert delta_aicc.isna().tolist() == [False, False, True, True]


def test_noise_in_a_small_sample_gives_a_bounded_curve():
    neighborhoods, _ = simulate_commonest_species(1, SMALL_DESIGN)
    settings = LikelihoodSettings()
    for seed in range(20):
        rng = np.random.default_rng(seed)
        growth = rng.lognormal(0, 1, len(neighborhoods))
        noisy = replace(neighborhoods, trees=neighborhoods.trees.assign(growth_mm=growth))
        is_training = rng.permutation(len(noisy)) < 30
        for fit in fit_structures(CrowdingDesign(noisy, NAMED_SPECIES), is_training, settings).values():
            assert fit.model.gmax <= 20 * growth[is_training].max()
            assert fit.model.predict(noisy).max() <= growth[is_training].max()
