"""The findings of the block tests: one for each species and question, and one for each question."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from woodcast.messages import format_truncated_list
from woodcast.neighborhood.evaluation.significance import NEGLIGIBLE_CHANGE, SIGNIFICANCE_LEVEL
from woodcast.neighborhood.preprocessing.neighborhoods import POOLED_CLASS
from woodcast.reporting.findings import Answer, Finding

# Each question as a clause, and the contrast in `effect_sizes` that gives its estimate.
_CLAUSES = {
    "neighbors_matter": "crowding by neighbors affects growth",
    "identity_matters": "the neighbors' species affects growth",
    "conspecific_effect": "neighbors of a tree's own species differ from others in their effect",
    "neighbors_affect_survival": "crowding by neighbors affects survival",
    "conspecific_survival_effect": "neighbors of a tree's own species differ from others in their "
    "effect on survival",
    "similarity_matters": "other species' effects on growth follow their traits or relatedness",
}
_CONTRASTS = {
    "neighbors_matter": "sparse_to_crowded",
    "conspecific_effect": "one_conspecific",
    "neighbors_affect_survival": "sparse_to_crowded",
    "conspecific_survival_effect": "one_conspecific",
}
_FEATURE_LABELS = {
    "trait_distance": "distance in traits",
    "phylogenetic_distance": "distance in the phylogeny",
}


def _format_change(change: float, words: tuple[str, str]) -> str:
    if np.isnan(change):
        return "no limit"
    percent = np.format_float_positional(100 * abs(change), 2, fractional=False, trim="-")
    return f"{percent}% {words[int(change < 0)]}"


def format_interval(values: Iterable[float], words: tuple[str, str]) -> str:
    """Format a relative change and its two limits. `words` describe a positive and a negative one."""
    estimate, lower, upper = values
    if np.isnan(lower) and np.isnan(upper):
        return f"{_format_change(estimate, words)} (too uncertain for a 95% interval)"
    if lower < upper < 0:
        lower, upper = upper, lower
    lower_text = _format_change(lower, words)
    if lower * upper > 0:
        lower_text = lower_text.split()[0]  # "47% to 66% less"
    return f"{_format_change(estimate, words)} (95% interval: {lower_text} to {_format_change(upper, words)})"


def _format_effect(effect: pd.Series) -> str:
    if "mortality_change" in effect:
        return format_interval(effect[["mortality_change", "lower", "upper"]], ("higher", "lower"))
    return format_interval(effect[["growth_lost", "lower", "upper"]], ("less", "more"))


def _describe_effects(question: str, effects: dict[str, pd.Series]) -> Iterator[str]:
    if question == "neighbors_matter" and (effect := effects.get("sparse_to_crowded")) is not None:
        yield (
            f"A crowded tree grows an estimated {_format_effect(effect)} than an uncrowded one of the same "
            f"size nearby: {effect['growth_after_mm']:.2f} against {effect['growth_before_mm']:.2f} mm of "
            "diameter a year. A tenth of such trees are more crowded than the first, and a tenth less than "
            "the second."
        )
    if (effect := effects.get(_CONTRASTS.get(question, ""))) is not None and "mortality_change" in effect:
        comparison = (
            "for a crowded tree than for an uncrowded one of the same size nearby"
            if question == "neighbors_affect_survival"
            else "with one more neighbor of the tree's own species, in place of another of the same "
            "size and distance"
        )
        yield (
            f"Annual mortality is an estimated {_format_effect(effect)} {comparison}: "
            f"{effect['mortality_after']:.2%} against {effect['mortality_before']:.2%}."
        )
    if question == "conspecific_effect":
        yield (
            f"A tree grows an estimated {_format_effect(effects['one_conspecific'])} if one neighbor is of "
            "its own species instead of another, at the same size and distance."
        )
        if (effect := effects.get("few_to_many_conspecifics")) is not None:
            yield f"Among many such neighbors instead of few, it grows {_format_effect(effect)}."


def _describe_strongest_neighbor(test: pd.Series) -> str:
    neighbor = "the pooled rare species" if test["strongest_term"] == POOLED_CLASS else test["strongest_term"]
    return (
        f"The evidence is strongest for {neighbor}, beside which growth is "
        f"{'faster' if test['statistic'] > 0 else 'slower'} than beside other neighbors of the same size."
    )


def _describe_similarity(test: pd.Series) -> str:
    feature = _FEATURE_LABELS.get(test["strongest_term"], test["strongest_term"].removeprefix("trait:"))
    if test["answer"] == "yes":
        return (
            f"The evidence is strongest for {feature}: beside species with a higher value, growth is "
            f"{'faster' if test['statistic'] > 0 else 'slower'}. Anything correlated with it could be the "
            "cause."
        )
    return (
        f"The {test['neighbor_species']} other species do differ in their effects, but a match with the "
        "traits or distances as close as this could be chance."
    )


def _format_subject(species: str) -> str:
    return f"the pooled species ({POOLED_CLASS})" if species == POOLED_CLASS else species


def _describe_species(test: pd.Series, effects: dict[str, pd.Series]) -> Finding:
    species, question, answer = test["species"], test["question"], test["answer"]
    clause = _CLAUSES[question]
    if answer == "not tested":
        sentence = f"For {_format_subject(species)}, whether {clause} was not tested: {test['reason']}."
        return Finding(question=question, subject=species, sentence=sentence)
    conclusion = {
        "yes": clause,
        "not shown": f"the data neither show nor rule out that {clause}",
        "no": f"the data do not show that {clause}, and rule out a change of {NEGLIGIBLE_CHANGE:.0%} or more",
    }[answer]
    sample = f"{test['deaths']:,} deaths" if "deaths" in test else f"{test['n']:,} trees"
    sentences = [f"For {_format_subject(species)}, {conclusion} (p = {test['p_value']:.2g}; {sample})."]
    sentences += _describe_effects(question, effects)
    if answer == "yes" and question == "identity_matters":
        sentences.append(_describe_strongest_neighbor(test))
    if test.get("p_blocks", 1) <= SIGNIFICANCE_LEVEL:
        sentences.append(_describe_similarity(test))
    if answer == "yes" and test["q_value"] > SIGNIFICANCE_LEVEL:
        sentences.append("Given the number of species tested, this could be a chance finding.")
    effect = effects.get(_CONTRASTS.get(question, ""), pd.Series()).dropna()
    return Finding(
        question=question,
        subject=species,
        answer=answer,
        estimate=effect.get("growth_lost", effect.get("mortality_change")),
        lower=effect.get("lower"),
        upper=effect.get("upper"),
        p_value=test["p_value"],
        sentence=" ".join(sentences),
    )


def _describe_example(question: str, discoveries: pd.DataFrame, effects: pd.DataFrame) -> str:
    """Give the effect of the commonest species, which unlike the largest effect is not selected by size."""
    species = discoveries["species"][discoveries["n"].idxmax()]
    rows = effects[(effects["species"] == species) & (effects["contrast"] == _CONTRASTS.get(question))]
    if rows.empty:
        return f"They are: {format_truncated_list(discoveries['species'], 8)}."
    comparison = "when crowded" if _CONTRASTS[question] == "sparse_to_crowded" else "per such neighbor"
    if "mortality_change" in rows:
        return (
            f"In the commonest, {_format_subject(species)}, annual mortality is "
            f"{_format_effect(rows.iloc[0])} {comparison}."
        )
    return f"The commonest, {species}, grows {_format_effect(rows.iloc[0])} {comparison}."


def _describe_study(question: str, tests: pd.DataFrame, effects: pd.DataFrame) -> Finding:
    clause, tested = _CLAUSES[question], tests.dropna(subset="p_value")
    if tested.empty:
        first = tests.iloc[0]
        sentence = (
            f"Whether {clause} was not tested for any species. For {first['species']}, {first['reason']}."
        )
        return Finding(question=question, sentence=sentence)
    discoveries = tested[tested["q_value"] <= SIGNIFICANCE_LEVEL]
    answer: Answer
    if len(discoveries):
        answer = "yes"
        sentence = (
            f"In {len(discoveries)} of {len(tested)} species tested, {clause}, allowing for the number of "
            f"tests. {_describe_example(question, discoveries, effects)}"
        )
    elif (tests["answer"] == "no").all():
        answer = "no"
        sentence = (
            f"In none of {len(tested)} species tested do the data show that {clause}, and in each they rule "
            f"out a change of {NEGLIGIBLE_CHANGE:.0%} or more."
        )
    else:
        answer = "not shown"
        sentence = (
            f"In none of {len(tested)} species tested do the data show that {clause}, allowing for the "
            "number of tests. They do not rule it out either."
        )
        if alone_count := (tested["answer"] == "yes").sum():
            sentence += f" Judged alone, {alone_count} would show it."
    if POOLED_CLASS in tested["species"].to_numpy():
        sentence += " The species with few deaths are pooled, and count as one."
    if untested_count := len(tests) - len(tested):
        sentence += f" {untested_count} more could not be tested."
    return Finding(
        question=question,
        answer=answer,
        estimate=len(discoveries),
        p_value=tested["q_value"].min(),
        sentence=sentence,
    )


def describe_neighbor_tests(tests: pd.DataFrame, effects: pd.DataFrame | None = None) -> Iterator[Finding]:
    """Yield the findings from a table of tests, such as `neighbor_tests`, and its effect sizes.

    A species' estimate is the fraction of growth lost, or the relative change in annual mortality. The
    study's is the number of species with an effect at the false discovery rate SIGNIFICANCE_LEVEL, and its
    p-value is the lowest q-value.
    """
    effects = pd.DataFrame(columns=["species", "contrast"]) if effects is None else effects
    effects_by_species = {
        species: dict(rows.set_index("contrast").iterrows()) for species, rows in effects.groupby("species")
    }
    for question, question_tests in tests.groupby("question", sort=False):
        yield _describe_study(question, question_tests, effects)
        for _, test in question_tests.iterrows():
            yield _describe_species(test, effects_by_species.get(test["species"], {}))
