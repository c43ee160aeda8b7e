"""What a study records of a plant that is screened, under any spelling of its name."""

from typing import NamedTuple

import pandas as pd

from woodcast.invasion.preprocessing.species_names import find_name_key, get_name_key, get_species_keys


class KnownPlant(NamedTuple):
    is_naturalized: bool = False  # whether the study records its species, or any taxon of it, as naturalized
    training_name: str | None = None  # the training species whose held-out predictions it takes


class KnownPlants(dict[str, KnownPlant]):
    """Training species and external naturalizers, by the keys of their full names and of their species."""

    @classmethod
    def from_decisions(cls, decisions: pd.DataFrame) -> KnownPlants:
        """`decisions` has one model and rule. A species with several training taxa takes the riskiest."""
        plants = decisions[decisions["validation"] != "training"].sort_values("probability", kind="stable")
        species_keys = get_species_keys(plants["species"])
        naturalized_keys = set(species_keys[plants["naturalized"]])
        known = cls({key: KnownPlant(True) for key in naturalized_keys})
        is_training = plants["validation"] == "cv"
        rows = list(zip(plants["species"][is_training], species_keys[is_training], strict=True))
        known |= {key: KnownPlant(key in naturalized_keys, name) for name, key in rows}
        known |= {get_name_key(name): KnownPlant(key in naturalized_keys, name) for name, key in rows}
        return known

    def find_plant(self, name: str) -> KnownPlant:
        key = find_name_key(name, self)
        return KnownPlant() if key is None else self[key]
