"""Heights and traits of heath shrubs in Ku-ring-gai Chase National Park (Wenk et al. 2018)."""

from pathlib import Path

import pandas as pd

from woodcast.datasets.raw import compute_species_means, read_raw_csv
from woodcast.validation.exclusions import ExclusionCollector


def prepare_tables(directory: Path) -> dict[str, pd.DataFrame]:
    """Heights (years, cm) at harvest; sla (mm2/mg), stem density (g/cm3), seed mass (mg), leaf N (%)."""
    names = read_raw_csv(directory / "species.csv").set_index("Abbreviation")["Species_name"]
    plants = read_raw_csv(directory / "individuals.csv")
    usable = plants.loc[plants["alive"].eq(True) & plants["use_for_allocation_calculations"].eq(True)]

    harvest, exclusions = read_raw_csv(directory / "harvest.csv"), ExclusionCollector()
    for reason, is_excluded in {
        "not a height at harvest": (harvest["start_end"] != "end") | harvest["height"].isna(),
        "not one of the study's species": ~harvest["species"].isin(names.index),
        "dead, or marked as unusable by the collectors": ~harvest["individual"].isin(usable["individual"]),
        "seedling from outside the sequence of sites": harvest["site"] == "baby",
    }.items():
        harvest = exclusions.drop_rows("heights", harvest, is_excluded, reason, "individual")
    heights = pd.DataFrame(
        {
            "species": harvest["species"].map(names),
            "age": harvest["age_exact"],
            "height": harvest["height"] / 10,
            "site": harvest["site"],
            "individual": harvest["individual"],
        }
    )

    leaves = read_raw_csv(directory / "LMA.csv").query("juvenile == 'adult' and branch_type == 'main'")
    nutrients = read_raw_csv(directory / "nutrient_data.csv").query(
        "tissue == 'leaves' and live_dead == 'live'"
    )
    traits = pd.DataFrame(
        {
            "species": names,
            "sla": 1 / compute_species_means(leaves, "LMA_kgm"),
            "stem_density": compute_species_means(
                read_raw_csv(directory / "woodDensity.csv").query("use == 'use'"), "density"
            ),
            "seed_mass": compute_species_means(read_raw_csv(directory / "seedsize.csv"), "seed_size"),
            "leaf_n": compute_species_means(nutrients, "N"),
        }
    )
    traits = traits[traits["species"].isin(heights["species"])].sort_values("species")
    return {"heights": heights, "traits": traits, "left_out": exclusions.to_frame()}
