"""The arguments of the figure functions: the saved results that each plotting rule loads."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from woodcast.neighborhood.models.batch import BatchResult
    from woodcast.neighborhood.preprocessing.census import Census
    from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods


@dataclass(frozen=True)
class TableData:
    tables: dict[str, pd.DataFrame]


@dataclass(frozen=True)
class MapData(TableData):
    """For the rules `plot_neighborhood` and `plot_stem_map`."""

    census: Census
    radius_m: float


@dataclass(frozen=True)
class EffectData(TableData):
    """For the rule `plot_neighbor_effects`. `likelihood_results` are those of the splits and of all trees."""

    neighborhoods: Neighborhoods
    likelihood_results: list[BatchResult]
