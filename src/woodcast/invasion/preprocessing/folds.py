"""Cross-validation folds, stratified by outcome, that do not split groups."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from woodcast.invasion.config import FoldSettings
from woodcast.invasion.preprocessing.dataset import FOLD_COLUMN, GROUP_COLUMN
from woodcast.invasion.preprocessing.traits import resolve_column_names
from woodcast.io.text import normalize_header, normalize_name
from woodcast.random_state import create_rng
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import match_headers

MIN_GROUPS = 10
MIN_GROUPS_PER_OUTCOME = 3


def extract_genus(species: str) -> str:
    """Return the first word of a name, ignoring the sign of a hybrid genus."""
    return re.split(r"[\s_]+", re.sub(r"^(?:×\s*|[xX][\s_]+)(?=\S)", "", species))[0]


def _get_group_labels(
    training: pd.DataFrame, traits: Sequence[str], group_name: str, context: ValidationContext
) -> pd.Series:
    if normalize_header(group_name) == "genus" and not match_headers(["genus"], traits)["genus"]:
        return training["species"].map(extract_genus)
    columns = resolve_column_names([group_name], ["species", *traits], "folds.group", context.errors)
    return training[columns[0] if columns else "species"]


def _number_groups(labels: pd.Series) -> np.ndarray:
    """Number the groups in order of appearance. A species without a label is its own group."""
    keys = [str(row) if pd.isna(label) else f"={normalize_name(label)}" for row, label in enumerate(labels)]
    return pd.factorize(np.array(keys, dtype=object))[0]


def _assign_folds(
    groups: np.ndarray, outcomes: np.ndarray, fold_count: int, rng: np.random.Generator
) -> np.ndarray:
    """Return each species' fold, from 1.

    Groups are assigned greedily, largest first: those with naturalizers to the fold with the fewest
    naturalizers, and the others to the smallest fold.
    """
    group_sizes, group_positives = np.bincount(groups), np.bincount(groups, outcomes)
    fold_sizes, fold_positives = np.zeros(fold_count), np.zeros(fold_count)
    group_folds = np.empty(len(group_sizes), dtype=int)
    for group in np.lexsort((rng.permutation(len(group_sizes)), -group_sizes, -group_positives)):
        fold = (
            np.lexsort((fold_sizes, fold_positives))[0] if group_positives[group] else np.argmin(fold_sizes)
        )
        group_folds[group] = fold
        fold_sizes[fold] += group_sizes[group]
        fold_positives[fold] += group_positives[group]
    return group_folds[groups] + 1


def _split_groups(
    groups: np.ndarray, outcomes: np.ndarray, settings: FoldSettings, seed: int
) -> tuple[np.ndarray, str | None]:
    """Return each species' fold, and the reason why the groups cannot be cross-validated, if any."""
    group_count = groups.max() + 1
    fold_count = min(settings.count or (10 if len(groups) <= 1000 else 5), group_count)
    folds = _assign_folds(groups, outcomes, fold_count, create_rng(seed, "folds"))
    minority_group_count = min(len(set(groups[outcomes == outcome])) for outcome in (0, 1))
    if group_count < MIN_GROUPS or minority_group_count < MIN_GROUPS_PER_OUTCOME:
        return folds, (
            f"`folds.group: {settings.group}` makes {group_count} groups, and one outcome occurs in only "
            f"{minority_group_count}. It needs {MIN_GROUPS}, with each outcome in {MIN_GROUPS_PER_OUTCOME}. "
            "Choose finer groups, or remove it."
        )
    if any(len(set(outcomes[folds != fold])) < 2 for fold in set(folds)):
        return folds, "One fold holds every species of one outcome. Raise `folds.count`."
    return folds, None


def assign_groups_and_folds(
    training: pd.DataFrame,
    traits: Sequence[str],
    settings: FoldSettings,
    seed: int,
    context: ValidationContext,
) -> tuple[pd.DataFrame, str | None]:
    """Return the group and fold columns, and the name of the groups, unless each is one species.

    Without `settings.group`, the groups are genera or, if those cannot be cross-validated, species.
    """
    outcomes = training["naturalized"].to_numpy()
    for group_name in [settings.group] if settings.group else ["genus", "species"]:
        labels = _get_group_labels(training, traits, group_name, context)
        groups = _number_groups(labels)
        folds, error_message = _split_groups(groups, outcomes, settings, seed)
        if not error_message:
            break
    if error_message:
        context.errors.add(error_message)
    elif not settings.group and group_name == "species":
        context.notes.append(
            "Caution: the names give too few genera to hold each genus out as a whole. If the species are "
            "related, error rates may be higher for plants of other genera."
        )
    if unlabelled_count := int(labels.isna().sum()):
        context.notes.append(f"{unlabelled_count} species have no {group_name}; each is a group by itself.")
    columns = pd.DataFrame({GROUP_COLUMN: groups, FOLD_COLUMN: folds}, index=training.index, dtype=float)
    return columns, group_name if groups.max() + 1 < len(groups) else None
