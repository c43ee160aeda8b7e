"""The tables and figures of an invasion study, in the order of the report."""

from woodcast.reporting.specs import FigureSpec, QuestionSpec, TableSpec, create_findings_spec

_TABLES = "woodcast.invasion.evaluation.tables"
_PLOTTING = "woodcast.invasion.plotting"

QUESTIONS = [
    QuestionSpec("within_limits", "Are the screening errors within the limits?", "performance"),
    QuestionSpec("accept_outcome", "How many accepted plants naturalize?", "decision_outcomes"),
    QuestionSpec("reject_outcome", "How many rejected plants naturalize?", "decision_outcomes"),
    QuestionSpec("forest_auc", "Are plants ranked by risk better than by chance?", "roc"),
    QuestionSpec("important_predictors", "Does any one predictor matter?", "importance"),
]

TABLES = [
    TableSpec(
        "decision_outcomes",
        "What each decision means",
        "The share of species that naturalized, by the forest's decision on species that it was not fitted "
        "to.",
        rule="judge_models",
        function=f"{_TABLES}:build_decision_outcomes",
    ),
    TableSpec(
        "table2",
        "Rates of every model",
        "Laid out as the paper's Table 2, with 95% intervals in brackets.",
        rule="judge_models",
        function=f"{_TABLES}:build_table2",
    ),
    TableSpec(
        "screening",
        "Screened plants",
        "Riskiest first, with the traits that moved the forest's vote most.",
        rule="screen_plants",
    ),
    TableSpec(
        "model_tests",
        "Tests among models",
        "Permutation Cochran-Mantel-Haenszel tests of all models under the published rule, then of each "
        "against the average, without correction for multiple tests. A positive excess means more decisions, "
        "or more errors, than the average model.",
        rule="judge_models",
        function=f"{_TABLES}:build_model_tests",
    ),
    TableSpec(
        "fisher_tests",
        "Training against external species",
        "Fisher's exact test of each rate.",
        rule="judge_models",
        function=f"{_TABLES}:build_fisher_tests",
    ),
    TableSpec(
        "misclassified",
        "Species that several models get wrong",
        "Held-out and external species.",
        rule="judge_models",
        function=f"{_TABLES}:build_misclassified",
    ),
    TableSpec(
        "history",
        "With and without invasion history",
        "The forest, refitted without the history predictors.",
        rule="judge_models",
        function=f"{_TABLES}:build_history",
    ),
    TableSpec(
        "importance",
        "Importance of predictors",
        "Gini importance favours predictors with many values.",
        rule="judge_models",
    ),
    TableSpec(
        "key_agreement",
        "The printable key",
        "How often it agrees with the forest or says the opposite.",
        rule="judge_models",
        function=f"{_TABLES}:build_key_agreement",
    ),
    TableSpec(
        "trade_off",
        "Tuning to other limits",
        "Cross-validated rates of the tuned forest.",
        rule="judge_models",
        function=f"{_TABLES}:build_trade_off",
    ),
    TableSpec(
        "sample_size",
        "What more species would allow",
        "A projection of the share that the tuned rule would decide, if the forest's accuracy stayed as it "
        "is.",
        rule="judge_models",
        function=f"{_TABLES}:build_sample_size",
    ),
    TableSpec(
        "performance",
        "Performance in full",
        "Rates as fractions, with counts and 95% intervals.",
        rule="judge_models",
        function=f"{_TABLES}:build_performance",
    ),
    TableSpec(
        "thresholds",
        "Thresholds",
        "Fold 0 is the final model. A threshold above 1 rejects nothing.",
        rule="judge_models",
    ),
    TableSpec(
        "regions",
        "Native regions",
        "A species' native-range risk (G-value) is the mean share of its regions.",
        rule="judge_models",
        function=f"{_TABLES}:build_regions",
    ),
    TableSpec(
        "decisions",
        "Every decision",
        "By model, rule and species.",
        rule="judge_models",
        function=f"{_TABLES}:build_decisions",
        in_report=False,
    ),
    TableSpec("excluded", "Rows left out", "", rule="screen_plants", in_report=False),
    create_findings_spec("write_invasion_findings"),
]

FIGURES = [
    FigureSpec(
        "decision_outcomes",
        "What each decision means",
        "The share of species that naturalized after each of the forest's decisions, with 95% intervals and "
        "counts. Cross-validated species were each decided by a forest that was fitted without them.",
        rule="plot_invasion",
        function=f"{_PLOTTING}.performance:plot_decision_outcomes",
        expanded=True,
    ),
    FigureSpec(
        "performance",
        "The models compared",
        "Each model's rates with 95% intervals. The classification rate is the share of species accepted "
        "or rejected. Biological error (naturalizers accepted) and horticultural error (non-naturalizers "
        "rejected) are shares of those classified; missed naturalizers are a share of all naturalizers, "
        "and the last panel is a share of the accepted plants. Dashed lines are the limits. Judge a model by "
        "its cross-validated and external rates: those on training species flatter it.",
        rule="plot_invasion",
        function=f"{_PLOTTING}.performance:plot_performance",
        expanded=True,
    ),
    FigureSpec(
        "trade_off",
        "Deciding more plants, or making fewer errors",
        "The price of deciding more plants. Left and middle: the forest's cross-validated rates as one "
        "threshold moves while the other stays at its tuned value, by probability alone. Right: the rates "
        "when thresholds are tuned, inside each fold, to stricter or looser limits, with a 95% interval on "
        "the classification rate.",
        rule="plot_invasion",
        function=f"{_PLOTTING}.trade_off:plot_trade_off",
    ),
    FigureSpec(
        "importance",
        "What the forest relies on",
        "Left: the mean decrease in Gini impurity, as in the paper. It favours predictors with many "
        "distinct values, even useless ones. Right: the fall in out-of-bag AUC when a predictor is "
        "shuffled among species, with the standard deviation over shuffles. Correlated predictors share "
        "their importance. An asterisk marks a predictor that improves predictions by more than chance "
        "would.",
        rule="plot_invasion",
        function=f"{_PLOTTING}.predictors:plot_importance",
    ),
    FigureSpec(
        "roc",
        "ROC curves",
        "Naturalizers flagged against non-naturalizers flagged, as the threshold falls, on species that "
        "the models were not fitted to. A key has only two points: its rejections, and all that it does "
        "not accept. The diagonal is chance.",
        rule="plot_invasion",
        function=f"{_PLOTTING}.performance:plot_roc",
    ),
    FigureSpec(
        "calibration",
        "Are the probabilities right?",
        "Left: species in equal-sized groups by the forest's held-out probability, and the share of each "
        "group that naturalized, with 95% intervals. Well calibrated points lie on the diagonal; the tuned "
        "rule pulls its probabilities towards the study's average, which makes the line of points steeper. "
        "Right: the probabilities of species that did and did not naturalize.",
        rule="plot_invasion",
        function=f"{_PLOTTING}.performance:plot_calibration",
    ),
    FigureSpec(
        "cart",
        "The CART model",
        "The pruned tree fitted to all training species, with each leaf's decision under the published "
        "rule. Leaf counts include species whose missing answers were filled in at random. It is "
        "woodcast's fit to these data, not the paper's tree.",
        rule="plot_invasion",
        function=f"{_PLOTTING}.keys:plot_cart",
    ),
    FigureSpec(
        "printable_key",
        "A key to print",
        "A one-page key fitted to the forest's out-of-bag probabilities, for use without a computer. Its "
        "agreement with the forest and its own errors are measured on held-out species. Print the PDF.",
        rule="plot_invasion",
        function=f"{_PLOTTING}.keys:plot_printable_key",
    ),
]
