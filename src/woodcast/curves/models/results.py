"""The results of the fit stage."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from woodcast.curves.models.posterior import Posterior
from woodcast.curves.models.specification import MODEL_COLUMNS, ModelKey

# The columns that each table has even if all fits raised an exception.
FIT_TABLE_COLUMNS = {
    "diagnostics": MODEL_COLUMNS,
    "forecasts": [*MODEL_COLUMNS, "validation", "fold", "cell", "median", "quantiles"],
    "criteria": [*MODEL_COLUMNS, "elpd_loo"],
}


@dataclass(frozen=True)
class FitResults:
    diagnostics: pd.DataFrame  # a row per model and fold, including the fit to all species
    forecasts: pd.DataFrame  # a row per model, validation and cell
    criteria: pd.DataFrame  # a row per model
    posteriors: dict[ModelKey, Posterior]  # of the fits to all species

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in FIT_TABLE_COLUMNS}

    @classmethod
    def from_tables(
        cls, tables: Mapping[str, Iterable[pd.DataFrame]], posteriors: dict[ModelKey, Posterior]
    ) -> Self:
        """Concatenate the parts of each table. A fit that raised an exception has only diagnostics."""
        concatenated = {}
        for name, columns in FIT_TABLE_COLUMNS.items():
            parts = [part for part in tables[name] if len(part)]
            concatenated[name] = (
                pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)
            )
        return cls(**concatenated, posteriors=posteriors)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls.from_tables(
            {name: [part.tables[name] for part in parts] for name in FIT_TABLE_COLUMNS},
            {model: posterior for part in parts for model, posterior in part.posteriors.items()},
        )
