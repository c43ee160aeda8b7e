"""The headers and definitions of the columns of survival, similarity and thinning."""

_PER_HA = "m²/ha/year"

EXTENSION_DEFINITIONS = {
    # Survival.
    "deaths": ("Deaths", "The number of intervals in which the stem died."),
    "intervals": (
        "Intervals",
        "The number of census intervals; a stem has one for each census that it enters alive.",
    ),
    "stems": ("Stems", "The number of stems."),
    "group": ("Modelled as", "The species itself, or OTHR if it is pooled with others that have few deaths."),
    "annual_mortality": (
        "Annual mortality (fraction)",
        "The share that dies in a year, if deaths fall at mid-interval.",
    ),
    "survival_tests.n": (
        "Intervals",
        "The number of intervals compared: those in a block and census with a death.",
    ),
    "survival_tests.statistic": (
        "Statistic",
        "The strongest term's score over its standard error; above 0, mortality is higher.",
    ),
    "survival_tests.reason": ("Why not tested", "Why the test could not be made."),
    "mortality_change": (
        "Change in mortality (fraction)",
        "The relative change in annual mortality; 0.5 is half as high again.",
    ),
    "mortality_before": (
        "Mortality before (fraction)",
        "The annual mortality of a typical tree at the contrast's first level.",
    ),
    "mortality_after": (
        "Mortality after (fraction)",
        "The annual mortality of that tree at the contrast's second level.",
    ),
    "unscored": (
        "Not scored",
        "Intervals that no split withholds, or whose fit lacked deaths or did not converge.",
    ),
    "expected_deaths": (
        "Predicted deaths",
        "The sum of the withheld intervals' predicted probabilities of death.",
    ),
    "log_loss": (
        "Log loss",
        "The mean of minus the log of the probability given to what happened; lower is better.",
    ),
    "auc": ("AUC", "The chance that a tree that died had a higher predicted risk than one that survived."),
    "survival_performance.gain_over_baseline": (
        "Gain over baseline",
        "The log loss of size and plot alone, less this one.",
    ),
    "risk_class": ("Risk class", "The tenth of the method's predictions, from 1 (lowest risk) to 10."),
    "predicted_share": ("Predicted (fraction)", "The mean predicted probability of death in the interval."),
    "observed_share": ("Observed (fraction)", "The share of the intervals in which the stem died."),
    "survival_coefficients.coefficient": (
        "Coefficient",
        "The change in the log of the yearly hazard of death per unit of the term.",
    ),
    "start": ("Start (year)", "The time of the measurement that opens the interval."),
    "survival_predictions.years": ("Interval (years)", "The time from that measurement to the next census."),
    "died": ("Died", "Whether the stem died in the interval."),
    "survival_predictions.*": (
        "{column}",
        "This method's probability of death in the interval, with the tree withheld.",
    ),
    # Similarity.
    "neighbor_species": (
        "Neighbor species",
        "The number of other neighbor species that have traits or a tip.",
    ),
    "p_blocks": (
        "p-value, blocks",
        "How often random sign flips of the blocks give a statistic at least as large.",
    ),
    "p_species": (
        "p-value, species",
        "How often shuffling the traits and distances among the species gives as close a match.",
    ),
    "similarity_tests.p_value": ("p-value", "The larger of the p-values of blocks and of species."),
    "similarity_tests.strongest_term": (
        "Strongest term",
        "The trait or distance with the strongest evidence.",
    ),
    "similarity_tests.reason": ("Why not tested", "Why the test could not be made."),
    "similarity_performance.structure": (
        "Structure",
        "none, equivalent, conspecific, species or similarity.",
    ),
    "similarity_coefficients.neighbor": ("Neighbor", "The neighbor's species."),
    "similarity_coefficients.lambda": (
        "λ",
        "How strongly the neighbor competes, with the strongest species set to 1.",
    ),
    "feature": ("Trait or distance", "A trait of the neighbor, or its distance from the focal species."),
    "lambda_change": (
        "Change in λ",
        "From the lowest to the highest value among the other neighbor species, with the rest held equal.",
    ),
    "similarity_growth_mm": (
        "Growth by similarity (mm/year)",
        "The similarity structure's prediction, which tells unseen neighbor species apart.",
    ),
    # Thinning.
    "removed": ("Removed", "Whether the thinning removes the stem."),
    "more_open": (
        "More open than fitted",
        "Whether the thinned neighborhood is more open than any fitted tree's of the species.",
    ),
    "thinning_response.quantity": (
        "Quantity",
        "growth, in mm a year, or mortality, the share that dies in a year.",
    ),
    "level": ("Level", "all trees, one species or one plot."),
    "thinning_response.group": ("Group", "The species or plot."),
    "thinning_response.n": ("Trees", "The number of remaining trees with a prediction."),
    "n_more_open": (
        "More open than fitted",
        "The number of those whose neighborhood is more open than any that was fitted.",
    ),
    "without": ("Without removal", "The trees' mean if no stem is removed."),
    "with": ("With removal", "The same trees' mean after the removal."),
    "thinning_response.difference": ("Difference", "The mean with the removal less that without it."),
    "change": ("Change (fraction)", "The difference as a fraction of the mean without the removal."),
    "change_lower": ("Change, lower limit", "The lower limit of the change's 95% interval."),
    "change_upper": ("Change, upper limit", "The upper limit of the change's 95% interval."),
    "area_ha": ("Area (ha)", "The area within the plot's outline."),
    "stems_removed": ("Stems removed", "The number of stems that the thinning removes."),
    "basal_area_without": ("Basal area before (m²/ha)", "The cross-section of all stems at breast height."),
    "basal_area_with": ("Basal area after (m²/ha)", "The cross-section of the remaining stems."),
    "stand_growth_without": (
        f"Stand growth before ({_PER_HA})",
        "The growth in basal area if no stem is removed.",
    ),
    "stand_growth_removed": (
        f"Of removed stems ({_PER_HA})",
        "The part of that which belongs to the removed stems.",
    ),
    "stand_growth_with": (
        f"Stand growth after ({_PER_HA})",
        "The remaining trees' growth in basal area after the removal.",
    ),
} | {
    f"thinning_trees.{quantity}_{name}{suffix}": (f"{label} {header} ({unit})", definition)
    for quantity, suffix, label, unit in [
        ("growth", "_mm", "Growth", "mm/year"),
        ("mortality", "", "Annual mortality", "fraction"),
    ]
    for name, header, definition in [
        ("without", "without removal", "The prediction if no stem is removed."),
        ("with", "with removal", "The prediction after the removal."),
        ("difference", "difference", "The prediction with the removal less that without it."),
        ("lower", "difference, lower limit", "The lower limit of the expected difference's 95% interval."),
        ("upper", "difference, upper limit", "The upper limit of the expected difference's 95% interval."),
    ]
}
