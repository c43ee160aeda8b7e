"""The quantities of the table `competition`."""

import numpy as np
import pandas as pd

from woodcast.neighborhood.models.likelihood.growth_model import GrowthModel

# `growth_lost` is for one neighbor of this DBH, at this fraction of the radius.
STANDARD_DBH_CM, STANDARD_RADIUS_FRACTION = 20.0, 1 / 3
CONSPECIFIC_CONTRAST = "conspecific-heterospecific"


def compute_competition_quantities(model: GrowthModel, radius: float) -> dict[tuple[str, str], float]:
    """Return lambda and the share of growth lost to one standard neighbor, by quantity and neighbor class."""
    crowding = (STANDARD_DBH_CM / 10) ** model.alpha / (radius * STANDARD_RADIUS_FRACTION) ** model.beta
    by_class = {"lambda": model.lambdas, "growth_lost": -np.expm1(-crowding * np.array(model.competition))}
    quantities = {
        (quantity, name): value
        for quantity, values in by_class.items()
        for name, value in zip(model.class_names, values, strict=True)
    }
    if model.structure == "conspecific":
        quantities |= {
            (quantity, CONSPECIFIC_CONTRAST): np.nan_to_num(conspecific - heterospecific)
            for quantity, (conspecific, heterospecific) in by_class.items()
        }
    return quantities | {("alpha", ""): model.alpha, ("beta", ""): model.beta}


def select_lambda_contrasts(competition: pd.DataFrame) -> pd.DataFrame:
    """Return each species' row for the conspecific lambda less the heterospecific one."""
    return competition[
        (competition["neighbor"] == CONSPECIFIC_CONTRAST) & (competition["quantity"] == "lambda")
    ]
