"""The questions, tables and figures of survival, similarity and thinning."""

from functools import partial
from operator import attrgetter

from woodcast.reporting.specs import FigureSpec, QuestionSpec, TableSpec

_PLOTTING = "woodcast.neighborhood.plotting"
_HAS_SURVIVAL, _HAS_SIMILARITY, _HAS_THINNING = map(
    attrgetter, ["models_survival", "models_similarity", "thinning"]
)
_create_survival_table = partial(TableSpec, rule="fit_survival", condition=_HAS_SURVIVAL)
_create_similarity_table = partial(TableSpec, rule="fit_similarity", condition=_HAS_SIMILARITY)
_create_thinning_table = partial(TableSpec, rule="predict_thinning", condition=_HAS_THINNING)

EXTENSION_QUESTIONS = [
    QuestionSpec("neighbors_affect_survival", "Do neighbors affect survival?", "survival_effect_sizes"),
    QuestionSpec(
        "conspecific_survival_effect",
        "Do neighbors of a tree's own species differ for survival?",
        "survival_effect_sizes",
    ),
    QuestionSpec("similarity_matters", "Do neighbors' traits or relatedness matter?", "similarity_tests"),
    QuestionSpec(
        "thinning_growth", "How would the remaining trees grow after the thinning?", "thinning_effects"
    ),
]

EXTENSION_TABLES = [
    _create_survival_table(
        "survival_tests",
        "Tests of neighbor effects on survival",
        "Each species' answers, from comparisons of trees within one block of ground and one census "
        "interval.",
    ),
    _create_survival_table(
        "survival_effects",
        "Effects on mortality",
        "The relative change in annual mortality, with 95% intervals.",
    ),
    _create_survival_table(
        "survival_performance",
        "Predicting deaths",
        "Scores for withheld trees, pooled over the splits, beside those of size and plot alone.",
    ),
    _create_survival_table(
        "survival_calibration",
        "Predicted and observed deaths",
        "Withheld intervals of all species, in ten classes of predicted risk.",
    ),
    _create_survival_table("survival_counts", "Deaths by species", "And which species are pooled."),
    _create_survival_table(
        "survival_coefficients",
        "Coefficients of the mortality model",
        "From all intervals. Unlike the tests, this model also compares trees across soil patches and "
        "censuses.",
    ),
    _create_survival_table("survival_predictions", "Predicted deaths of test trees", "", in_report=False),
    _create_similarity_table(
        "similarity_tests",
        "Tests of neighbors' traits and relatedness",
        "The p-value is the larger of two: one allows for soil, and one for the number of neighbor species.",
    ),
    _create_similarity_table(
        "similarity_performance",
        "Similarity beside the four structures",
        "The likelihood model's structures on the same splits. AICc takes nearby trees as independent.",
    ),
    _create_similarity_table(
        "similarity_slopes",
        "Competition along each trait and distance",
        "From the similarity structure for all focal trees. These are estimates without a test.",
    ),
    _create_similarity_table(
        "similarity_coefficients",
        "Competition of every neighbor species",
        "From the similarity structure for all focal trees. A species without pairs has its value from its "
        "traits or relatives alone.",
    ),
    _create_thinning_table(
        "thinning_response",
        "Response to the thinning",
        "Means of the same remaining trees without and with the removal, with 95% intervals. Growth is in mm "
        "a year, and mortality is the share that dies in a year.",
    ),
    _create_thinning_table(
        "thinning_stands",
        "Stand totals before and after the thinning",
        "Stand growth is that of the trees with a prediction, for each hectare inside the edge buffer.",
    ),
    _create_thinning_table("thinning_trees", "Each stem's response to the thinning", "", in_report=False),
]

EXTENSION_FIGURES = [
    FigureSpec(
        "survival_effect_sizes",
        "How much neighbors change mortality",
        "Trees are compared with others of their species and size in the same block of ground and census "
        "interval. Left: at the crowding that a tenth of the trees exceed, against the crowding that a tenth "
        "lie below. Right: with one more neighbor of the tree's own species, in place of another. Lines are "
        "95% intervals; an arrow marks one that runs beyond the axis. OTHR pools the species with few "
        "deaths.",
        rule="plot_survival",
        function=f"{_PLOTTING}.effect_sizes:plot_survival_effects",
        condition=_HAS_SURVIVAL,
    ),
    FigureSpec(
        "survival_skill",
        "Predicting deaths",
        "For withheld trees. Left: the AUC, which is the chance that a tree that died had a higher predicted "
        "risk than one that survived; 0.5 is guessing. Right: all species' intervals in ten classes of "
        "predicted risk. On the line, as many trees died as were predicted.",
        rule="plot_survival",
        function=f"{_PLOTTING}.extensions:plot_survival_skill",
        condition=_HAS_SURVIVAL,
    ),
    FigureSpec(
        "similarity_skill",
        "Similarity beside the four structures",
        "Test R² on growth of each structure of the likelihood model, less that of the structure in which "
        "all neighbors are alike. Each point is one split. Open arrows mark values beyond the axis.",
        rule="plot_similarity",
        function=f"{_PLOTTING}.extensions:plot_similarity_skill",
        condition=_HAS_SIMILARITY,
    ),
    FigureSpec(
        "thinning_effects",
        "Response to the thinning",
        "The remaining trees with the removal against the same trees without it, with 95% intervals. These "
        "are associations from unthinned stands, unless the censuses include thinned ones. An arrow marks an "
        "interval that runs beyond the axis.",
        rule="plot_thinning",
        function=f"{_PLOTTING}.extensions:plot_thinning_effects",
        condition=_HAS_THINNING,
    ),
    FigureSpec(
        "thinning_map",
        "Map of the thinning",
        "The removed stems, and each remaining tree's predicted change in growth. A ring marks a "
        "neighborhood that is more open than any that was fitted, where the prediction is an extrapolation. "
        "Grey stems have no prediction, as near the edge.",
        rule="plot_thinning",
        function=f"{_PLOTTING}.maps:plot_thinning_map",
        condition=_HAS_THINNING,
    ),
]
