"""The contract of every entry of `FORMS`, and the forms against independently written formulas."""

import numpy as np
import pytensor.tensor as pt
import pytest

from tests.curves.conftest import TRUE_TRAITS
from woodcast.curves.models.forms import FORMS, PAPER_FORMS
from woodcast.curves.models.laplace import approximate_posterior
from woodcast.curves.models.problem import build_problem
from woodcast.curves.models.specification import ModelSpecification

PAPER_FORMULAS = {
    "EXP2": lambda x, alpha, beta: alpha + beta * np.log(x),
    "KOBLOG2": lambda x, alpha, beta: alpha * np.log(1 + x / beta),
    "MONOD2": lambda x, alpha, beta: alpha * x / (beta + x),
    "NEGEXP2": lambda x, alpha, beta: alpha * (1 - np.exp(-beta * x)),
    "PWR2": lambda x, alpha, beta: alpha * x**beta,
    "PWR3": lambda x, alpha, beta, omega: alpha * x ** (beta - omega / x),
    "ARCH3": lambda x, alpha, beta, omega: alpha / (beta + omega**x),
    "HS3": lambda x, alpha, beta, omega: alpha / (1 + np.exp(-beta * (x - omega))),
    "HSlog3": lambda x, alpha, beta, omega: alpha / (1 + np.exp(-beta * (np.log(x) - omega))),
    "LOG3": lambda x, alpha, beta, omega: alpha / (1 + np.exp(-beta * x + omega)),
    "WEIB3": lambda x, alpha, beta, omega: alpha * (1 - np.exp(-beta * x**omega)),
}
AGES = np.geomspace(0.2, 30, 50)


@pytest.mark.parametrize("hierarchy", ["regularized", "published"])
@pytest.mark.parametrize("form", FORMS)
class TestFormContract:
    def test_numpy_and_pytensor_give_the_same_finite_shape(self, form, hierarchy):
        specification = ModelSpecification(form, hierarchy)
        parameters = np.linspace(0.7, 0.4, len(FORMS[form].priors))
        expected = specification.evaluate_shape(np, AGES, np.log(AGES), parameters)
        x = pt.dvector()
        graph = specification.evaluate_shape(pt, x, pt.log(x), list(map(pt.constant, parameters)))
        assert np.isfinite(expected).all()
        assert graph.eval({x: AGES}, mode="FAST_COMPILE") == pytest.approx(expected)

    def test_laplace_approximation_fits_simulated_data(self, form, hierarchy, small_survey):
        traits = small_survey.traits.set_index("species")
        problem = build_problem(
            ModelSpecification(form, hierarchy), small_survey.heights, traits, TRUE_TRAITS
        )
        approximation = approximate_posterior(problem)
        assert np.isfinite(approximation.theta).all()
        assert 0.2 < approximation.sigma < 0.5  # the true value is 0.25, and a constant curve gives about 0.9


@pytest.mark.parametrize("form", FORMS)
def test_curve_at_the_prior_means_increases_with_age(form):
    theta = np.array([1.0, *(prior.mean for prior in FORMS[form].priors)])
    curve = ModelSpecification(form, "regularized").evaluate_curve(np.log(AGES), theta)
    assert (np.diff(curve) >= 0).all() and curve[-1] > curve[0]


@pytest.mark.parametrize("form", PAPER_FORMS)
def test_form_equals_the_published_formula(form):
    theta = np.array([4.0, 0.7, 0.4])[: len(FORMS[form].parameters)]
    curve = ModelSpecification(form, "published").evaluate_curve(np.log(AGES), theta)
    assert curve == pytest.approx(PAPER_FORMULAS[form](AGES, *theta))


def test_reparameterized_forms_give_the_published_curves():
    alpha, beta, omega = 4.0, 0.7, 0.4
    regularized_parameters = {
        "ARCH3": [np.log(alpha / beta), np.log(beta), -np.log(-np.log(omega))],
        "HSlog3": [np.log(alpha), np.log(beta), beta * omega],
    }
    for form, theta in regularized_parameters.items():
        curve = ModelSpecification(form, "regularized").evaluate_curve(np.log(AGES), np.array(theta))
        assert curve == pytest.approx(PAPER_FORMULAS[form](AGES, alpha, beta, omega))


def test_spline_interpolates_the_slopes_of_its_knots():
    slopes, log_x = np.array([0.9, 0.1, 0.6, 0.3]), np.linspace(-0.5, 1.5, 2001)
    curve = ModelSpecification("SPLINE", "published").evaluate_curve(log_x, np.array([5.0, *slopes]))
    expected = np.interp((log_x[1:] + log_x[:-1]) / 2, np.linspace(0, 1, 4), slopes, right=0)
    assert np.diff(np.log(curve)) / np.diff(log_x) == pytest.approx(expected, abs=1e-3)
    assert curve[-1] == pytest.approx(5.0)
