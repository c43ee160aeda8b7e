"""Stage 4: decisions on candidates and on species of uncertain status."""

from collections.abc import Sequence

import pandas as pd

from woodcast.invasion.evaluation.screening import ScreeningModel
from woodcast.invasion.preprocessing.native_ranges import merge_exclusions


def screen_species(
    model: ScreeningModel, new_species: Sequence[pd.DataFrame], exclusions: Sequence[pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """Return the screening table, and the excluded rows of all input tables."""
    tables = [model.dataset.select_role(role, *new_species) for role in ("candidate", "uncertain")]
    return {
        "screening": model.screen(pd.concat(tables, ignore_index=True)),
        "excluded": merge_exclusions(exclusions, new_species),
    }
