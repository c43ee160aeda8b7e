"""The methods paragraph and the citations of a study's report section."""

from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.findings import Tables
from woodcast.neighborhood.models.training_sets import MAX_PLOT_GROUPS
from woodcast.neighborhood.preprocessing.columns import format_years
from woodcast.reporting.labels import format_column_label

CITATIONS = [
    "Graham, S. I. et al. (2021). Regularized regression: a new tool for investigating and predicting tree "
    "growth. Data and code: doi:10.5281/zenodo.5512791.",
    "The LASSO is solved by glmnet (Friedman, Hastie and Tibshirani), through glmstar.",
]

_CROWDING_SUM = "Σ (neighbor DBH / 10 cm)^α / (distance in m)^β"
EQUATIONS = {
    "Block tests": f"ln(mean growth) = a(block) + s(ln DBH) + b × {_CROWDING_SUM}, where a is an intercept "
    "for each block of ground, s is a cubic spline, b is the tested coefficient, and (α, β) is (1, 0.5), "
    "(1, 1) or (2, 0.5). For the questions about species, the sum is over one species, and sums over all "
    "neighbors are further terms.",
    "Likelihood model": "growth = gmax × exp(−½ (ln(DBH / X0) / Xb)²) × Π exp(−½ ((covariate − optimum) / "
    "width)²) × exp(−C × Σ λ × (neighbor DBH / 10 cm)^α / (distance in m)^β), where gmax is the "
    "growth under the best conditions in mm a year, X0 the DBH of fastest growth, Xb the width of that peak, "
    "C the sensitivity to crowding, and λ the strength of the neighbor's class. Errors have the SD σ. "
    "The tables call α, β and σ alpha, beta and sigma.",
    "LASSO of pairs": "√(growth / first DBH) = b₀ + Σ bⱼ xⱼ for each pair of a tree and a neighbor, where "
    "the xⱼ are the neighbor's species, DBH and distance, the basal area of each species and of all, and the "
    "covariates.",
    "LASSO of trees": "√growth = b₀ + Σ bⱼ xⱼ, where the xⱼ are functions of DBH and the covariates, an "
    f"indicator for each plot, and crowding sums {_CROWDING_SUM}. The baseline omits the crowding sums.",
    "Ensemble": "growth = Σ wₘ × prediction of model m, where the weights wₘ are not negative and sum to 1.",
}


def describe_methods(settings: NeighborhoodSettings, covariates: list[str], tables: Tables) -> str:
    census, lasso, uncertainty = settings.census, settings.lasso, settings.uncertainty
    size_descriptions = {
        "start": "Focal trees and neighbors entered at their size when the interval opened; a "
        f"neighbor needed a live measurement within {format_years(census.neighbor_window_years)} of it.",
        "stem_map": "Focal trees and neighbors, dead or alive, entered at the size in the stem map.",
    }
    split_descriptions = {
        "random": "at random within plots",
        "block": f"in blocks of about {settings.split_block_size_m:g} m",
        "plot": "by whole plot",
        "column": "as given in the data",
    }
    sentences = [
        "We modelled annual diameter growth between a stem's first and last live measurement, following "
        f"Graham et al. (2021), for species with at least {census.min_focal_trees} focal trees "
        f"{settings.radius:g} m or more from the edge.",
        f"Neighbors were stems within {settings.radius:g} m"
        + (f" and of at least {census.min_neighbor_dbh_cm:g} cm" if census.min_neighbor_dbh_cm else "")
        + (
            f", with distances under {census.min_distance_m:g} m raised to that."
            if census.min_distance_m
            else "."
        ),
        size_descriptions[census.sizes],
        f"Shrinking trees were {'kept' if census.shrinking == 'keep' else 'dropped'}; growth over "
        f"{census.max_growth_mm:g} mm a year, shrinkage over {census.max_shrinkage_mm:g} mm a year"
        + (f", losses of over {census.max_loss:.0%} of DBH" if census.max_loss < 1 else "")
        + " and resprouts were left out.",
        f"Neighbor species with under {settings.pooling.min_pairs} pairs, or beyond the "
        f"{settings.pooling.max_species} commonest, were pooled.",
        f"Trees were divided into {tables['performance']['split'].nunique()} test sets "
        f"{split_descriptions[settings.splits.by]}.",
        "In each training set, growth was fitted by maximum likelihood as a product of a lognormal size "
        "effect, "
        + (f"Gaussian effects of {', '.join(map(format_column_label, covariates))}, " if covariates else "")
        + "and an exponential crowding effect, with normal errors "
        + (
            "of constant variance."
            if settings.likelihood.variance == "constant"
            else "whose SD was a power of DBH."
        ),
        "Four structures (no, equivalent, conspecific and species-specific competition) were compared by "
        f"AICc and by {settings.folds}-fold cross-validation.",
        "A LASSO of the signed root of growth over first DBH, with a row per pair, was cross-validated "
        f"{lasso.repeats} times with folds of {'whole trees' if lasso.fold_by == 'trees' else 'rows'}; "
        f"inference used lambda.1se and prediction lambda.{lasso.predict_at}.",
        "Beyond the paper, a LASSO with a row per tree used size, covariates, plots and crowding sums, and "
        "an ensemble weighted it and the four structures by their out-of-fold errors within the training "
        "set.",
    ]
    sentences.append("The same LASSO without crowding sums was the baseline of size and plot.")
    if (tested := tables["neighbor_tests"]["p_value"].notna()).any():
        side_range = tables["neighbor_tests"]["block_size_m"][tested].agg(["min", "max"])
        sides = " to ".join(dict.fromkeys(f"{side:.0f}" for side in side_range))
        sentences.append(
            "Effects of crowding, of neighbor species and of conspecifics were tested on all focal trees, in "
            f"quasi-Poisson models of growth with an intercept for each block of about {sides} m, a spline "
            "in log DBH and any covariates that varied within blocks. Growth was first winsorized within "
            "size classes. The statistic was the largest studentized score among the crowding sums, and its "
            f"null distribution came from {uncertainty.permutations} random sign flips of the blocks' "
            "leverage-corrected scores. Intervals for effect sizes invert that test. Across species, the "
            "false discovery rate was held at 5% (Benjamini and Hochberg)."
        )
    if uncertainty.resamples:
        schemes = " or, for some species, of ".join(sorted(tables["competition"]["resampled"].unique()))
        sentences.append(
            "Intervals for the likelihood model's competition coefficients are expanded percentiles of "
            f"{uncertainty.resamples} resamples of {schemes}."
        )
    if len(tables.get("extrapolation", [])):
        sentences.append(
            f"Extrapolation was judged by withholding whole plots, in at most {MAX_PLOT_GROUPS} groups."
        )
    return " ".join(sentences)
