"""The descriptive findings of survival, similarity and thinning. No test supports them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from woodcast.neighborhood.evaluation.neighbor_findings import format_interval
from woodcast.neighborhood.models.registry import BASELINE_METHOD
from woodcast.reporting.findings import Finding


def describe_survival_performance(performance: pd.DataFrame) -> Iterator[Finding]:
    scored = performance.dropna(subset="log_loss")
    if scored.empty:
        return
    baseline, glm = (scored[scored["method"] == method] for method in (BASELINE_METHOD, "glm"))
    losses = [np.average(rows["log_loss"], weights=rows["intervals"]) for rows in (baseline, glm)]
    yield Finding(
        question="neighbors_improve_survival_prediction",
        estimate=losses[0] - losses[1],
        sentence="Given two withheld trees of a species, of which one died, size and plot pick it "
        f"{baseline['auc'].mean():.0%} of the time (the AUC), on average over species. With crowding, that "
        f"is {glm['auc'].mean():.0%}. The log loss, an error of the predicted probabilities, goes from "
        f"{losses[0]:.4f} to {losses[1]:.4f}. With crowding, {glm['expected_deaths'].sum():,.0f} deaths are "
        f"predicted, and {glm['deaths'].sum():,} occurred.",
    )


def describe_similarity_performance(performance: pd.DataFrame) -> Iterator[Finding]:
    scores = (
        performance.pivot(index=["species", "split"], columns="structure", values="test_r2").dropna().mean()
    )
    if scores.notna().all():
        yield Finding(
            question="similarity_improves_prediction",
            estimate=scores["similarity"] - scores["conspecific"],
            sentence="With neighbors' traits or relatedness, the growth model predicts "
            f"{scores['similarity']:.1%} of the variation among withheld trees, on average over species. It "
            f"predicts {scores['none']:.1%} without neighbors, {scores['equivalent']:.1%} with all neighbors "
            f"alike, {scores['conspecific']:.1%} with the tree's own species apart, and "
            f"{scores['species']:.1%} with every common species apart.",
        )


def describe_thinning(stands: pd.DataFrame, responses: pd.DataFrame) -> Iterator[Finding]:
    """The estimates are relative changes in the remaining trees' mean growth and mean annual mortality."""
    totals = dict(responses[responses["level"] == "all"].set_index("quantity").iterrows())
    removed_count = stands["stems_removed"].sum()
    before, after = (
        np.average(stands[f"basal_area_{name}"], weights=stands["area_ha"]) for name in ("without", "with")
    )
    removal = (
        f"Removing {removed_count:,} of {stands['stems'].sum():,} stems takes the basal area from "
        f"{before:.1f} to {after:.1f} m² a hectare."
    )
    if "growth" not in totals:
        sentence = (
            f"{removal} No remaining tree has a predicted growth; thinning_trees.csv gives the reasons."
        )
        yield Finding(question="thinning_growth", sentence=sentence)
    for quantity, total in totals.items():
        changes = total[["change", "change_lower", "change_upper"]].tolist()
        trees = f"The {total['n']:,} remaining trees with a prediction"
        if not removed_count:
            sentence = f"No stem is removed, so the predicted {quantity} does not change."
        elif quantity == "growth":
            stand_growth = (
                stands[["stand_growth_with", "stand_growth_without"]].mul(stands["area_ha"], axis=0).sum()
            )
            stand_change = stand_growth["stand_growth_with"] / stand_growth["stand_growth_without"] - 1
            sentence = (
                f"{removal} {trees} grow an estimated {format_interval(changes, ('faster', 'slower'))} than "
                f"the same trees without it: {total['with']:.2f} against {total['without']:.2f} mm a year. "
                "Counting the removed trees, the stand's growth in basal area changes by "
                f"{stand_change:+.0%}."
            )
        else:
            sentence = (
                f"{trees} have an annual mortality that is an estimated "
                f"{format_interval(changes, ('higher', 'lower'))} than without the removal: "
                f"{total['with']:.2%} against {total['without']:.2%}."
            )
        if removed_count and total["n_more_open"]:
            sentence += (
                f" For {total['n_more_open']:,} of the remaining trees, the neighborhood is more open than "
                "any that was fitted."
            )
        if removed_count:
            sentence += (
                " This is an association among trees in unthinned stands, unless the censuses include "
                "thinned ones, and not a measured response to cutting."
            )
        yield Finding(
            question=f"thinning_{quantity}",
            estimate=changes[0],
            lower=changes[1],
            upper=changes[2],
            sentence=sentence,
        )
