"""The methods paragraph, its citations, and the comparison with the paper."""

from collections.abc import Iterable, Iterator

from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.evaluation.labels import RATE_LABELS, format_model_label, format_percent
from woodcast.invasion.evaluation.lookup import Tables, get_row
from woodcast.invasion.models.forest.model import SHRINKAGE
from woodcast.invasion.models.registry import CART, FOREST, KEY
from woodcast.invasion.preprocessing.dataset import FOLD_COLUMN, SpeciesDataset
from woodcast.invasion.preprocessing.traits import RECORD_COUNT, format_trait_label
from woodcast.messages import format_truncated_list
from woodcast.reporting.sections import PaperComparison

CITATIONS = [
    "Kapler, E. J. et al. (2012). Performance of five models to predict the naturalization of non-native "
    "woody plants in Iowa. Journal of Environmental Horticulture 30.",
    "Breiman, L. (2001). Random forests. Machine Learning 45: 5-32.",
    "Pedregosa, F. et al. (2011). Scikit-learn: machine learning in Python. Journal of Machine Learning "
    "Research 12: 2825-2830.",
]
_RANGE_EQUATIONS = {
    "Native-range risk (G-value)": "G = mean over the species' native regions r of kᵣ / nᵣ, where nᵣ "
    "training species are native to r and kᵣ of them naturalized",
}
_FOREST_EQUATIONS = {
    "Random forest": "p = mean over trees of the share s of naturalizers in the species' leaf",
    "Smoothed forest (tuned rule)": f"p = mean over trees of s₀ + Σⱼ (sⱼ₊₁ − sⱼ) · nⱼ / (nⱼ + {SHRINKAGE}), "
    "where the j-th node on the species' path has nⱼ bootstrap draws, of which a share sⱼ naturalized",
    "Risk curve (tuned rule)": "logit P(naturalized) = a + b·z + Σₖ cₖ·(|z − k| − |k|) / 2 for k = −1, 0, 1, "
    "where z is the normal score of the rank of p; a ~ N(0, 5²), b ~ N(0, 1.5²), c₀ ~ N(0, 0.75²), other cₖ "
    "~ N(0, 0.25²)",
}
# Per model: the paper's classification rate and two errors on its 29 validation species, and our remark.
_PAPER_RATES = [
    (
        FOREST,
        ("82.8%", "within the 10% limit", "above the 20% limit"),
        "Other species: the paper's 29 external ones, ours cross-validated.",
    ),
    (CART, ("62.1%", "16.7%", "11.1%"), "Other species, and another tree."),
    (KEY, ("89.7%", "11.5%", "38.5%"), "The paper's is the continental decision tree; ours is another key."),
]


def _format_predictors(names: Iterable[str]) -> str:
    return format_truncated_list(map(format_trait_label, names), 30)


def list_equations(dataset: SpeciesDataset) -> dict[str, str]:
    return (_RANGE_EQUATIONS if dataset.design.has_ranges else {}) | _FOREST_EQUATIONS


def list_method_sentences(dataset: SpeciesDataset, study: InvasionStudy) -> Iterator[str]:
    design, training, forest, decisions = dataset.design, dataset.training, study.forest, study.decisions
    yield (
        f"Following Kapler et al. (2012), we predicted naturalization for {len(training):,} species "
        f"({int(training['naturalized'].sum()):,} naturalized) from {len(design.predictors)} predictors: "
        f"{_format_predictors(design.predictors)}."
    )
    if design.has_ranges:
        yield (
            "A species' native-range risk (G-value) was the mean, over its native regions, of the share of "
            "training species that naturalized; it was cross-fitted, so that no species' own outcome entered "
            "it. In CART and the fitted trees of keys, a split on it could not make higher values the safer."
        )
    if RECORD_COUNT in design.predictors:
        yield f"Records of naturalization in other regions excluded those from {', '.join(study.region)}."
    yield (
        f"A random forest of {forest.trees:,} unpruned trees was grown with scikit-learn, with a prior of "
        f"{forest.prior or 1 - training['naturalized'].mean():.2f} for not naturalizing "
        f"({'applied by Bayes’ rule' if forest.prior else 'the sample share'})."
    )
    if training.filter(design.predictors).isna().any(axis=None):
        yield (
            "Missing traits were drawn at random from other training species for each tree, and followed "
            "both branches in prediction."
        )
    yield "It was compared with a CART model pruned by inner cross-validation" + (
        ", a key, a modified key, and the key with a matrix for undecided species."
        if KEY.condition(study)
        else "."
    )
    limits = {name: format_percent(limit) for name, limit in decisions.limits}
    yield (
        f"The published rule accepted below a probability of {decisions.accept_below:g} and rejected from "
        f"{decisions.reject_from:g}. The tuned rule smoothed the trees by hierarchical shrinkage, and "
        "classified as many species as possible while, under a Bayesian logistic regression of the outcome "
        f"on the rank of the out-of-bag probability, there was a {format_percent(decisions.confidence)} "
        f"posterior probability that naturalizers were at most {limits['accepted_naturalizers']} of the "
        f"accepted species, accepted naturalizers at most {limits['missed_naturalizers']} of all "
        f"naturalizers and {limits['biological_error']} of the classified species, and rejected "
        f"non-naturalizers at most {limits['horticultural_error']} of the classified species; it left "
        f"undecided any species with under {format_percent(decisions.min_answered)} of the predictors known."
    )
    grouping = f" that kept each {design.fold_group} together" if design.fold_group else ""
    yield (
        f"Performance was measured by stratified {training[FOLD_COLUMN].nunique()}-fold cross-validation"
        f"{grouping}, with all fitting and tuning repeated inside each fold. Intervals are Clopper-Pearson "
        "for rates and DeLong for the area under the ROC curve. Models were compared under the published "
        f"rule, by Cochran-Mantel-Haenszel tests with a stratum per species and {study.permutations:,} "
        "permutations. A predictor was called important if its out-of-bag contribution to the forest's "
        "probability covaried with the partial residual (one-sided t-test over groups, 5% false discovery "
        "rate)."
    )
    if design.history_predictors:
        yield (
            "The forest was also fitted without the predictors that record invasion history: "
            f"{_format_predictors(design.history_predictors)}."
        )


def compare_with_paper(tables: Tables) -> Iterator[PaperComparison]:
    """Yield the paper's validation results beside our cross-validated ones."""
    for spec, paper_values, remark in _PAPER_RATES:
        rule = spec.rules[0]
        if scores := get_row(tables["performance"], model=spec.name, rule=rule, validation="cv"):
            for (rate, label), paper_value in zip(RATE_LABELS.items(), paper_values, strict=False):
                yield PaperComparison(
                    quantity=f"{format_model_label(spec.name, rule)}: {label.lower()}",
                    paper=paper_value,
                    ours=format_percent(scores[rate], 1),
                    remark=remark,
                )
    yield PaperComparison(
        quantity="Highest Gini importance",
        paper="G-value, quick maturity, invasive outside North America, fleshy fruit",
        ours=_format_predictors(tables["importance"]["predictor"][:4]),
        remark="Other predictors.",
    )
