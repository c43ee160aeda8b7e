"""The header and definition of every column of the curves' tables."""

from woodcast.reporting.specs import ColumnSpec

_METRIC_LABELS = {"r2": "r²", "rmsd": "RMSD", "md": "MD"}


def _define_estimate(name: str, label: str, definition: str) -> dict[str, tuple[str, str]]:
    """Define a posterior median and the limits of its interval."""
    return {name: (label, definition)} | _define_limits(f"{name}_", label[0].lower() + label[1:])


def _define_limits(prefix: str, quantity: str, level: int = 90) -> dict[str, tuple[str, str]]:
    return {
        f"{prefix}{side}_{level}": (
            f"{side.capitalize()} {level}%",
            f"The {side} limit of the {level}% interval of the {quantity}.",
        )
        for side in ("lower", "upper")
    }


_LABELS = {
    "study": ("Study", "The study's name in the config."),
    "data_set": ("Data set", "The name of the predicted data set in `validate_on`."),
    "form": ("Form", "The curve's equation; 'stack' and 'weighted' are combinations of the models."),
    "trait_set": ("Traits", "The model's trait set: none, all or specific; 'both' averages the last two."),
    "validation": ("Validation", "naive if the fit saw the species; otherwise loso, kfold or external."),
    "species": ("Species", "The species' name."),
    "n": ("Heights", "The number of measured heights."),
    "converged": ("Converged", "Whether every fit behind this row passed the checks of convergence."),
    "age": ("Age (years)", "The age of the plant."),
}

_SCORES = {
    "r2": ("r²", "The squared correlation of predicted and measured heights."),
    "rmsd": ("RMSD (cm)", "The root mean squared deviation of predicted from measured height."),
    "md": ("MD (cm)", "The mean of predicted minus measured height."),
    "relative_rmsd": ("RMSD / median height", "RMSD as a fraction of the median measured height."),
    "error_factor": ("Error factor", "Half of the predictions are within this factor of the measurement."),
    "median_height": ("Median height (cm)", "The median of the species' measured heights."),
    "crps": ("CRPS", "The continuous ranked probability score on log height; each species counts once."),
    "sb": ("Squared bias (cm²)", "The part of RMSD² that is due to the mean deviation."),
    "sdsd": ("Spread error (cm²)", "The part of RMSD² that is due to unequal standard deviations."),
    "lcs": ("Correlation error (cm²)", "The part of RMSD² that is due to imperfect correlation."),
    "grade": ("Paper's grade", "The median of the three grades; at best poor with a missed species."),
    "failed_fits": ("Failed fits", "The number of fits or folds that did not converge."),
    "missed_species": (
        "Missed species",
        "The species whose own heights the fit misses by more than a factor of 2, over a third of their "
        "ages.",
    ),
    "thresholds_halved": ("Grade, limits halved", "The paper's grade with every limit halved."),
    "thresholds_doubled": ("Grade, limits doubled", "The paper's grade with every limit doubled."),
    **{
        f"coverage_{level}": (f"In {level}% interval", f"The fraction of heights in their {level}% interval.")
        for level in (50, 90)
    },
    **{
        f"{name}_grade": (f"{label} grade", f"The paper's grade by {label} alone.")
        for name, label in _METRIC_LABELS.items()
    },
    **{
        f"{name}_capped_mean": (
            f"{label} of the mean{'' if name == 'r2' else ' (cm)'}",
            f"{label} of the mean prediction instead of the median, with heights capped at their 95th "
            "percentile.",
        )
        for name, label in _METRIC_LABELS.items()
    },
    **{
        f"held_out_grades.{grade}": (grade.capitalize(), f"The number of studies with the grade {grade}.")
        for grade in ("good", "adequate", "poor", "bad", "failed")
    },
}

_COMPARISONS = {
    "rank": ("Rank", "The model's rank by held-out CRPS; 1 is the lowest error."),
    "crps_se": ("SE of CRPS", "The standard error of CRPS over species."),
    "behind_best": ("CRPS above the top", "The model's CRPS minus that of the top-ranked model."),
    "behind_best_se": ("SE of the difference", "The standard error of that difference, paired by species."),
    "p_best": ("Ranks first", "The fraction of resamples of the species in which the model ranks first."),
    "rank_low": ("Best rank", "The 5th percentile of its rank over resamples of the species."),
    "rank_high": ("Worst rank", "The 95th percentile of its rank over resamples of the species."),
    "crps_none": ("CRPS without traits", "The held-out CRPS of the same forms without traits."),
    "gain": ("Gain", "CRPS without traits minus CRPS with traits; positive if traits help."),
    "gain_low": ("Lower 95%", "The lower limit of the gain's paired t interval over species."),
    "gain_high": ("Upper 95%", "The upper limit of the gain's paired t interval over species."),
    "species_improved": ("Species improved", "The number of species whose CRPS is lower with traits."),
    "trait_benefit.species": ("Species", "The number of held-out species."),
    "verdict": ("Verdict", "help or harm if the gain's interval excludes 0, and otherwise unclear."),
    "trait_benefit.p_value": ("p-value", "Twice the one-sided p-value of a gain, by a paired t test."),
    "gain_allowed": ("Gain allowed", "The upper 95% limit of the gain if the traits' effects were known."),
    "weight": ("Weight", "The model's share of the average that predicts unmeasured species."),
    "fit_weight": ("Weight", "The model's share of the weighted fit that describes measured species."),
    "elpd_loo": ("elpd (LOO)", "The expected log predictive density of the log heights, by PSIS-LOO."),
    "elpd_loo_se": ("SE (LOO)", "The standard error of that elpd, treating heights as independent."),
    "p_loo": ("Parameters (LOO)", "The effective number of parameters, by PSIS-LOO."),
    "high_pareto_k": ("Unreliable heights", "The number of heights whose Pareto k exceeds 0.7."),
    "elpd_waic": ("elpd (WAIC)", "The expected log predictive density of the log heights, by WAIC."),
    "elpd_waic_se": ("SE (WAIC)", "The standard error of that elpd, treating heights as independent."),
    "p_waic": ("Parameters (WAIC)", "The effective number of parameters, by WAIC."),
    "waic": ("WAIC", "The widely applicable information criterion: -2 times its elpd."),
}

_FITS = {
    "parameter": ("Parameter", "The parameter; after a colon, its intercept, SD or a trait's coefficient."),
    "mean": ("Mean", "The posterior mean, on the given scale."),
    "sd": ("SD", "The posterior standard deviation, on the given scale."),
    **_define_limits("", "parameter"),
    "scale": ("Scale", "The scale of the values: identity, log, loglog, log height or correlation."),
    "reference_age": ("Reference age (years)", "The curve's x is age divided by this."),
    "base_height": ("Base height (cm)", "The curve gives the log of height divided by this."),
    "fold": ("Fold", "The held-out species or group; 'full' for the fit to all species."),
    "rhat": ("R-hat", "The largest R-hat of the monitored quantities; the limit is 1.01."),
    "ess": ("ESS", "The smallest bulk effective sample size of the monitored quantities; the limit is 400."),
    "divergences": ("Divergences", "The number of divergent draws; the limit is 1% of the draws."),
    "draws": ("Draws", "The number of draws kept, over all chains."),
    "attempts": ("Attempts", "The number of sampler runs, including extensions and retries."),
    "unsettled_species": ("Unsettled species", "Species whose raw parameters did not converge."),
    "error": ("Error", "The error that stopped the fit, if any."),
}

_CURVES = {
    **_define_estimate("height", "Height (cm)", "The height of a typical plant."),
    **_define_estimate("agr", "Growth rate (cm per year)", "A typical plant's absolute height growth rate."),
    **_define_estimate("rgr", "Relative growth rate (per year)", "The growth rate divided by the height."),
    **_define_limits("plant_", "height of one plant (cm)"),
    "height_mean": ("Mean height (cm)", "The posterior mean of a typical plant's height."),
    "extrapolated": ("Extrapolated", "Whether the age is outside those at which the species was measured."),
    "age_outside_range": ("Extrapolated", "Whether the age is outside those of the study's heights."),
    "traits_outside_range": ("Traits out of range", "The traits beyond the range of the measured species."),
    "traits_missing": ("Traits missing", "The traits that the species lacks."),
    "observed": ("Measured (cm)", "The geometric mean of the heights of this species at this age."),
    "predicted": ("Predicted (cm)", "The median predicted height."),
    "capped_mean": ("Mean prediction (cm)", "The mean, with heights capped at their 95th percentile."),
    **{
        name: text
        for table in ("predictions", "external_predictions")
        for level in (50, 90)
        for name, text in _define_limits(f"{table}.", "height of one plant (cm)", level).items()
    },
    "target_height": ("Target (cm)", "The height whose age is reported."),
    **{
        f"{table}.age": ("Age (years)", "The median age at which a typical plant reaches the target.")
        for table in ("species_ages", "new_species_ages")
    },
    **_define_limits("age_", "age (years)"),
    "probability_reached": (
        "Chance of reaching it",
        "The probability of reaching it by the oldest age searched.",
    ),
    "youngest_age": ("Searched from (years)", "The youngest age searched."),
    "oldest_age": ("Searched to (years)", "The oldest age searched."),
    "remark": ("Remark", "Why an age is empty, or that it is extrapolated."),
    "quantity": (
        "Quantity",
        "young_height and old_height (cm, at the given age), max_growth_rate (cm per year) or "
        "age_at_max_growth (years).",
    ),
    **_define_estimate("value", "Value", "The posterior median of the quantity."),
    "trait": ("Trait", "The trait in which the two compared species differ."),
    "level": ("Category", "The compared category; empty for a numeric trait."),
    "reference_level": ("Compared with", "The trait's most frequent category."),
    **_define_estimate(
        "ratio", "Ratio", "The quantity at the higher trait value, divided by that at the lower."
    ),
}

_VALUE_LABELS = {
    "validation": {"loso": "held out (loso)", "kfold": "held out (kfold)"},
    "quantity": {
        "young_height": "Height when young (cm)",
        "old_height": "Height when old (cm)",
        "max_growth_rate": "Maximum growth rate (cm per year)",
        "age_at_max_growth": "Age at maximum growth (years)",
    },
}

COLUMNS = {
    name: ColumnSpec(*texts, _VALUE_LABELS.get(name, {}))
    for name, texts in (_LABELS | _SCORES | _COMPARISONS | _FITS | _CURVES).items()
}
