"""Validation of candidates."""

import pandas as pd
import pytest

from woodcast.exceptions import InputError
from woodcast.invasion.pipeline.validate import validate_new_species


def validate_candidates(screener, candidates):
    return validate_new_species(
        "candidates", candidates, None, screener.model.dataset, screener.references, screener.study
    )


def test_errors_name_the_column_and_row(screener, candidate):
    with pytest.raises(InputError, match=r"(?s)'height_m', row.*tall.*duplicate species"):
        validate_candidates(
            screener, pd.concat([candidate, candidate.assign(height_m="tall")], ignore_index=True)
        )


def test_unknown_in_boolean_column_is_missing(screener, simulated):
    candidates = simulated.species[120:].assign(fleshy_fruit=["unknown", "Y", "n"] * 10)
    assert validate_candidates(screener, candidates).plants["fleshy_fruit"].isna().sum() == 10


def test_different_unit_adds_caution(screener, simulated):
    candidates = simulated.species[120:].assign(height_m=lambda table: 100 * table["height_m"])
    (note,) = validate_candidates(screener, candidates).summary.notes
    assert "too many values of 'height_m'" in note


def test_missing_value_code_in_candidates_file_is_no_error(screener, candidate, tmp_path):
    candidate.assign(height_m=-999).to_csv(path := tmp_path / "candidates.csv", index=False)
    assert validate_candidates(screener, str(path)).plants["height_m"].item() == -999
