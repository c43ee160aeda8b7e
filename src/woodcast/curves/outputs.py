"""The registry of tables and figures, in the order of the report."""

from functools import partial
from operator import attrgetter

from woodcast.config.base import COMPARISON_SECTION
from woodcast.reporting.specs import FigureSpec, QuestionSpec, TableSpec, create_findings_spec

_EVALUATION, _PLOTTING = "woodcast.curves.evaluation", "woodcast.curves.plotting"
_HAS_NEW_SPECIES, _HAS_EXTERNAL_DATA = attrgetter("new_species"), attrgetter("validate_on")

# A function of this rule takes `evaluation.scoring.ScoredFits`.
_create_score_table = partial(TableSpec, rule="score_curves")
_create_species_table = partial(TableSpec, rule="describe_curves")
_create_new_species_table = partial(TableSpec, rule="predict_curves", condition=_HAS_NEW_SPECIES)
_create_external_table = partial(TableSpec, rule="validate_curves", condition=_HAS_EXTERNAL_DATA)
# A function of this rule takes `plotting.elements.StudyPlotData`. All others take a mapping of tables.
_create_study_figure = partial(FigureSpec, rule="plot_curves")
_create_comparison_table = partial(TableSpec, rule="compare_curves", section=COMPARISON_SECTION)
_create_comparison_figure = partial(FigureSpec, rule="plot_curves_comparison", section=COMPARISON_SECTION)

_create_species_figure = partial(FigureSpec, rule="plot_curves_species")

_PERFORMANCE_TEXT = (
    "Performance of each model",
    "The paper's metrics and grades. The grades use fixed limits in cm, whatever the plants' height, so read "
    "them beside the relative error.",
)
_GRADE_SENSITIVITY_TEXT = "The paper's grades, with their limits halved and doubled", ""
_AGE_CAPTION = "When a typical plant reaches the height. An empty age is outside the ages searched."

QUESTIONS = [
    QuestionSpec("traits_help", "Do traits help to predict an unmeasured species' height?", "trait_benefit"),
    QuestionSpec(
        "held_out_error", "How well is an unmeasured species' height predicted?", "species_performance"
    ),
    QuestionSpec("trait_effects", "Does any trait go with faster or taller growth?", "trait_effects"),
    QuestionSpec("species_ages", "When do the measured species reach the target height?", "species_ages"),
    QuestionSpec("new_species_ages", "When would the new species reach it?", "new_species"),
]

STUDY_TABLES = [
    _create_species_table("species_ages", "Age at the target height: measured species", _AGE_CAPTION),
    _create_new_species_table("new_species_ages", "Age at the target height: new species", _AGE_CAPTION),
    _create_species_table(
        "species_growth",
        "Heights and growth rates of the measured species",
        "From the weighted fit. Heights are in cm, the maximum growth rate is in cm per year, and its age is "
        "in years. The maximum is taken within the species' measured ages.",
    ),
    _create_score_table(
        "species_performance",
        "Prediction error of each species",
        "Each species was left out of the fits and predicted by the average of the models.",
    ),
    _create_score_table(
        "stack_performance",
        "Prediction error of the average of the models",
        "For species left out of the fits. The models for each species were chosen without its score, so "
        "this is the error to expect for an unmeasured species at the same sites.",
    ),
    _create_score_table(
        "trait_benefit",
        "Do traits help?",
        "Gain is the fall in the held-out error score (CRPS) against the same forms without traits.",
        function=f"{_EVALUATION}.scoring:tabulate_trait_benefit",
    ),
    _create_species_table(
        "trait_effects",
        "Effects of traits on growth",
        "The ratio between two species that differ by one standard deviation of the (logged) trait, or in "
        "its category, and are otherwise average. A ratio of 1 is no effect.",
    ),
    _create_score_table(
        "ranking",
        "Ranking of the models",
        "The held-out error score (CRPS), averaged over species; lower is better. The top model's score is "
        "optimistic, because these species chose it.",
    ),
    _create_score_table("performance", *_PERFORMANCE_TEXT),
    _create_score_table("stacking", "The models in the average", "They predict unmeasured species."),
    _create_external_table(
        "external_performance",
        "Validation on other data",
        "Every species is predicted from its traits alone.",
    ),
    _create_score_table(
        "information_criteria",
        "Fit to the measured species",
        "How well each model predicts one more plant of a measured species, and its share of the weighted "
        "fit.",
    ),
    _create_score_table(
        "grade_sensitivity",
        *_GRADE_SENSITIVITY_TEXT,
        function=f"{_EVALUATION}.scoring:tabulate_grade_sensitivity",
    ),
    _create_score_table(
        "parameters",
        "Parameters",
        "A parameter's meaning depends on the form, so compare forms in the table of effects on growth "
        "instead.",
        function=f"{_EVALUATION}.posterior_summaries:tabulate_parameters",
    ),
    _create_score_table(
        "diagnostics",
        "Convergence of every fit and fold",
        "",
        function=f"{_EVALUATION}.scoring:tabulate_diagnostics",
    ),
    TableSpec("excluded", "Rows left out", "", rule="list_curves_exclusions", in_report=False),
    _create_score_table(
        "species_parameters",
        "Parameters of each species",
        "",
        function=f"{_EVALUATION}.posterior_summaries:tabulate_species_parameters",
        in_report=False,
    ),
    _create_score_table(
        "fitted_curves",
        "Fitted curves and growth rates",
        "",
        function=f"{_EVALUATION}.posterior_summaries:tabulate_fitted_curves",
        in_report=False,
    ),
    _create_score_table("predictions", "Naive and held-out predictions", "", in_report=False),
    _create_new_species_table("new_species_heights", "Predicted curves of new species", "", in_report=False),
    _create_external_table("external_predictions", "Predictions of other data", "", in_report=False),
    create_findings_spec("list_curves_findings"),
]

COMPARISON_TABLES = [
    _create_comparison_table(
        "best_models",
        "Top-ranked model of each study",
        "The scores are those of the average of the models, for species left out of the fits.",
        function=f"{_EVALUATION}.comparison:tabulate_best_models",
        expanded=True,
    ),
    _create_comparison_table("performance", *_PERFORMANCE_TEXT),
    _create_comparison_table(
        "held_out_grades",
        "Held-out grades of each model",
        "The number of studies with each of the paper's grades.",
        function=f"{_EVALUATION}.comparison:tabulate_held_out_grades",
    ),
    _create_comparison_table("grade_sensitivity", *_GRADE_SENSITIVITY_TEXT),
]

TABLES = [*STUDY_TABLES, *COMPARISON_TABLES]

FIGURES = [
    _create_study_figure(
        "curves",
        "Fitted and held-out curves",
        "Measured heights (grey), and the curve of a typical plant with its 90% interval (blue), dotted "
        "beyond the species' measured ages. The curve mixes the models by how well they fit. Orange shows "
        "the prediction with the species left out of the fits: the median, and the 90% interval for one "
        "plant.",
        function=f"{_PLOTTING}.fitted_curves:plot_fitted_curves",
        expanded=True,
    ),
    _create_species_figure(
        "species_ages",
        "Age at the target height",
        "The age at which a typical plant of each measured species reaches the height: the median and its "
        "90% interval. An arrowhead marks a value beyond the ages searched, and an open circle an age "
        "outside those at which the species was measured.",
        function=f"{_PLOTTING}.species:plot_species_ages",
        expanded=True,
    ),
    _create_species_figure(
        "trait_effects",
        "Effects of traits on growth",
        "The difference between two otherwise average species that differ by one standard deviation of a "
        "trait (logged, if positive) or in its category: the median and its 90% interval, in blue where that "
        "excludes zero. The forms are mixed by how well they fit.",
        function=f"{_PLOTTING}.species:plot_trait_effects",
    ),
    _create_study_figure(
        "performance",
        "Naive and held-out performance",
        "Squared correlation (r²), root mean squared deviation (RMSD) and mean deviation (MD, predicted "
        "minus observed) of heights. Open symbols are naive: the model has seen the species. Filled symbols "
        "predict each species from its traits, with its heights held out. The gap between them shows how "
        "much a good fit overstates the power to predict.",
        function=f"{_PLOTTING}.performance:plot_performance",
    ),
    _create_study_figure(
        "ranking",
        "Ranking by held-out CRPS",
        "Models in order of their continuous ranked probability score (CRPS) on held-out log heights, which "
        "rewards predictions that are both close and honest about their uncertainty. Bars are two standard "
        "errors of the difference from the best, over species; a model whose bar crosses zero cannot be "
        "told from the best. Models with a fit that did not converge are left out.",
        function=f"{_PLOTTING}.performance:plot_ranking",
    ),
    _create_study_figure(
        "forms",
        "Every form on one species",
        "Each form fitted to one species, as in Figure 1 of Thomas et al. (2019), with the form's best "
        "trait set. The curve runs to the oldest age of any species, and the band is its 90% interval, "
        "cut off at the panel's top. A form without a converged fit is left out.",
        function=f"{_PLOTTING}.fitted_curves:plot_forms",
    ),
    _create_study_figure(
        "observed_predicted",
        "Observed against predicted",
        "Predicted height against the geometric mean of the measured heights, for each species and age: from "
        "the model that fits best, and from the average of the models with the species left out. "
        "Larger points stand for more plants. The line marks perfect prediction.",
        function=f"{_PLOTTING}.performance:plot_observed_predicted",
    ),
    _create_study_figure(
        "growth_rates",
        "Growth rates",
        "Median absolute and relative height growth rates in the weighted fit, one line for each species, "
        "over the ages at which it was measured, so a species with one age may be absent. Their intervals "
        "are in fitted_curves.csv.",
        function=f"{_PLOTTING}.fitted_curves:plot_growth_rates",
    ),
    FigureSpec(
        "new_species",
        "Predicted curves of new species",
        "Height curves predicted from traits alone by the average of the models, with 90% intervals for the "
        "species' median plant; single plants vary more. A point marks the median age at which a target "
        "height is reached.",
        function=f"{_PLOTTING}.fitted_curves:plot_new_species",
        rule="plot_curves_new_species",
        condition=_HAS_NEW_SPECIES,
    ),
    FigureSpec(
        "external",
        "Validation on other data",
        "Another data set, predicted from its species' traits by the average of this study's models. Each "
        "point is one species at one age, and larger points stand for more plants. The line marks perfect "
        "prediction.",
        function=f"{_PLOTTING}.performance:plot_external_predictions",
        rule="plot_curves_external",
        condition=_HAS_EXTERNAL_DATA,
    ),
    _create_comparison_figure(
        "grades",
        "The paper's consensus grades",
        "The consensus of the grades for r², RMSD and MD, as in Figure 3 of Thomas et al. (2019), with our "
        "baseline without traits added. Naive and held-out results have different thresholds, and each "
        "study may set its own. Unlike in the paper, a model whose fit misses a species' heights by more "
        "than a factor of 2 is at best poor. A blank cell was not fitted.",
        function=f"{_PLOTTING}.comparison:plot_grades",
    ),
    _create_comparison_figure(
        "held_out_metrics",
        "Held-out metrics",
        "Held-out metrics, each coloured by its own grade, as in Figure 4 of Thomas et al. (2019). A study "
        "without specific traits shows all traits instead.",
        function=f"{_PLOTTING}.comparison:plot_held_out_metrics",
    ),
    _create_comparison_figure(
        "metric_relations",
        "How the metrics relate",
        "The three metrics against each other, as in Figure 5 of Thomas et al. (2019). Each point is one "
        "converged form in one study, with the specific traits where the study has them. RMSD and absolute "
        "MD are on log scales, and R² is the squared correlation of the points as drawn.",
        function=f"{_PLOTTING}.comparison:plot_metric_relations",
    ),
]
