"""The report's header and definition of every column of the result tables, and its glossary."""

from woodcast.invasion.evaluation.labels import RATE_LABELS, VALIDATION_LABELS
from woodcast.invasion.models.registry import MODELS
from woodcast.invasion.preprocessing.traits import G_VALUE, RECORD_COUNT, format_trait_label
from woodcast.reporting.specs import ColumnSpec

TERMS = {
    "Naturalizer": "A non-native species that has formed wild, self-sustaining populations in the region.",
    "Held out, cross-validated (cv)": "Predicted by a model that was fitted without that species.",
    "External": "Species from a separate list, which no model was fitted to.",
    "Random forest": "The average of many decision trees, each fitted to a random resample of the species.",
    "Out of bag": "Predicted by those of the forest's trees whose resample did not include the species.",
    "CART": "A single decision tree (classification and regression tree).",
    "Key": "A fixed sequence of yes-or-no questions. Its rule is called fixed.",
    "Published rule": "The fixed probability thresholds of Kapler et al. (2012), unless the study sets "
    "others.",
    "Tuned rule": "Thresholds chosen from this study's species so that all error limits are likely to hold.",
    "AUC": "The share of pairs of a naturalizer and another species in which the naturalizer is ranked as "
    "riskier: the area under the ROC curve. Guessing gives 0.5.",
    "Native-range risk (G-value)": "The share of the study's species from a plant's native regions that "
    "naturalized, averaged over those regions.",
    "Gini importance": "How much a predictor's splits separate the outcomes among the training species.",
    "Invasion history": "Predictors that record how a species behaved elsewhere. A plant new to trade has "
    "none.",
}

_RATE_DEFINITIONS = {
    "classification_rate": "Species accepted or rejected, over all species.",
    "biological_error": "Naturalizers accepted, over species accepted or rejected.",
    "horticultural_error": "Non-naturalizers rejected, over species accepted or rejected.",
    "missed_naturalizers": "Naturalizers accepted, over all naturalizers.",
    "accepted_naturalizers": "Naturalizers accepted, over species accepted.",
}
_ESTIMATES = {
    **{name: (label, _RATE_DEFINITIONS[name]) for name, label in RATE_LABELS.items()},
    "auc": ("AUC", TERMS["AUC"]),
    "naturalized_share": (
        "Share naturalized",
        "Of unseen species with this decision, those that naturalized.",
    ),
}
_OTHER_COLUMNS = {
    "species": ("Species", "The species' name."),
    "model": ("Model", "The model; 'all' in a test of all models."),
    "rule": ("Rule", "The thresholds: published, tuned, or fixed for a key."),
    "validation": ("Species set", "training (seen in fitting), cv (held out) or external."),
    "fold": ("Fold", "The cross-validation fold; 0 is the model of all training species."),
    "n": ("Species", "The number of species."),
    "naturalizers": ("Naturalizers", "The number of those species that naturalized."),
    "accepted": ("Accepted", "The number of species accepted."),
    "rejected": ("Rejected", "The number of species rejected."),
    "naturalized": ("Naturalized", "Whether the species naturalized."),
    "probability": ("Probability", "The model's probability of naturalizing; smoothed under the tuned rule."),
    "decision": ("Decision", "accept, further analysis or reject."),
    "within_limits": (
        "Within limits",
        "True if every error's 95% interval is within its limit, False if one is above it, otherwise empty.",
    ),
    "accept_below": ("Accept below", "A plant with a lower probability is accepted."),
    "reject_from": ("Reject from", "A plant with at least this probability is rejected."),
    "rate": ("Rate", "The rate that is tested."),
    "statistic": ("Statistic", "The Cochran-Mantel-Haenszel statistic."),
    "df": ("Degrees of freedom", "The statistic's degrees of freedom."),
    "p_value": ("p-value", "The test's p-value, without correction for multiple tests."),
    "excess": ("Excess (species)", "The model's decisions or errors, less those of the average model."),
    "count": ("Count", "The rate's numerator among the study's own species."),
    "total": ("Total", "The rate's denominator among the study's own species."),
    "external_count": ("External count", "The rate's numerator among the external species."),
    "external_total": ("External total", "The rate's denominator among the external species."),
    "error": ("Error", "biological (a naturalizer accepted) or horticultural (another species rejected)."),
    "n_models": ("Models wrong", "The number of models that make the error."),
    "models": ("Models", "The models that make the error."),
    "predictor": ("Predictor", "The column; g_value is the native-range risk."),
    "gini": ("Gini importance", TERMS["Gini importance"]),
    "permutation": (
        "Fall in AUC",
        "The fall in out-of-bag AUC when the predictor is shuffled among species.",
    ),
    "permutation_sd": ("SD of the fall", "The standard deviation of that fall over shuffles."),
    "history": ("Invasion history", "Whether the predictor records behaviour elsewhere."),
    "importance.p_value": (
        "Adjusted p-value",
        "Of no gain out of bag, adjusted for the number of predictors.",
    ),
    "important": ("Important", "Whether the adjusted p-value is at most 0.05."),
    "agreement": ("Agreement", "The share of species for which the key gives the forest's decision."),
    "opposite": ("Opposite", "The share of species that one accepts and the other rejects."),
    "limit_scale": ("Limit factor", "The factor by which every limit is multiplied."),
    "region": ("Region", "The native region."),
    "regions.species": ("Species", "The number of training species native to the region."),
    "regions.naturalized": ("Naturalizers", "The number of those species that naturalized."),
    "share": ("Share naturalized", "The share of the region's training species that naturalized."),
    "borrowed_from": ("Borrowed from", "The neighbor whose share a region without species takes."),
    "source": ("Source", "candidate, or uncertain status for a listed species without an outcome."),
    "risk_rank": ("Risk rank", "The plant's rank by probability; 1 is the riskiest."),
    "probability_without_history": (
        "Probability without history",
        "From the forest without invasion history.",
    ),
    "g_value": ("Native-range risk", TERMS["Native-range risk (G-value)"]),
    "regions_naturalized_elsewhere": ("Regions naturalized", "The number of other regions with a record."),
    "answered": (
        "Share answered",
        "The share of predictors known, by count or importance, whichever is less.",
    ),
    "raised_by": ("Raised by", "The answers on important predictors that raised the probability most."),
    "lowered_by": ("Lowered by", "The answers on important predictors that lowered the probability most."),
    "missing": ("Missing", "The predictors without an answer."),
    "out_of_range": ("Out of range", "The answers unlike those of any training species."),
    "flags": ("Flags", "Why the decision was withheld, or needs care."),
    "model_id": ("Model identifier", "A hash of the forest and its thresholds, as on the screening page."),
    "table2.Species": ("Species set", "The set of species, and their number."),
    "table2.Model": ("Model", "The model and its rule."),
    "table2.AUC": ("AUC", TERMS["AUC"]),
    "table2.Within limits": ("Within limits", "What the errors' 95% intervals show: yes, no or not shown."),
}
_VALUE_LABELS = {
    "model": {name: spec.label for name, spec in MODELS.items()} | {"all": "All models"},
    "validation": VALIDATION_LABELS,
    "rate": RATE_LABELS,
    "predictor": {name: format_trait_label(name) for name in (G_VALUE, RECORD_COUNT)},
}


def _build_columns() -> dict[str, ColumnSpec]:
    columns = dict(_OTHER_COLUMNS)
    for name, (label, definition) in _ESTIMATES.items():
        columns[name] = label, definition
        columns[f"{name}_low"] = f"{label}, lower", f"The lower end of the 95% interval of `{name}`."
        columns[f"{name}_high"] = f"{label}, upper", f"The upper end of the 95% interval of `{name}`."
    for name, label in RATE_LABELS.items():
        columns[f"table2.{label}"] = label, f"{_RATE_DEFINITIONS[name]} The 95% interval is in brackets."
        columns[f"{name}_limit"] = f"{label}, limit", f"The limit on `{name}`."
    for name, spec in MODELS.items():
        columns[f"screening.{name}"] = spec.label, "This model's decision."
    return {name: ColumnSpec(*texts, _VALUE_LABELS.get(name, {})) for name, texts in columns.items()}


COLUMNS = _build_columns()
