"""One model's results for a batch of training sets, and their files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from woodcast.io.file_sets import read_file_set, write_file_set
from woodcast.io.files import write_text
from woodcast.io.writers import write_table

OUT_OF_FOLD_PREFIX = "out_of_fold:"
PREDICTIONS_FILE_NAME = "predictions.parquet"
_PARAMETERS_FILE_NAME = "parameters.json"

# A species and a split number.
type TrainingSetKey = tuple[str, int]


@dataclass(frozen=True)
class BatchResult:
    """The `ModelResult`s of one model and batch, for all species.

    predictions: a row per split and focal tree (`split`, `row`, `is_test`), and a column per output.
    parameters: the fields of each training set's predictors, by output name.
    """

    predictions: pd.DataFrame
    parameters: dict[TrainingSetKey, dict[str, Any]]
    tables: dict[str, pd.DataFrame]

    def save(self, manifest_path: str | Path) -> None:
        with write_file_set(manifest_path) as file_set:
            write_table(self.predictions, file_set.add(PREDICTIONS_FILE_NAME))
            write_text(file_set.add(_PARAMETERS_FILE_NAME), json.dumps(list(self.parameters.items())))
            for name, table in self.tables.items():
                write_table(table, file_set.add(f"table_{name}.parquet", label=name))

    @classmethod
    def load(cls, manifest_path: str | Path) -> Self:
        file_set = read_file_set(manifest_path)
        directory = file_set.directory
        parameters = json.loads((directory / _PARAMETERS_FILE_NAME).read_bytes())
        return cls(
            pd.read_parquet(directory / PREDICTIONS_FILE_NAME),
            {(species, split): fields for (species, split), fields in parameters},
            {name: pd.read_parquet(directory / file) for file, name in file_set.labels.items() if name},
        )
