"""Matrices, which reassess the species that a key leaves undecided."""

from itertools import pairwise, product
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from woodcast.invasion.models.decisions import (
    DECISION_SCORES,
    FIXED_THRESHOLDS,
    FURTHER_ANALYSIS,
    Decision,
    apply_thresholds,
)
from woodcast.invasion.models.keys.key import Key, Step
from woodcast.invasion.models.keys.question import FiniteFloat, KeyElement, Question
from woodcast.invasion.preprocessing.traits import to_float_array


class Bands(KeyElement):
    """Intervals of a numeric column. Each break is the inclusive lower bound of a band."""

    column: str
    breaks: list[FiniteFloat] = Field(min_length=1, max_length=20)

    @model_validator(mode="after")
    def _validate_order(self) -> Self:
        if any(lower >= upper for lower, upper in pairwise(self.breaks)):
            raise ValueError("breaks must be strictly increasing")
        return self


class MatrixRow(KeyElement):
    """One combination of answers, and its decision in each band."""

    answers: list[bool]
    decisions: list[Decision]


class Matrix(KeyElement):
    """A decision for each band and each combination of answers to the questions in `traits`."""

    title: str
    note: str = ""
    bands: Bands | None = None
    traits: list[Question] = Field(max_length=4)
    rows: list[MatrixRow]

    @model_validator(mode="after")
    def _validate_shape(self) -> Self:
        expected_answers = list(product([False, True], repeat=len(self.traits)))
        if sorted(tuple(row.answers) for row in self.rows) != expected_answers:
            raise ValueError(
                f"rows must hold each of the {len(expected_answers)} combinations of answers once"
            )
        band_count = len(self.bands.breaks) + 1 if self.bands else 1
        if any(len(row.decisions) != band_count for row in self.rows):
            raise ValueError(f"each row needs {band_count} decisions, one for each band")
        return self

    @property
    def questions(self) -> list[Question]:
        """`traits`, and a numeric question that represents the bands' column."""
        return [*self.traits, *([Question(column=self.bands.column, at_least=0)] if self.bands else [])]

    def find_possible_cells(self, plants: pd.DataFrame) -> np.ndarray:
        """Return a (row, band, species) mask of the cells that are consistent with each species' values."""
        in_band = np.ones((1, len(plants)), dtype=bool)
        if self.bands:
            values = to_float_array(plants[self.bands.column])
            band_indices = np.searchsorted(self.bands.breaks, values, "right")
            in_band = (band_indices == np.arange(len(self.bands.breaks) + 1)[:, None]) | np.isnan(values)
        answers = np.array([question.evaluate(plants) for question in self.traits])
        answers = answers.reshape(len(self.traits), len(plants))
        in_row = [(answers != 1 - np.array(row.answers)[:, None]).all(axis=0) for row in self.rows]
        return np.array(in_row)[:, None, :] & in_band

    def reassess(self, plants: pd.DataFrame, key_decisions: np.ndarray) -> np.ndarray:
        """Return `key_decisions`, with the matrix's decision in place of further analysis."""
        cell_scores = np.array(
            [[DECISION_SCORES[decision] for decision in row.decisions] for row in self.rows]
        )
        scores = np.where(self.find_possible_cells(plants), cell_scores[..., None], np.nan)
        decisions = apply_thresholds(np.nanmin(scores, (0, 1)), np.nanmax(scores, (0, 1)), *FIXED_THRESHOLDS)
        return np.where(key_decisions == FURTHER_ANALYSIS, decisions, key_decisions)

    def convert_to_key(self) -> Key:
        """Return the key that asks each question, then finds the band, and has the same decisions."""
        steps: dict[str, Step] = {}
        rows = {tuple(row.answers): row.decisions for row in self.rows}

        def add_steps(answers: tuple[bool, ...], band: int) -> str:
            if len(answers) < len(self.traits):
                fields = self.traits[len(answers)].model_dump()
                if_yes, if_no = (add_steps((*answers, answer), band) for answer in (True, False))
            elif self.bands and band < len(self.bands.breaks):
                fields = {"column": self.bands.column, "below": self.bands.breaks[band]}
                if_yes, if_no = rows[answers][band], add_steps(answers, band + 1)
            else:
                return rows[answers][band]
            steps[name := str(len(steps))] = Step(**fields, if_yes=if_yes, if_no=if_no)
            return name

        start = add_steps((), 0)
        return Key(title=self.title, start=start, steps=steps)
