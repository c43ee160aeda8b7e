"""Keys: acyclic graphs of questions. A missing value follows both branches, which must agree to decide."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from woodcast.invasion.models.decisions import DECISION_SCORES, DECISIONS, FIXED_THRESHOLDS, apply_thresholds
from woodcast.invasion.models.keys.question import KeyElement, Question

FITTED_NOTE = "Fitted by woodcast to a study's training species. It is not a published key."


class Step(Question):
    """A question, with the step or terminal that each answer leads to."""

    if_yes: str
    if_no: str

    def rename_targets(self, new_names: Mapping[str, str]) -> Self:
        targets = {"if_yes": self.if_yes, "if_no": self.if_no}
        return self.model_copy(update={field: new_names.get(name, name) for field, name in targets.items()})


class Branch(KeyElement):
    """One answer to one step."""

    step: str
    answer: bool


class Key(KeyElement):
    """Named steps whose terminals are decisions. `start` defaults to the first step."""

    title: str
    note: str = ""
    replaces: Branch | None = None
    start: str | None = None
    steps: dict[str, Step] = Field(default={}, max_length=500)

    @model_validator(mode="after")
    def _validate_graph(self) -> Self:
        if not self.steps and self.start is None:
            raise ValueError("a key needs at least one step")
        targets = {target for step in self.steps.values() for target in (step.if_yes, step.if_no)}
        if reserved_names := sorted(set(self.steps) & set(DECISIONS)):
            raise ValueError(f"a step cannot have the name of a decision: {reserved_names}")
        if undefined_names := sorted((targets | {self.root}) - {*self.steps, *self.terminal_scores}):
            raise ValueError(f"{undefined_names} is neither a step nor one of: {', '.join(DECISIONS)}")
        try:
            self._sort_bottom_up()
        except CycleError as error:
            raise ValueError(f"the steps form a cycle: {' -> '.join(error.args[1])}") from None
        if unreachable_names := sorted(set(self.steps) - targets - {self.root}):
            raise ValueError(f"no answer leads to the steps {unreachable_names}")
        return self

    @property
    def root(self) -> str:
        return self.start or next(iter(self.steps))

    @property
    def questions(self) -> list[Question]:
        return list(self.steps.values())

    @property
    def terminal_scores(self) -> Mapping[str, float]:
        return DECISION_SCORES

    def _sort_bottom_up(self) -> list[str]:
        """Return the names of the steps in topological order, each after its targets."""
        graph = {name: (step.if_yes, step.if_no) for name, step in self.steps.items()}
        return [name for name in TopologicalSorter(graph).static_order() if name in graph]

    def compute_score_bounds(self, plants: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return the minimum and maximum score of the terminals that each species can reach."""
        minima = {name: np.full(len(plants), score) for name, score in self.terminal_scores.items()}
        maxima = dict(minima)
        for name in self._sort_bottom_up():
            step = self.steps[name]
            answers = step.evaluate(plants)
            for bounds, combine in ((minima, np.minimum), (maxima, np.maximum)):
                if_yes, if_no = bounds[step.if_yes], bounds[step.if_no]
                bounds[name] = np.select(
                    [answers == 1, answers == 0], [if_yes, if_no], combine(if_yes, if_no)
                )
        return minima[self.root], maxima[self.root]

    def classify(self, plants: pd.DataFrame) -> np.ndarray:
        """Return each species' decision."""
        return apply_thresholds(*self.compute_score_bounds(plants), *FIXED_THRESHOLDS)

    def find_terminal_branches(self, plants: pd.DataFrame) -> dict[Branch, np.ndarray]:
        """Map each branch that ends in a decision to a mask of the species that certainly follow it."""
        step_masks = {name: np.full(len(plants), name == self.root) for name in self.steps}
        branch_masks = {}
        for name in reversed(self._sort_bottom_up()):
            step = self.steps[name]
            answers = step.evaluate(plants)
            for answer, target in ((True, step.if_yes), (False, step.if_no)):
                mask = step_masks[name] & (answers == answer)
                if target in self.steps:
                    step_masks[target] |= mask
                else:
                    branch_masks[Branch(step=name, answer=answer)] = mask
        return branch_masks

    def replace_branch(self, branch: Branch, replacement: Key) -> Key:
        """Return this key with one branch replaced by another key, and with that key's title and note."""
        new_names = {name: f"{branch.step} + {name}" for name in replacement.steps}
        update = {"if_yes" if branch.answer else "if_no": new_names.get(replacement.root, replacement.root)}
        steps = self.steps | {branch.step: self.steps[branch.step].model_copy(update=update)}
        steps |= {new_names[name]: step.rename_targets(new_names) for name, step in replacement.steps.items()}
        return _build_reachable_key(replacement.title, replacement.note, self.root, steps)


class Leaf(KeyElement):
    probability: float
    species_count: int


class ScoredKey(Key):
    """A fitted tree, whose terminals are leaves with probabilities."""

    leaves: dict[str, Leaf]

    @property
    def terminal_scores(self) -> Mapping[str, float]:
        return {name: leaf.probability for name, leaf in self.leaves.items()}

    def predict_probability(self, plants: pd.DataFrame) -> np.ndarray:
        """Return each species' leaf probability. A missing value weights both branches by their sizes."""
        sizes = {name: leaf.species_count for name, leaf in self.leaves.items()}
        means = {name: np.full(len(plants), score) for name, score in self.terminal_scores.items()}
        for name in self._sort_bottom_up():
            step = self.steps[name]
            sizes[name] = sizes[step.if_yes] + sizes[step.if_no]
            yes_weight = np.nan_to_num(step.evaluate(plants), nan=sizes[step.if_yes] / sizes[name])
            means[name] = yes_weight * means[step.if_yes] + (1 - yes_weight) * means[step.if_no]
        return means[self.root]

    def replace_leaves(self, leaf_decisions: Mapping[str, str]) -> Key:
        """Return the key with these decisions as terminals, without steps whose two targets are equal."""
        new_names, steps = dict(leaf_decisions), {}
        for name in self._sort_bottom_up():
            step = steps[name] = self.steps[name].rename_targets(new_names)
            if step.if_yes == step.if_no:
                new_names[name] = step.if_yes
        return _build_reachable_key(self.title, FITTED_NOTE, new_names.get(self.root, self.root), steps)


def _build_reachable_key(title: str, note: str, root: str, steps: Mapping[str, Step]) -> Key:
    """Return a key of the steps that are reachable from `root`, in depth-first order."""
    reachable: dict[str, Step] = {}
    stack = [root]
    while stack:
        if (name := stack.pop()) in steps and name not in reachable:
            reachable[name] = steps[name]
            stack += [steps[name].if_no, steps[name].if_yes]
    return Key(title=title, note=note, start=None if reachable else root, steps=reachable)
