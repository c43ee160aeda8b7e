"""The header and definition of every table column, and the glossary of the report."""

from woodcast.neighborhood.models.registry import METHOD_LABELS
from woodcast.neighborhood.reporting.extension_columns import EXTENSION_DEFINITIONS
from woodcast.reporting.specs import ColumnSpec

TERMS = {
    "DBH": "Diameter at breast height.",
    "Focal tree": "A tree whose growth is modelled. Its neighbors are the trees within the radius.",
    "Conspecific, heterospecific": "Of the focal tree's own species; of another species.",
    "Crowding index (NCI)": "The sum over a tree's neighbors of a power of DBH divided by a power of "
    "distance.",
    "Sparse, crowded": "The levels of a crowding index that a tenth of trees of one species and size lie "
    "below and above.",
    "Block": "A rectangle of ground within a plot. The tests compare trees only within a block.",
    "p-value": "How often a result at least this strong would arise by chance if there were no effect.",
    "False discovery rate": "The expected share of chance findings among the species that are said to show "
    "an effect.",
    "Split, training set, test set": "A split withholds some trees (the test set) and fits the rest (the "
    "training set).",
    "R²": "The share of the variation in growth that is predicted. Below 0, a method does worse than the "
    "trees' mean.",
    "Likelihood model": "The paper's growth model: a product of effects of size, climate and crowding.",
    "Structure": "A version of the likelihood model: none (no crowding), equivalent (all neighbors alike), "
    "conspecific (own species against others) or species (each neighbor species apart).",
    "λ (lambda)": "In the likelihood model, how strongly a class of neighbors competes, from 0 to 1.",
    "AICc": "A score of a model's fit, with a penalty for each parameter. Lower is better. It takes nearby "
    "trees as independent, and so overstates the evidence.",
    "Cross-validation (CV)": "Predicting each part (fold) of the training set from the other parts.",
    "LASSO": "A regression that shrinks weak terms to zero. It has a row for each pair of a focal tree and a "
    "neighbor (lasso), or for each tree (lasso_tree).",
    "Baseline": "The LASSO of trees with size, plot and covariates only, and nothing about neighbors.",
    "Ensemble": "A weighted mean of the likelihood model's structures and the LASSO of trees.",
    "Transformed scale": "The square root of growth divided by first DBH, on which the paper scores its "
    "LASSO.",
    "OTHR": "The rare neighbor species, pooled into one class. For survival, the species with few deaths.",
    "Annual mortality": "The share of trees that die in a year.",
    "Basal area": "The summed cross-section of stems at breast height, in m² a hectare.",
}

_DEFINITIONS = {
    # Identifiers and measurements.
    "species": ("Species", "The focal species, or the stem's species in a table of stems."),
    "plot": ("Plot", "The plot's name."),
    "tree": ("Tree", "The tree's identifier."),
    "stem": ("Stem", "The stem's identifier within its tree; empty without a stem column."),
    "x_m": ("x (m)", "The stem's x coordinate."),
    "y_m": ("y (m)", "The stem's y coordinate."),
    "dbh_cm": ("DBH (cm)", "The diameter at which the stem enters the models."),
    "years": ("Interval (years)", "The time between the two measurements that give the growth."),
    "growth_mm": ("Growth (mm/year)", "The measured diameter growth."),
    "split": ("Split", "The number of the split, which withholds one test set."),
    "splits.split": ("Test set", "The split that withholds the stem; 0 for none."),
    "focal": ("Focal", "Whether the stem's growth is modelled."),
    "method": ("Method", "The model or procedure."),
    "structure": (
        "Structure",
        "The version of the likelihood model: none, equivalent, conspecific or species.",
    ),
    "neighbor": ("Neighbor", "The neighbor's species or class; OTHR pools the rare species."),
    "n": ("Trees", "The number of focal trees used."),
    "plots": ("Plots", "The number of plots that hold those trees."),
    "pairs": ("Pairs", "The number of pairs of a focal tree and a neighbor."),
    "focal_trees": ("Focal trees", "The number of focal trees."),
    "mean_dbh_cm": ("Mean DBH (cm)", "The focal trees' mean diameter."),
    "mean_growth_mm": ("Mean growth (mm/year)", "The focal trees' mean diameter growth."),
    # Block tests and effect sizes.
    "question": ("Question", "The identifier of the question."),
    "answer": ("Answer", "yes (p at most 0.05), no (any change is under 10%), not shown, or not tested."),
    "p_value": ("p-value", "How often random sign flips of the blocks give a statistic at least as large."),
    "q_value": ("q-value", "The p-value adjusted for the number of species tested (Benjamini and Hochberg)."),
    "statistic": (
        "Statistic",
        "The strongest term's score over its standard error; below 0, growth is slower.",
    ),
    "strongest_term": (
        "Strongest term",
        "The crowding index or neighbor species with the strongest evidence.",
    ),
    "blocks": ("Blocks", "The number of blocks used."),
    "block_size_m": ("Block side (m)", "The target side of a block; each plot is divided evenly."),
    "neighbor_tests.reason": ("Why not tested", "Why the test could not be made."),
    "permutations": ("Sign flips", "The number of random sign flips of the blocks."),
    "contrast": (
        "Contrast",
        "sparse_to_crowded; one_conspecific (one average neighbor is of the tree's own "
        "species instead of another); or few_to_many_conspecifics (at the same total crowding).",
    ),
    "crowding_index": (
        "Crowding index",
        "The best-fitting index, on which the contrast is measured.",
    ),
    "growth_lost": ("Growth lost (fraction)", "The fraction of growth lost; below 0, growth is faster."),
    "lower": ("Lower limit", "The lower limit of the 95% interval; empty if the data set none."),
    "upper": ("Upper limit", "The upper limit of the 95% interval; empty if the data set none."),
    "growth_before_mm": (
        "Growth before (mm/year)",
        "The mean growth if all trees were at the contrast's first level.",
    ),
    "growth_after_mm": (
        "Growth after (mm/year)",
        "The mean growth if all trees were at the contrast's second level.",
    ),
    "tested_growth_mm": (
        "Growth as tested (mm/year)",
        "The limit to which the tests moved this extreme growth.",
    ),
    # Predictions and their scores.
    "scale": ("Scale", "growth, or transformed: the square root of growth divided by first DBH."),
    "train_r2": ("Training R²", "The share of variation predicted among the fitted trees."),
    "test_r2": ("Test R²", "The share of variation predicted among the withheld trees."),
    "gain_over_baseline": ("Gain over baseline", "The test R² less that of size and plot alone."),
    "n_train": ("Training trees", "The number of fitted trees."),
    "n_test": ("Test trees", "The number of withheld trees."),
    "interval_coverage": ("Interval coverage", "The share of test trees within the ensemble's 95% interval."),
    "extrapolation.trees": (
        "Which trees",
        "all, or new_climates: those in plots beyond the other plots' climates.",
    ),
    "r2_plots_left_out": ("R², plot withheld", "R² on growth when each tree's whole plot is withheld."),
    "r2_in_splits": ("R², own splits", "R² on growth for the same trees in the study's own splits."),
    "bias_mm": ("Bias (mm/year)", "The mean of predicted less measured growth, with the plot withheld."),
    "new_predictions.growth_mm": (
        "Predicted growth (mm/year)",
        "The ensemble's prediction of diameter growth.",
    ),
    "known_plot": ("Known plot", "Whether the stem stands in a fitted plot."),
    "outside_training_range": (
        "Outside fitted range",
        "Whether its size or a covariate lies beyond the fitted trees'.",
    ),
    "note": ("Note", "Why the stem has no prediction."),
    "member": ("Member", "A structure of the likelihood model, or the LASSO of trees."),
    "weight": ("Weight", "The member's weight in the ensemble."),
    # The likelihood model.
    "k": ("Parameters", "The number of parameters that AICc counts."),
    "nll": ("Negative log-likelihood", "The lack of fit; lower is better."),
    "aicc": ("AICc", "The lack of fit with a penalty for each parameter; lower is better."),
    "delta_aicc": ("ΔAICc", "The AICc less the lowest among the fits that are compared."),
    "model_selection.delta_aicc_*": ("{column}", "This structure's AICc less the lowest of the four."),
    "cv_mse": ("CV error (mm²/year²)", "The mean squared error of growth in cross-validation."),
    "converged": ("Converged", "Whether the search reached an optimum. If not, the fit is not ranked."),
    "cv_converged": ("Folds converged", "Whether the search reached an optimum in every fold."),
    "best_by_aicc": (
        "Best by AICc",
        "The structure with the lowest AICc, or whether this is that structure.",
    ),
    "best_by_cv": ("Best by CV", "The structure with the lowest error in cross-validation."),
    "parameter": ("Parameter", "The parameter's name in the model's equation."),
    "value": ("Estimate", "The parameter's estimate. X0 is in cm, and gmax and sigma are in mm a year."),
    "at_bound": ("At a bound", "Whether the estimate lies on a limit of its allowed range."),
    "identified": ("Identified", "False if the data hardly constrain the parameter."),
    "competition.quantity": (
        "Quantity",
        "lambda; growth_lost, the fraction lost to one 20-cm neighbor at a "
        "third of the radius; or the exponent alpha or beta.",
    ),
    "estimate": ("Estimate", "The estimate from all focal trees."),
    "resamples": ("Resamples", "The number of resamples that converged."),
    "resampled": ("Resampled", "The units that were resampled: blocks, plots or both."),
    "radius_m": ("Radius (m)", "The radius of the neighborhood."),
    # The LASSOs.
    "term": ("Term", "The regression term."),
    "coefficient": (
        "Coefficient",
        "The change in the transformed growth per standard deviation of the term.",
    ),
    "lasso_tree_coefficients.coefficient": (
        "Coefficient",
        "The change in the square root of growth per unit of the term.",
    ),
    "predicting_coefficient": (
        "Predicting coefficient",
        "The coefficient at the penalty that makes the predictions.",
    ),
    "share_positive": (
        "Share positive",
        "The share of repeated cross-validations with a positive coefficient.",
    ),
    "share_negative": (
        "Share negative",
        "The share of repeated cross-validations with a negative coefficient.",
    ),
    "fold": ("Fold", "The tree's fold in the cross-validation, from 1."),
    "lambda": ("Penalty", "The LASSO's penalty, which glmnet calls lambda."),
    "cv_error": ("CV error", "The mean squared error in cross-validation, which glmnet calls cvm."),
    "cv_se": ("Its standard error", "The standard error of the CV error, which glmnet calls cvsd."),
    "term_count": ("Terms", "The number of terms that are not zero at this penalty."),
    "is_min": ("Lowest error", "Whether this penalty has the lowest CV error (lambda.min)."),
    "is_1se": (
        "Within one SE",
        "Whether this is the largest penalty within one standard error of that (lambda.1se).",
    ),
    "candidate": ("Variable", "The climate variable that was offered."),
    "order_of_entry": ("Order of entry", "The order in which the LASSO takes the variable or its square."),
    "coefficient_of_square": (
        "Coefficient of square",
        "The coefficient of the variable's square, per standard deviation.",
    ),
    "share_kept": ("Share kept", "The share of repeats that keep the variable, with folds of trees."),
    "share_kept_new_plots": (
        "Share kept, new plots",
        "The share of repeats that keep it, with folds of whole plots.",
    ),
    # The paper's procedure and results.
    "neighbors_matter": (
        "Neighbors matter",
        "The paper's answer: 1 or 0 by AICc, or the share of the LASSO's repeats.",
    ),
    "identity_matters": (
        "Their species matters",
        "The paper's answer: 1 or 0 by AICc, or the share of the LASSO's repeats.",
    ),
    "conspecific_advantage": (
        "Conspecific advantage",
        "From −1 to 1; above 0, growth is faster among the tree's own species.",
    ),
    "faster_among": (
        "Faster among",
        "The neighbors among which growth is faster, however weak the evidence.",
    ),
    "feedback.*": ("{column}", "The neighbors among which growth is faster, by this method in this split."),
    "growth_score": ("Growth score", "From 0, the slowest growth beside this neighbor, to 1, the fastest."),
    "focal_growth": ("Focal growth", "The growth score in thirds: low, medium or high."),
    "quantity": ("Quantity", "The published quantity."),
    "item": ("Item", "The structure or method to which the quantity belongs."),
    "published": ("Published", "The paper's value."),
    "ours": ("Ours", "This study's value."),
    "difference": ("Difference", "This study's value less the paper's."),
    "published_faster_among": ("Faster among, published", "The direction in the paper's Table 2."),
    "ours_faster_among": ("Faster among, ours", "The direction in this study."),
    "agree": ("Agree", "Whether the two directions are the same."),
}

COLUMNS = {key: ColumnSpec(*entry) for key, entry in (_DEFINITIONS | EXTENSION_DEFINITIONS).items()} | {
    f"predictions.{method}": ColumnSpec(
        f"{label} (mm/year)", "This method's prediction, with the tree withheld."
    )
    for method, label in METHOD_LABELS.items()
}
