"""Non-native trees and shrubs of Britain and Ireland (Henniges et al. 2022)."""

from pathlib import Path

import pandas as pd

from woodcast.datasets.raw import read_raw_csv
from woodcast.validation.exclusions import ExclusionCollector

NATURALIZED = {"Neo-natd": 1, "Neo-surv": 0, "Neo-casual": 0}
TRAITS = {
    "family": "family",
    "growth_form": "growth_form",
    "life_form": "life_form",
    "seed_mass": "seed_mass_mg",
    "max_veg_height": "max_height_m",
    "SLA": "sla",
    "leaf_area": "leaf_area",
}
TDWG_CONTINENTS = {
    "1": "Europe",
    "2": "Africa",
    "3": "Asia-Temperate",
    "4": "Asia-Tropical",
    "5": "Australasia",
    "6": "Pacific",
    "7": "Northern America",
    "8": "Southern America",
    "9": "Antarctic",
}


def prepare_tables(directory: Path) -> dict[str, pd.DataFrame]:
    """Woody neophytes, whether each has naturalized, and the continents that it is native to."""
    plants, exclusions = read_raw_csv(directory / "BI_MAIN.csv"), ExclusionCollector()
    plants = plants.assign(
        species=plants["taxon_name_binom"], naturalized=plants["StaceIV_nativity"].map(NATURALIZED)
    )
    plants = exclusions.drop_rows(
        "species", plants, ~plants["growth_form"].str.contains("Tree|Shrub"), "not a tree or shrub"
    )
    plants = exclusions.drop_rows(
        "species", plants, plants["naturalized"].isna(), "not a neophyte of known status"
    )
    plants = exclusions.drop_rows(
        "species", plants, plants["species"].duplicated(keep=False), "name listed more than once"
    )
    plants = plants.sort_values("species").astype({"naturalized": int})
    ranges = plants.assign(region=plants["TDWG_level_1_code"].str.findall("[1-9]")).explode("region")
    ranges = ranges.assign(region=ranges["region"].map(TDWG_CONTINENTS))
    return {
        "species": plants[["species", "naturalized", *TRAITS]].rename(columns=TRAITS),
        "native_ranges": ranges[["species", "region"]].dropna().drop_duplicates(),
        "left_out": exclusions.to_frame(),
    }
