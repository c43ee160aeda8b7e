"""The check of each fit against its own data. Convergence says nothing of that."""

import numpy as np
import pandas as pd
import scipy

MAX_HEIGHT_RATIO = 2.0
MAX_STANDARD_ERRORS = 3.0
AGE_CLASS_COUNT = 3


def find_missed_species(predictions: pd.DataFrame) -> list[str]:
    """Return the species whose curve misses the youngest, middle or oldest third of their ages grossly.

    `predictions` has one model's naive rows of predictions.csv. A gross miss is a ratio of the geometric mean
    heights beyond `MAX_HEIGHT_RATIO`, which sampling error does not explain.
    """
    ages = predictions.groupby("species")["age"]
    age_class = AGE_CLASS_COUNT * (ages.rank() - 0.5) // ages.transform("size")
    plant_sd = np.log(predictions["upper_90"] / predictions["lower_90"]) / (2 * scipy.special.ndtri(0.95))
    cells = pd.DataFrame(
        {
            "n": 1.0,
            "error": np.log(predictions["predicted"] / predictions["observed"]),
            "variance": plant_sd**2,
        }
    )
    sums = cells.mul(predictions["n"], axis=0).groupby([predictions["species"], age_class], sort=False).sum()
    limit = np.maximum(np.log(MAX_HEIGHT_RATIO) * sums["n"], MAX_STANDARD_ERRORS * np.sqrt(sums["variance"]))
    return list(sums.index[sums["error"].abs() > limit].unique("species"))
