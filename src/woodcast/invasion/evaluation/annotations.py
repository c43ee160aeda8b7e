"""The text of a screened plant's reasons and unusual answers."""

from collections.abc import Container, Sequence

import numpy as np
import pandas as pd

from woodcast.invasion.evaluation.lookup import Row
from woodcast.invasion.models.encoding import Term

MAX_LISTED_CONTRIBUTIONS = 3
MIN_LISTED_CONTRIBUTION = 0.01


def _format_answer(term: Term, value: object) -> str:
    if term.kind == "boolean":
        return f"{term.name} = {'yes' if value else 'no'}"
    format_spec = {"number": ".10g", "g_value": ".2f", "category": ""}[term.kind]
    return f"{term.name} = {value:{format_spec}}"


def list_contributions(plant: Row, terms: Sequence[Term], contributions: np.ndarray, sign: int) -> list[str]:
    """Format the largest contributions that have this sign."""
    return [
        f"{_format_answer(terms[index], plant[terms[index].name])} ({contributions[index]:+.2f})"
        for index in np.argsort(-sign * contributions, kind="stable")[:MAX_LISTED_CONTRIBUTIONS]
        if sign * contributions[index] >= MIN_LISTED_CONTRIBUTION
    ]


def describe_unusual_answers(
    plant: Row, terms: Sequence[Term], impossible_names: Container[str]
) -> list[str]:
    """Describe each answer that is impossible, outside the training range, or an unseen level."""
    descriptions = []
    for term in terms:
        value, is_impossible = plant[term.name], term.name in impossible_names
        if pd.isna(value) or not term.values:
            continue
        if term.kind == "category" and value not in term.values:
            descriptions.append(f"{_format_answer(term, value)} (not seen in training, so unknown)")
        elif term.kind == "number" and (is_impossible or not term.values[0] <= value <= term.values[-1]):
            extent = f"{term.values[0]:g} to {term.values[-1]:g}{', so unknown' * is_impossible}"
            descriptions.append(f"{_format_answer(term, value)} (training: {extent})")
    return descriptions
