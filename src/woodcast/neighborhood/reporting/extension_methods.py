"""The methods and equations of survival, similarity and thinning, for the studies that have them."""

from collections.abc import Iterator

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.findings import Tables, format_species

# By the table whose presence calls for the equation.
_EQUATIONS = {
    "survival_tests": (
        "Mortality",
        "ln(−ln(1 − probability of death)) = ln(years) + a(plot) + b₁ ln DBH + b₂ (ln DBH)² + Σ cⱼ Sⱼ, where "
        "the Sⱼ sum DBH / √distance over all, larger and conspecific neighbors. Pooled species also have an "
        "intercept each. The baseline omits the Sⱼ.",
    ),
    "similarity_tests": (
        "Similarity",
        "The likelihood model with λ = l₀ + Σ lⱼ zⱼ ≥ 0 for neighbors of other species, where the zⱼ are the "
        "neighbor's traits and its distances from the focal species. Conspecifics have a λ of their own.",
    ),
    "thinning_stands": (
        "Thinning",
        "value with the removal = value without it × exp(Σ bⱼ ΔSⱼ), where the value is growth or the yearly "
        "hazard of death, ΔSⱼ is the change in a crowding sum, and bⱼ is its coefficient within blocks.",
    ),
}


def list_extension_equations(tables: Tables) -> dict[str, str]:
    return dict(equation for name, equation in _EQUATIONS.items() if name in tables)


def describe_extension_methods(settings: NeighborhoodSettings, tables: Tables) -> Iterator[str]:
    if "survival_tests" in tables:
        censoring = (
            "A stem without a later record counted as dead; harvested stems were censored."
            if settings.survival.absent == "dead"
            else "Missing and harvested stems were censored."
        )
        yield (
            "Death in each census interval was modelled by binomial regression with a complementary log-log "
            "link and the log of the interval as offset, on size, plot and crowding at the interval's start, "
            "both unpenalized (statsmodels) and with a LASSO penalty on nine crowding sums, chosen by AIC "
            f"(glmnet). {censoring} Species with under {settings.survival.min_deaths} deaths or survivals "
            "were pooled. Effects on survival were tested as those on growth, with an intercept for each "
            "block and census."
        )
    if "similarity_tests" in tables:
        yield (
            "A fifth structure made other species' competition linear in their traits and their distances "
            "from the focal species, as far as those were given. Its test took the larger p-value of the "
            "blocks' sign flips and of permutations of the neighbor species."
        )
    if "thinning_stands" in tables:
        yield (
            "The response to thinning was predicted without a refit, from coefficients of crowding sums that "
            "were estimated within blocks. Its intervals come from a jackknife of the blocks and the delta "
            "method; they omit the uncertainty of the values without the removal."
        )


def generate_extension_cautions(tables: Tables) -> Iterator[str]:
    if "survival_performance" in tables:
        scores = tables["survival_performance"]
        if len(species := set(scores["species"]) - set(tables["survival_coefficients"]["species"])):
            yield (
                "The mortality model did not converge, and is not reported, for "
                f"{format_species(sorted(species))}."
            )
    if "similarity_performance" in tables:
        fits = tables["similarity_performance"]
        if not fits["converged"].all():
            species_names = format_species(fits["species"][~fits["converged"]].unique())
            yield (
                "In similarity_performance.csv, some fits did not converge and have no score, for "
                f"{species_names}."
            )
