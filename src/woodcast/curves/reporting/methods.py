"""The report's methods paragraphs."""

from collections.abc import Iterator

from woodcast.curves.config import CurvesStudy, SamplerSettings
from woodcast.curves.evaluation.queries import Tables, list_forms
from woodcast.curves.models.convergence import CHAIN_COUNT, MAX_DIVERGENT_FRACTION, MAX_RHAT, MIN_ESS
from woodcast.curves.models.forms import FORMS
from woodcast.curves.preprocessing.dataset import EFFECT_COLUMNS
from woodcast.reporting.labels import format_column_label

COMPARISON_METHODS = (
    "Each model was graded good, adequate, poor or bad on r², RMSD and absolute MD, by its own study's "
    "thresholds. The consensus is the median of the three grades (Thomas et al. 2019)."
)
_HIERARCHY_DESCRIPTIONS = {
    "published": "As published, species' parameters were positive with normal densities, intercepts and "
    "trait effects had Normal(0, 10) priors, and standard deviations had half-normal priors of scale 2.",
    "regularized": "Unlike in the paper, age was divided by its geometric mean, asymptotes and rates had log "
    "links, a species' parameters were correlated (LKJ prior of shape 2), priors were weakly informative, "
    "and the residual standard deviation was a power of age, whose exponent was estimated before sampling.",
}
_GREEK_LETTERS = {"alpha": "α", "beta": "β", "omega": "ω", "kappa": "κ", "tau": "τ"}
_VALIDATION_LABELS = {"loso": "leave-one-species-out", "kfold": "grouped k-fold"}


def describe_methods(study: CurvesStudy, tables: Tables) -> str:
    sentences = [
        *_describe_model(study, tables),
        *_describe_trait_sets(study, list(tables["performance"]["trait_set"].unique())),
        _describe_sampling(study.sampler),
        *_describe_cross_validation(tables),
        *_describe_combinations(tables),
    ]
    return " ".join(sentences)


def list_equations(study: CurvesStudy, tables: Tables) -> dict[str, str]:
    """Return the models of the heights and of the species, and then each fitted form."""
    is_published = study.hierarchy == "published"
    effects = "".join(f" + u({effect})" for effect in _list_effects(tables))
    equations = {
        "Heights": f"log(height in cm{'' if is_published else ' / base_height'}) = f(x){effects} + ε, where "
        "ε "
        + ("is normal with SD σ" if is_published else "is normal with SD σ·(age / middle age)^γ")
        + (", each u is a normal random effect" if effects else "")
        + ", and x is "
        + ("age in years" if is_published else "age / reference_age (see parameters.csv)")
        + ". Each species has its own curve parameters α, β and ω.",
        "Species' parameters": "θ = intercept + Σ effect × trait + d, where θ is a species' α, β or ω"
        + (", which must be positive" if is_published else " on the scale that the table of parameters gives")
        + ", the sum is over the model's traits, if any, and d is the species' normal deviation.",
    }
    for name in list_forms(tables["performance"]):
        form = FORMS[name]
        equation = form.equation if is_published else form.regularized_equation or form.equation
        for word, letter in _GREEK_LETTERS.items():
            equation = equation.replace(word, letter)
        equations[f"{name} ({form.title})"] = f"f(x) = {equation}"
    return equations


def _list_effects(tables: Tables) -> list[str]:
    return [
        effect for effect in EFFECT_COLUMNS if (tables["parameters"]["parameter"] == f"{effect}:sd").any()
    ]


def _describe_model(study: CurvesStudy, tables: Tables) -> Iterator[str]:
    yield (
        "Log height was modelled as normal about a curve of age, with parameters that vary among species "
        f"(Thomas et al. 2019), for the forms {', '.join(list_forms(tables['performance']))}."
    )
    if effects := _list_effects(tables):
        yield (
            f"Log height had normal random effects of {' and '.join(effects)}, restricted to the contrasts "
            "that no species' curve could reproduce. The uncertainty of the remaining directions was added "
            "to the curves by drawing new effects with the estimated standard deviations."
        )
    yield _HIERARCHY_DESCRIPTIONS[study.hierarchy]


def _describe_trait_sets(study: CurvesStudy, trait_sets: list[str]) -> Iterator[str]:
    if trait_sets == ["none"]:
        return
    specific = [
        f"{_GREEK_LETTERS[parameter]} on {', '.join(map(format_column_label, traits))}"
        for parameter, traits in study.specific or ()
        if traits
    ]
    predictors = {
        "none": "no traits",
        "all": "every trait on every parameter",
        "specific": "; ".join(specific),
    }
    yield (
        f"The trait sets were {', '.join(f'{name} ({predictors[name]})' for name in trait_sets)}. "
        "Positive traits were logged, and numeric traits were z-scaled with the training species."
    )
    if study.hierarchy != "published":
        yield (
            "Trait effects had normal priors whose common scale was estimated from the data. "
            "In predictions, a trait's effect levelled off beyond the training species' range, at a "
            "distance drawn from an exponential distribution with a mean of 1 SD."
        )


def _describe_sampling(sampler: SamplerSettings) -> str:
    retry_text = f", or restarted up to {sampler.retries} times with smaller steps"
    return (
        f"Models were written in PyMC and sampled with nutpie, in {CHAIN_COUNT} chains of {sampler.tune} "
        f"warm-up and at least {sampler.draws} kept draws. Where needed, sampling was extended"
        f"{retry_text if sampler.retries else ''}. A fit that still had R-hat above {MAX_RHAT}, bulk ESS "
        f"below {MIN_ESS} or over {MAX_DIVERGENT_FRACTION:.0%} divergences counted as failed. Predictions "
        "are posterior medians."
    )


def _describe_cross_validation(tables: Tables) -> Iterator[str]:
    for method, folds in tables["diagnostics"].query("validation != 'naive'").groupby("validation")["fold"]:
        yield (
            f"Models were compared by {_VALIDATION_LABELS[method]} cross-validation ({folds.nunique()} "
            "folds), with r², root mean squared deviation (RMSD) and mean deviation (MD, predicted minus "
            "observed) of heights in cm. They were ranked by the continuous ranked probability "
            "score (CRPS) on log height, each species counting once."
        )
    if len(tables["trait_benefit"]):
        yield (
            "Traits were said to help if the 95% paired t interval, over species, of the fall in CRPS "
            "against the same forms without traits lay above zero."
        )


def _describe_combinations(tables: Tables) -> Iterator[str]:
    selection = (
        " whose CRPS was within two standard errors of the lowest; each held-out species was scored with the "
        "models that the other species selected"
    )
    yield (
        "Unmeasured species were predicted by the unweighted average of the quantiles of log height of the "
        f"converged models{selection if len(tables['ranking']) else ''}."
    )
    effects = " and ".join(_list_effects(tables))
    yield (
        "Measured species and any trait effects were described by a mixture of the converged models, with "
        f"weights proportional to exp(elpd{' / D' if effects else ''}), where elpd is the leave-one-out log "
        "predictive density (PSIS-LOO)"
        + (f" and D is Kish's design effect for {effects}." if effects else ".")
    )
