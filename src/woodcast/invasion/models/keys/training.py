"""The three key models. A modified key or a matrix is fitted unless `key_files` supplies it."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from woodcast.invasion.models.cross_validation import TrainingFold
from woodcast.invasion.models.decisions import ACCEPT, FURTHER_ANALYSIS, REJECT, Decision
from woodcast.invasion.models.interface import FitResult
from woodcast.invasion.models.keys.key import FITTED_NOTE, Key
from woodcast.invasion.models.keys.matrix import Bands, Matrix, MatrixRow
from woodcast.invasion.models.keys.model import KeyModel
from woodcast.invasion.models.keys.question import Question
from woodcast.invasion.models.trees import MIN_LEAF_SPECIES, ImputedSample
from woodcast.invasion.preprocessing.traits import G_VALUE

MAX_ADDED_STEPS = 10  # as in the paper's modified tree
SPECIES_PER_LEAF = 10


def _get_key(fold: TrainingFold) -> Key:
    assert fold.keys.key
    return fold.keys.key


def _create_result(fold: TrainingFold, key: Key, matrix: Matrix | None = None) -> FitResult:
    model = KeyModel(region_shares=fold.cross_fitted[1], levels=fold.keys.levels, key=key, matrix=matrix)
    return FitResult(model, out_of_bag=None)


def fit_key(fold: TrainingFold) -> FitResult:
    return _create_result(fold, _get_key(fold))


def fit_modified_key(fold: TrainingFold) -> FitResult:
    modified_key = fold.keys.modified_key or refit_worst_branch(
        _get_key(fold), fold.cross_fitted[0], fold.design.predictors, fold.get_rng("modified key")
    )
    return _create_result(fold, modified_key)


def fit_key_with_matrix(fold: TrainingFold) -> FitResult:
    key = _get_key(fold)
    matrix = fold.keys.matrix or fit_matrix(
        key, fold.cross_fitted[0], fold.design.predictors, fold.get_rng("matrix")
    )
    return _create_result(fold, key, matrix)


def _classify_cell(naturalized_share: float, species_count: int, base_rate: float) -> Decision:
    """Decide a leaf or cell. The paper's 0.12 alone would accept average plants at a low `base_rate`."""
    if species_count >= MIN_LEAF_SPECIES and naturalized_share < min(0.12, base_rate / 2):
        return ACCEPT
    if species_count >= MIN_LEAF_SPECIES and naturalized_share >= max(0.5, base_rate):
        return REJECT
    return FURTHER_ANALYSIS


def refit_worst_branch(
    key: Key, plants: pd.DataFrame, predictors: Sequence[str], rng: np.random.Generator
) -> Key:
    """Replace the branch with the most errors and undecided species by a small fitted tree."""
    outcomes, title = plants["naturalized"].to_numpy(dtype=float), f"{key.title}, modified"
    is_unresolved = key.classify(plants) != np.where(outcomes == 1, REJECT, ACCEPT)
    masks = key.find_terminal_branches(plants)
    worst_branch = max(masks, key=lambda branch: is_unresolved[masks[branch]].sum(), default=None)
    if worst_branch is None or masks[worst_branch].sum() < 2 * MIN_LEAF_SPECIES:
        return key.model_copy(update={"title": title, "note": "Too few species to refit a branch."})

    in_branch = masks[worst_branch]
    sample = ImputedSample.from_plants(plants[in_branch], predictors, rng)
    leaf_count = int(np.clip(in_branch.sum() // SPECIES_PER_LEAF, 2, MAX_ADDED_STEPS + 1))
    regressor = sample.fit_tree(outcomes[in_branch], max_leaf_nodes=leaf_count)
    tree = sample.convert_to_key(regressor, title, outcomes[in_branch])
    leaf_decisions = {
        name: _classify_cell(leaf.probability, leaf.species_count, outcomes.mean())
        for name, leaf in tree.leaves.items()
    }
    return key.replace_branch(worst_branch, tree.replace_leaves(leaf_decisions))


def _select_questions(
    plants: pd.DataFrame, predictors: Sequence[str], max_count: int, rng: np.random.Generator
) -> list[Question]:
    """Return the best single splits of up to `max_count` distinct traits."""
    questions: list[Question] = []
    unused_traits = [name for name in predictors if name != G_VALUE]
    for _ in range(max_count):
        if not unused_traits or len(plants) < 2 * MIN_LEAF_SPECIES:
            break
        sample = ImputedSample.from_plants(plants, unused_traits, rng)
        stump = sample.fit_tree(plants["naturalized"].to_numpy(dtype=float), max_depth=1).tree_
        if stump.node_count > 1:
            questions.append(Question(**sample.describe_split(stump.feature[0], stump.threshold[0])))
            unused_traits.remove(questions[-1].column)
    return questions


def fit_matrix(key: Key, plants: pd.DataFrame, predictors: Sequence[str], rng: np.random.Generator) -> Matrix:
    """Cross the terciles of the G-value with one or two questions, among the species that `key` leaves."""
    base_rate = float(plants["naturalized"].mean())
    plants = plants[key.classify(plants) == FURTHER_ANALYSIS]
    outcomes, bands = plants["naturalized"].to_numpy(dtype=float), None
    if G_VALUE in predictors and plants[G_VALUE].notna().any():
        bands = Bands(
            column=G_VALUE, breaks=np.unique(plants[G_VALUE].quantile([1 / 3, 2 / 3]).round(3)).tolist()
        )
    band_count = len(bands.breaks) + 1 if bands else 1
    max_questions = 2 if len(plants) >= 4 * band_count * MIN_LEAF_SPECIES else 1
    questions = _select_questions(plants, predictors, max_questions, rng)

    def build_matrix(row_decisions: list[list[Decision]]) -> Matrix:
        row_answers = product([True, False], repeat=len(questions))
        rows = [
            MatrixRow(answers=list(answers), decisions=decisions)
            for answers, decisions in zip(row_answers, row_decisions, strict=True)
        ]
        return Matrix(
            title=f"Matrix for: {key.title}", note=FITTED_NOTE, bands=bands, traits=questions, rows=rows
        )

    def classify_members(mask: np.ndarray) -> Decision:
        return _classify_cell(outcomes[mask].sum() / max(mask.sum(), 1), mask.sum(), base_rate)

    cells = build_matrix([[FURTHER_ANALYSIS] * band_count] * 2 ** len(questions)).find_possible_cells(plants)
    cells &= cells.sum(axis=(0, 1)) == 1  # only species with exactly one possible cell
    return build_matrix([[classify_members(mask) for mask in row] for row in cells])
