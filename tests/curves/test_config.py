import pytest

from tests.curves.conftest import parse_study
from woodcast.exceptions import InputError


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"forms": ["WEIB"]}, "Did you mean 'WEIB3'"),
        ({"traits": None, "specific": {"alpha": "sla"}}, "need a `traits` table"),
        ({"trait_sets": ["specific"]}, "must name its traits"),
        ({"validation": {"folds": 5}}, "method: kfold"),
        ({"grades": {"naive": {"rmsd": [200, 100, 50]}}}, "increasing limits"),
        ({"validate_on": [{"name": "b", "heights": "b.csv"}]}, "height_unit"),
        ({"prediction": {"reference_ages_years": [9, 2]}}, "a young and then an old age"),
    ],
)
def test_invalid_settings_are_rejected(settings, expected):
    with pytest.raises(InputError, match=expected):
        parse_study(**settings)
