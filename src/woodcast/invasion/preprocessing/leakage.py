"""Detection of columns and regions that give the outcome away."""

import numpy as np
import pandas as pd
import scipy

from woodcast.invasion.preprocessing.auc import compute_auc
from woodcast.invasion.preprocessing.traits import get_trait_kind

MAX_P_VALUE = 1e-6  # small enough for a study's hundreds of columns, levels and regions
_MIN_SAMPLE_SIZE = 10
_MIN_NUMERIC_AUC, _MIN_CATEGORY_AUC = 0.97, 0.9
# A subset marks an outcome if this share of it has the outcome, and that outcome is this many times as
# likely to be in it as the other.
_MIN_PURITY, _MIN_LIKELIHOOD_RATIO = 0.9, 20
# The share of an outcome's species that the subset must hold. An honest trait, such as frost tenderness, can
# rule naturalization out for many species, and one region can be the home of many naturalizers.
_MIN_COVERAGE = {True: 0.1, False: 0.5}
MIN_REGION_COVERAGE = 1 / 3
_MAX_TESTED_LEVELS = 10  # among more, a large family of naturalizers is no leak


def describe_marked_outcome(
    in_subset: pd.Series, is_naturalized: pd.Series, outcome: bool, min_coverage: float
) -> str | None:
    """Return the counts if the subset holds `min_coverage` of one outcome and almost none of the other."""
    has_outcome = is_naturalized == outcome
    count, other_count = int((in_subset & has_outcome).sum()), int((in_subset & ~has_outcome).sum())
    total, other_total = int(has_outcome.sum()), int((~has_outcome).sum())
    if (
        count < max(min_coverage * total, _MIN_PURITY * (count + other_count))
        or count * other_total < _MIN_LIKELIHOOD_RATIO * other_count * total
        or scipy.stats.hypergeom.sf(count - 1, total + other_total, total, count + other_count) > MAX_P_VALUE
    ):
        return None
    verb = "naturalized" if outcome else "did not naturalize"
    return f"{count} of the {total} species that {verb} and {other_count} of the other {other_total}"


def _list_subsets(trait: pd.Series) -> dict[str, pd.Series]:
    subsets = {"is filled in": trait.notna(), "is blank": trait.isna()}
    if trait.nunique() <= _MAX_TESTED_LEVELS:
        for level in trait.dropna().unique():
            text = {True: "yes", False: "no"}[bool(level)] if get_trait_kind(trait) == "boolean" else level
            subsets[f"is '{text}'"] = trait.isin([level])
    if get_trait_kind(trait) == "number":
        subsets[f"is above {trait.min():g}"] = trait > trait.min()
    elif get_trait_kind(trait) == "category":
        mode = trait.mode()[0]
        subsets[f"is other than '{mode}'"] = trait.notna() & (trait != mode)
    return subsets


def _describe_separation(trait: pd.Series, is_naturalized: pd.Series) -> str | None:
    """`trait` has no missing values."""
    if len(trait) < _MIN_SAMPLE_SIZE or is_naturalized.nunique() < 2:
        return None
    if get_trait_kind(trait) == "number":
        scores, auc = trait.to_numpy(float), compute_auc(trait, is_naturalized)
        is_copy = auc in (0, 1) and trait.groupby(is_naturalized).nunique().min() == 1
        auc, min_auc = max(auc, 1 - auc), _MIN_NUMERIC_AUC
    else:
        # Leave-one-out shares: in-sample shares of many small levels would separate any outcome.
        by_level = is_naturalized.groupby(trait)
        peer_count = by_level.transform("size") - 1
        peer_share = (by_level.transform("sum") - is_naturalized) / peer_count.clip(lower=1)
        scores = np.where(peer_count > 0, peer_share, is_naturalized.mean()).round()
        is_copy = (by_level.nunique() == 1).all() and trait.nunique() <= max(2, len(trait) // 5)
        auc, min_auc = compute_auc(scores, is_naturalized), _MIN_CATEGORY_AUC
    if is_copy:
        return "its value gives every species' outcome"
    if (
        auc >= min_auc
        and scipy.stats.mannwhitneyu(scores[is_naturalized], scores[~is_naturalized]).pvalue <= MAX_P_VALUE
    ):
        return f"alone it ranks a naturalizer above another species in {auc:.0%} of pairs"
    return None


def describe_leakage(trait: pd.Series, outcomes: pd.Series) -> str | None:
    """Return the evidence that a column copies the outcome, exactly, nearly or in one direction."""
    is_naturalized, is_present = outcomes == 1, trait.notna()
    if (is_present == is_naturalized).all() or (is_present != is_naturalized).all():
        return "it is filled in for one outcome and blank for the other"
    if evidence := _describe_separation(trait[is_present], is_naturalized[is_present]):
        return evidence
    for predicate, in_subset in _list_subsets(trait).items():
        for outcome, min_coverage in _MIN_COVERAGE.items():
            if counts := describe_marked_outcome(in_subset, is_naturalized, outcome, min_coverage):
                return f"it {predicate} for {counts}"
    return None
