"""The manifest of public data sets, resources/sources.yaml."""

from dataclasses import dataclass, field
from functools import cache

import yaml

from woodcast.paths import ROOT_DIRECTORY


@dataclass(frozen=True)
class PublicDataset:
    analysis: str
    credit: str
    licence: str
    tables: list[str]
    files: dict[str, dict[str, str]]  # file name -> url and sha256
    stand_in: str = ""  # how these data differ from the paper's own
    species_codes: dict[str, str] = field(default_factory=dict)  # code -> scientific name

    @property
    def citation(self) -> str:
        return f"{self.credit} Licence: {self.licence}."


@cache
def load_manifest() -> dict[str, PublicDataset]:
    entries = yaml.safe_load((ROOT_DIRECTORY / "resources" / "sources.yaml").read_bytes())
    return {name: PublicDataset(**entry) for name, entry in entries.items()}
