"""The two scales on which every method is scored."""

import numpy as np

from woodcast.neighborhood.preprocessing.columns import FloatArray


def compute_signed_sqrt(values: FloatArray) -> FloatArray:
    """Return sign(x) sqrt(|x|), which is defined for shrinking trees too."""
    return np.sign(values) * np.sqrt(np.abs(values))


def transform_growth(growth_mm: FloatArray, first_dbh_cm: FloatArray) -> FloatArray:
    """The paper's equation 6: the square root of growth over the first DBH, both in cm."""
    return compute_signed_sqrt(growth_mm / 10 / first_dbh_cm)


def inverse_transform_growth(transformed: FloatArray, first_dbh_cm: FloatArray) -> FloatArray:
    return 10 * first_dbh_cm * transformed * np.abs(transformed)
