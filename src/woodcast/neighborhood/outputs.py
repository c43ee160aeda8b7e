"""The tables and figures of a neighborhood study, in the report's order."""

from woodcast.neighborhood.extension_outputs import EXTENSION_FIGURES, EXTENSION_QUESTIONS, EXTENSION_TABLES
from woodcast.reporting.specs import FigureSpec, QuestionSpec, TableSpec, create_findings_spec

_EVALUATION, _PLOTTING = "woodcast.neighborhood.evaluation", "woodcast.neighborhood.plotting"

QUESTIONS = [
    QuestionSpec("neighbors_matter", "Do neighbors affect growth?", "effect_sizes"),
    QuestionSpec("identity_matters", "Does the neighbors' species matter?", "neighbor_tests"),
    QuestionSpec("conspecific_effect", "Do neighbors of a tree's own species differ?", "effect_sizes"),
    QuestionSpec("neighbors_improve_prediction", "What do neighbors add to predictions?", "performance"),
    *EXTENSION_QUESTIONS,
]
# It comes first in a study with `lead_with_paper`.
PAPER_QUESTION = QuestionSpec("paper_procedure", "What does the paper's procedure say?", "inference")

# A table of `fit_ensembles` without a function holds the rows that the models give under its name.
TABLES = [
    create_findings_spec("list_neighborhood_findings"),
    TableSpec(
        "neighbor_tests",
        "Tests of neighbor effects",
        "Each species' answers, from comparisons of trees within blocks of ground.",
        rule="fit_block_tests",
    ),
    TableSpec(
        "effect_sizes",
        "Effect sizes",
        "The fraction of diameter growth lost, with 95% intervals. A negative loss is faster growth.",
        rule="fit_block_tests",
    ),
    TableSpec(
        "influential_records",
        "Influential records",
        "Trees whose growth is extreme for their species and size, with the value that the tests used.",
        rule="fit_block_tests",
        in_report=False,
    ),
    TableSpec(
        "identity_test",
        "Test of the neighbors' species",
        "The rows of neighbor_tests.csv for that question.",
        rule="fit_block_tests",
        in_report=False,
    ),
    TableSpec(
        "feedback",
        "The paper's procedure: growth is faster among …",
        "The paper's Table 2. It names a direction in each training set, even where there is no effect.",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.tables:tabulate_feedback",
    ),
    TableSpec(
        "performance",
        "Predictive skill",
        "R² of every method on both scales, and its gain over size and plot alone.",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.performance:tabulate_performance",
    ),
    *EXTENSION_TABLES,
    TableSpec(
        "model_selection",
        "The paper's procedure: model selection",
        "The structure that AICc and cross-validation prefer.",
        rule="fit_ensembles",
    ),
    TableSpec(
        "inference",
        "The paper's procedure: do neighbors and their species matter?",
        "Questions 1 to 3 of the paper's Table 1. These answers take nearby trees as independent, and "
        "often say yes where plots or soil are the cause.",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.tables:tabulate_inference",
    ),
    TableSpec(
        "neighbor_effects",
        "The paper's procedure: neighbor effects",
        "Question 4: 0 is the slowest focal growth and 1 the fastest.",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.tables:tabulate_neighbor_effects",
    ),
    TableSpec(
        "competition",
        "Competition coefficients",
        "From the likelihood model for all focal trees, with 95% intervals. Unlike the tests, that model "
        "also compares trees across plots and soil patches.",
        rule="fit_resamples",
    ),
    TableSpec(
        "extrapolation",
        "Plots left out",
        "R² on growth, pooled over plots.",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.performance:tabulate_extrapolation",
    ),
    TableSpec(
        "radius",
        "Choice of radius",
        "Every radius is fitted to the same trees.",
        rule="fit_radii",
        condition=lambda study: study.radii,
    ),
    TableSpec(
        "climate_choice",
        "The LASSO's choice of climate variable",
        "",
        rule="fit_climate_choice",
        condition=lambda study: (study.plots or study.covariates) and study.climate_candidates != [],
    ),
    TableSpec(
        "published_feedback",
        "Table 2 beside the paper's",
        "",
        rule="compare_with_published",
        function=f"{_EVALUATION}.published:tabulate_published_feedback",
        condition=lambda study: study.published,
    ),
    TableSpec(
        "published_comparison",
        "Every published result beside ours",
        "",
        rule="compare_with_published",
        function=f"{_EVALUATION}.published:tabulate_published_cells",
        condition=lambda study: study.published,
    ),
    TableSpec(
        "final_parameters",
        "Parameters for all focal trees",
        "X0 is in cm, and gmax and sigma in mm a year.",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.tables:tabulate_final_parameters",
    ),
    TableSpec("parameters", "Parameters by training set", "", rule="fit_ensembles"),
    TableSpec("likelihood_fits", "Likelihood fits", "", rule="fit_ensembles"),
    TableSpec(
        "lasso_coefficients",
        "Coefficients of the LASSO of pairs",
        "Per standard deviation of each term.",
        rule="fit_ensembles",
    ),
    TableSpec(
        "lasso_tree_coefficients",
        "Coefficients of the LASSO of trees",
        "Terms that were kept, in their own units.",
        rule="fit_ensembles",
    ),
    TableSpec(
        "lasso_path",
        "The LASSOs' paths",
        "The cross-validated error at each penalty. For the LASSO of pairs, that of the best repeat.",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.tables:tabulate_lasso_path",
        in_report=False,
    ),
    TableSpec(
        "lasso_folds",
        "The LASSOs' folds",
        "Each training tree's fold in the cross-validation of lasso_path.csv.",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.tables:tabulate_lasso_folds",
        in_report=False,
    ),
    TableSpec(
        "ensemble_weights",
        "Ensemble weights",
        "",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.tables:tabulate_ensemble_weights",
    ),
    TableSpec(
        "species_by_plot",
        "Focal trees by species and plot",
        "",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.tables:tabulate_species_by_plot",
    ),
    TableSpec("splits", "Test sets", "", rule="list_stems", in_report=False),
    TableSpec(
        "predictions",
        "Predictions for test trees",
        "In mm a year; lower and upper bound the ensemble's 95% interval.",
        rule="fit_ensembles",
        function=f"{_EVALUATION}.performance:tabulate_test_predictions",
        in_report=False,
    ),
    TableSpec(
        "new_predictions",
        "Predictions for the new stems",
        "In mm a year, with 95% intervals.",
        rule="predict_growth",
        condition=lambda study: study.new_stems,
        in_report=False,
    ),
    TableSpec("excluded", "Rows left out", "", rule="list_stems", in_report=False),
]

FIGURES = [
    FigureSpec(
        "effect_sizes",
        "How much neighbors change growth",
        "Trees are compared with others of their species and size in the same block of ground. Left: at the "
        "crowding that a tenth of the trees exceed, against the crowding that a tenth lie below. Right: the "
        "same contrast in crowding by the tree's own species, with total crowding held equal. Lines are 95% "
        "intervals; an arrow marks one that runs beyond the axis.",
        rule="plot_effect_sizes",
        function=f"{_PLOTTING}.effect_sizes:plot_effect_sizes",
        expanded=True,
    ),
    FigureSpec(
        "performance",
        "Predictive skill",
        "R² is the share of the variation in growth that a method predicts, for the trees that it was fitted "
        "to (training) and for withheld ones (test). Each point is one split. The distance from 'Size and "
        "plot only' is what a method gains with neighbors. The LASSO of pairs has no term for the tree's own "
        "size, which costs it most on growth. Below 0, a method does worse than the trees' mean; open arrows "
        "mark scores below −0.5.",
        rule="plot_neighborhood",
        function=f"{_PLOTTING}.performance:plot_performance",
        expanded=True,
    ),
    *EXTENSION_FIGURES,
    FigureSpec(
        "conspecific_effect",
        "Own species against others, in the likelihood model",
        "How much more a neighbor of the tree's own species competes than a neighbor of another, with the "
        "stronger of the two set to 1. From the conspecific structure fitted to all focal trees, with 95% "
        "intervals from resampling spatial blocks or whole plots. The findings rest on the block tests "
        "instead.",
        rule="plot_neighbor_effects",
        function=f"{_PLOTTING}.effects:plot_conspecific_effect",
    ),
    FigureSpec(
        "neighbor_effects",
        "Neighbor effects: {species}",
        "Right means faster focal growth in both panels. Left: each neighbor's score in each training set; "
        "dotted lines divide low, medium and high growth, and the LASSO scores 0.5 when it drops the "
        "neighbor's term. Right: the effect of one neighbor in the species-specific structure. OTHR pools "
        "the rare species.",
        rule="plot_neighbor_effects",
        function=f"{_PLOTTING}.effects:plot_neighbor_effects",
        per_species=True,
    ),
    FigureSpec(
        "fitted_curves",
        "Fitted curves: {species}",
        "Effects in the structure with the lowest AICc, for all focal trees (blue) and for each training "
        "set (grey). Size and covariate curves are scaled to their highest value within the data; ticks "
        "mark observed values. The last panel is for the most competitive class of neighbor.",
        rule="plot_neighbor_effects",
        function=f"{_PLOTTING}.effects:plot_fitted_curves",
        per_species=True,
    ),
    FigureSpec(
        "extrapolation",
        "Predicting plots that were left out",
        "R² on growth, pooled over plots, when a tree's plot is in the training set and when the whole "
        "plot is left out. The last panel, where shown, keeps only plots whose climate lies outside the "
        "range of the species' other plots. Open arrows mark scores below −0.5.",
        rule="plot_extrapolation",
        function=f"{_PLOTTING}.performance:plot_extrapolation",
        condition=lambda study: study.evaluates_extrapolation,
    ),
    FigureSpec(
        "radius",
        "Choice of radius",
        "Test R² on growth, pooled over the splits, of the likelihood model at each radius. All radii use "
        "the same focal trees. Rings mark the lowest AICc for all those trees; a ring on every radius "
        "means that no crowding effect is supported.",
        rule="plot_radius",
        function=f"{_PLOTTING}.performance:plot_radius",
        condition=lambda study: study.radii,
    ),
    FigureSpec(
        "stem_map",
        "Stem map",
        "Focal trees, the other stems, and the edge buffer, where neighborhoods are incomplete and no tree "
        "is focal. Dots grow with DBH; very large plots are thinned. Check that the black outline is the "
        "plot's true edge. A dashed one is that of a census that covered part of the plot.",
        rule="plot_neighborhood",
        function=f"{_PLOTTING}.maps:plot_stem_map",
    ),
    FigureSpec(
        "observed_predicted",
        "Observed against predicted growth",
        "Each tree's growth against the ensemble's prediction from the split that held the tree out. The "
        "line marks equality. Large species are thinned to 5,000 points.",
        rule="plot_neighborhood",
        function=f"{_PLOTTING}.performance:plot_observed_predicted",
    ),
    FigureSpec(
        "residual_spread",
        "Residuals against size",
        "The ensemble's errors for test trees against their size. Orange lines are two standard deviations "
        "in each size class. If they fan out, consider a variance that follows size (the likelihood's "
        "variance setting).",
        rule="plot_neighborhood",
        function=f"{_PLOTTING}.performance:plot_residual_spread",
    ),
    FigureSpec(
        "residual_map",
        "Residual map",
        "The ensemble's errors for test trees, in place. Blue trees grew faster than predicted and red "
        "ones slower. Patches of one color point to something that the model lacks, such as soil or water.",
        rule="plot_neighborhood",
        function=f"{_PLOTTING}.maps:plot_residual_map",
    ),
]
