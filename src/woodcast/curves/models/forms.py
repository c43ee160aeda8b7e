"""The registry of curve forms. Each entry of `FORMS` gives log height as a function of age.

A formula is written once for NumPy and PyTensor: its argument `xp` is the array module. This module imports
neither, so that the config can list the forms without their import time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import log
from typing import Any, Literal

PARAMETER_NAMES = ("alpha", "beta", "omega", "kappa", "tau")

# (xp, x, log_x, beta, omega, ...) -> the factor or summand of alpha. x is the scaled age.
type ShapeFunction = Callable[..., Any]

# Increasing functions from the link scale, on which species are normally distributed, to the parameter.
INVERSE_LINKS: dict[str, Callable[[Any, Any], Any]] = {
    "identity": lambda xp, value: value,
    "log": lambda xp, value: xp.exp(value),
    "loglog": lambda xp, value: xp.exp(-xp.exp(-value)),
}


@dataclass(frozen=True)
class Prior:
    """The regularized prior of one parameter, on its link scale and for relative age.

    mean, sd: of the intercept.
    species_sd: the prior mean of the SD among species.
    compute_sd_factor: a multiplier of both SDs, from the minimum and maximum training x.
    """

    link: Literal["identity", "log", "loglog"]
    mean: float
    sd: float
    species_sd: float
    compute_sd_factor: Callable[[float, float], float] = lambda min_x, max_x: 1.0


@dataclass(frozen=True)
class Form:
    """The interface of every form: log height is alpha * shape, or alpha + shape if `is_additive`.

    priors: of beta, omega, and so on. The mean of alpha's prior is computed from the training heights.
    alpha_sd: the prior SD of alpha's intercept.
    regularized_shape: a reparameterization for the regularized hierarchy, if the paper's has a ridge.
    regularized_equation: the equation with `regularized_shape`.
    normalizes_log_age: whether log x is scaled to run from 0 to 1 over the training ages.
    """

    title: str
    equation: str
    shape: ShapeFunction
    priors: tuple[Prior, ...]
    alpha_sd: float = 0.3
    is_additive: bool = False
    regularized_shape: ShapeFunction | None = None
    regularized_equation: str | None = None
    normalizes_log_age: bool = False
    in_paper: bool = True

    @property
    def parameters(self) -> tuple[str, ...]:
        return PARAMETER_NAMES[: 1 + len(self.priors)]


def _evaluate_monotone_spline(xp: Any, x: Any, log_x: Any, *slopes: Any) -> Any:
    """Return exp of a quadratic spline whose slope is interpolated between evenly spaced knots.

    The result is 1 from the maximum training age on. The first slope continues below the minimum.
    """
    interval_count = len(slopes) - 1

    def integrate_hat_function(knot: int, lower_limit: Any) -> Any:
        offset = xp.clip(lower_limit * interval_count - knot, -1.0, 1.0)
        return (0.5 - offset + 0.5 * offset * xp.abs(offset)) / interval_count

    clipped_log_x = xp.clip(log_x, 0.0, 1.0)
    integral = slopes[0] * xp.maximum(-log_x, 0.0)
    for knot, slope in enumerate(slopes):
        area_above_range = 0.5 / interval_count if knot == interval_count else 0.0
        integral = integral + slope * (integrate_hat_function(knot, clipped_log_x) - area_above_range)
    return xp.exp(-integral)


def _compute_extended_power_sd_factor(min_x: float, max_x: float) -> float:
    """Offset the size of log(x) / x, which omega multiplies and which is unbounded as x approaches 0."""
    return 1 / max(1.0, -log(min_x) / min_x)


FORMS: dict[str, Form] = {
    "EXP2": Form(
        "Exponential",
        "alpha + beta log x",
        lambda xp, x, log_x, beta: beta * log_x,
        (Prior("log", log(0.6), 1.0, 0.4),),
        alpha_sd=1.5,
        is_additive=True,
    ),
    "KOBLOG2": Form(
        "Kobayashi logarithmic",
        "alpha log(1 + x / beta)",
        lambda xp, x, log_x, beta: xp.log1p(x / beta),
        (Prior("log", log(0.005), 3.0, 0.8),),
        alpha_sd=0.7,
    ),
    "MONOD2": Form(
        "Monod",
        "alpha x / (beta + x)",
        lambda xp, x, log_x, beta: x / (beta + x),
        (Prior("log", log(0.2), 1.5, 0.5),),
    ),
    "NEGEXP2": Form(
        "Negative exponential",
        "alpha (1 - exp(-beta x))",
        lambda xp, x, log_x, beta: 1 - xp.exp(-beta * x),
        (Prior("log", log(3.0), 1.2, 0.4),),
    ),
    "PWR2": Form(
        "Power",
        "alpha x^beta",
        lambda xp, x, log_x, beta: xp.exp(beta * log_x),
        (Prior("log", log(0.15), 1.0, 0.4),),
    ),
    "PWR3": Form(
        "Extended power",
        "alpha x^(beta - omega / x)",
        lambda xp, x, log_x, beta, omega: xp.exp((beta - omega / x) * log_x),
        (
            Prior("log", log(0.15), 1.0, 0.4),
            Prior("identity", 0.0, 0.5, 0.1, _compute_extended_power_sd_factor),
        ),
    ),
    "ARCH3": Form(
        "Archibald",
        "alpha / (beta + omega^x)",
        lambda xp, x, log_x, beta, omega: 1 / (beta + xp.exp(xp.log(omega) * x)),
        (Prior("log", 0.0, 1.2, 0.4), Prior("loglog", -log(2.0), 0.5, 0.25)),
        regularized_shape=lambda xp, x, log_x, beta, omega: beta / (beta + xp.exp(xp.log(omega) * x)),
        regularized_equation="alpha beta / (beta + omega^x)",
    ),
    "HS3": Form(
        "Hillslope",
        "alpha / (1 + exp(-beta (x - omega)))",
        lambda xp, x, log_x, beta, omega: 1 / (1 + xp.exp(-beta * (x - omega))),
        (Prior("log", log(2.0), 0.5, 0.25), Prior("identity", 0.0, 0.5, 0.2)),
    ),
    "HSlog3": Form(
        "Hillslope log",
        "alpha / (1 + exp(-beta (log x - omega)))",
        lambda xp, x, log_x, beta, omega: 1 / (1 + xp.exp(-beta * (log_x - omega))),
        (Prior("log", 0.0, 0.7, 0.3), Prior("identity", -1.0, 1.2, 0.4)),
        regularized_shape=lambda xp, x, log_x, beta, omega: 1 / (1 + xp.exp(-beta * log_x + omega)),
        regularized_equation="alpha / (1 + exp(-beta log x + omega))",
    ),
    "LOG3": Form(
        "Logistic",
        "alpha / (1 + exp(-beta x + omega))",
        lambda xp, x, log_x, beta, omega: 1 / (1 + xp.exp(-beta * x + omega)),
        (Prior("log", log(2.0), 0.5, 0.25), Prior("identity", 0.0, 1.2, 0.4)),
    ),
    "WEIB3": Form(
        "Cumulative Weibull",
        "alpha (1 - exp(-beta x^omega))",
        lambda xp, x, log_x, beta, omega: 1 - xp.exp(-beta * xp.exp(omega * log_x)),
        (Prior("log", log(1.8), 0.7, 0.3), Prior("log", log(0.6), 0.7, 0.25)),
    ),
    "SPLINE": Form(
        "Monotone spline",
        "alpha exp(-s(log x)), s a falling quadratic spline with slopes beta, omega, kappa, tau",
        _evaluate_monotone_spline,
        (Prior("log", log(0.4), 1.0, 0.4),) * 4,
        normalizes_log_age=True,
        in_paper=False,
    ),
}

PAPER_FORMS = tuple(name for name, form in FORMS.items() if form.in_paper)
