"""Non-native woody plants that could grow in a US state, from USDA PLANTS: not the paper's species list."""

from pathlib import Path

import pandas as pd

from woodcast.exceptions import InputError
from woodcast.io.formats import read_r_table
from woodcast.messages import format_suggestion
from woodcast.validation.exclusions import ExclusionCollector

# Native to the far north of the continent, though the distribution table has no record of them.
NORTHERN_NATIVES = [
    "Ledum palustre",
    *(
        f"Salix {name}"
        for name in ["alaxensis", "hastata", "niphoclada", "polaris", "pulchra", "reticulata", "richardsonii"]
    ),
]
TRAITS = [
    "vegetative_spread_rate",
    "growth_rate",
    "cold_stratification_required",
    "resprout_ability",
    "leaf_retention",
    "fruit_seed_persistence",
    "fruit_seed_conspicuous",
    "propagated_by_seed",
    "seedling_vigor",
    "fruit_seed_abundance",
    "seed_per_pound",
    "lifespan",
    "height_mature_feet",
    "shade_tolerance",
    "drought_tolerance",
    "temperature_minimum_f",
    "seed_spread_rate",
]


def prepare_tables(directory: Path, state: str, hardy_to_f: int) -> dict[str, pd.DataFrame]:
    """Woody species native to no state or province; naturalized where recorded as introduced in `state`.

    `naturalized_elsewhere` has every woody species' records as introduced in the other states and provinces.
    """
    plants = read_r_table(directory / "plants.rda")
    plants = plants.assign(
        species=plants["scientific_name"].str.split().str[:2].str.join(" "),
        named_hybrid=plants["scientific_name"].str.contains("×").astype(int),
        _file="plants.rda",
        _row=plants.index + 1,
    )
    # Joined by name, so that the record of a subspecies or variety counts for its species.
    records = read_r_table(directory / "plant_distribution.rda").merge(plants[["symbol", "species"]])
    in_state = records["state"].str.casefold() == state.casefold()
    if not in_state.any():
        hint = format_suggestion(state, records["state"].dropna().unique())
        raise InputError(
            f"source: USDA PLANTS has no state '{state}'. Give its full name, such as Ohio.{hint}"
        )
    natives = [*records.loc[records["status"] == "native", "species"], *NORTHERN_NATIVES]
    introduced = records.loc[in_state & (records["status"] == "introduced"), "species"]

    traits = read_r_table(directory / "plant_characteristics.rda")[["symbol", *TRAITS]]
    all_plants, plants, exclusions = plants, plants.merge(traits), ExclusionCollector()
    habit = plants["growth_habit"].fillna("")
    is_woody = habit.str.contains("Tree|Shrub") | (
        habit.str.contains("Subshrub") & ~habit.str.contains("Forb")
    )
    for reason, is_excluded in {
        "not of species rank": plants["rank"] != "Species",
        "not woody": ~is_woody,
        "native to North America": plants["species"].isin(natives),
        f"not known to be hardy to {hardy_to_f} F": ~plants["temperature_minimum_f"]
        .le(hardy_to_f)
        .fillna(False),
    }.items():
        plants = exclusions.drop_rows("species", plants, is_excluded, reason)
    species = plants.assign(naturalized=plants["species"].isin(introduced).astype(int)).sort_values("species")
    species = species[["species", "naturalized", "family", "growth_habit", "named_hybrid", *TRAITS]]
    for column in species.select_dtypes(["bool", "boolean"]):
        species[column] = species[column].astype("Int64")
    # pandas and spreadsheets' add-ins take the level "None" for a missing value.
    for column in species.select_dtypes(["category", "string"]):
        species[column] = species[column].astype("str").replace("None", "Nil")
    woody_names = all_plants["species"][
        all_plants["growth_habit"].str.contains("Tree|[Ss]hrub|Vine", na=False)
    ]
    elsewhere = records[
        ~in_state & (records["status"] == "introduced") & records["species"].isin(woody_names)
    ]
    elsewhere = elsewhere[["species", "state"]].rename(columns={"state": "region"}).dropna().drop_duplicates()
    return {
        "species": species,
        "naturalized_elsewhere": elsewhere.sort_values(["species", "region"]),
        "left_out": exclusions.to_frame(),
    }
