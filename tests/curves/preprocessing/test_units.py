import numpy as np
import pandas as pd
import pytest

from tests.curves.conftest import validate_tables
from woodcast.exceptions import InputError


@pytest.mark.parametrize(
    ("column", "factor", "settings", "expected"),
    [
        ("height", 1, {"height_unit": "m"}, "likely cm"),
        ("height", 0.01, {}, "likely m:"),
        ("age", 365, {}, "likely days"),
    ],
)
def test_implausible_unit_error_names_the_likely_unit(small_survey, column, factor, settings, expected):
    heights = small_survey.heights.assign(**{column: small_survey.heights[column] * factor})
    with pytest.raises(InputError, match=expected):
        validate_tables(heights, small_survey.traits, **settings)
    dataset, _ = validate_tables(heights, small_survey.traits, trust_units=True, **settings)
    assert len(dataset.heights) == len(heights)


@pytest.mark.parametrize(("unit", "cm_per_unit"), [("ft", 30.48), ("in", 2.54)])
def test_imperial_heights_are_converted(small_survey, unit, cm_per_unit):
    heights = small_survey.heights
    dataset, _ = validate_tables(
        heights.assign(height=heights["height"] / cm_per_unit), None, height_unit=unit
    )
    assert sorted(dataset.heights["height"]) == sorted(heights["height"])


@pytest.mark.parametrize(("breast_height", "first_age"), [(130, 0), (137.16, 1)])
def test_breast_height_ages_are_rejected_until_an_offset_is_set(breast_height, first_age):
    age = np.tile([first_age, 10, 25, 60], 10)
    growth = np.random.default_rng(0).normal(30, 4, 40)
    heights = pd.DataFrame({"species": "Picea abies", "age": age, "height": breast_height + growth * age})
    with pytest.raises(InputError, match=r"from breast height.*`age_offset_years`"):
        validate_tables(heights, None)
    dataset, _ = validate_tables(heights, None, age_offset_years=7)
    assert dataset.heights["age"].unique().tolist() == [first_age + 7, 17, 32, 67]


def test_header_of_breast_height_ages_is_rejected(small_survey):
    heights = small_survey.heights.rename(columns={"age": "age_bh"})
    heights.attrs["columns"] = {"age": "age_bh"}
    with pytest.raises(InputError, match="from breast height"):
        validate_tables(heights, None)
