"""Heights and traits of shrubs after fire at Myall Lakes (Falster and Westoby 2005)."""

from pathlib import Path

import pandas as pd

from woodcast.datasets.raw import compute_species_means, read_raw_csv
from woodcast.validation.exclusions import ExclusionCollector

# The files disagree on four species' codes and on two names.
CODES = {"platyA": "plaspp", "plaeri": "plaspp", "acalon": "acasop", "teteri": "tetthy"}
NAMES = {"Pomax umbellate": "Pomax umbellata", "Ricinocarpus pinnifolius": "Ricinocarpos pinifolius"}


def prepare_tables(directory: Path) -> dict[str, pd.DataFrame]:
    """Heights (years, cm) from seed; sla (mm2/mg), stem density (g/cm3), seed mass (mg), leaf N (%)."""
    means = (
        read_raw_csv(directory / "appendix1-species_means.csv").replace({"species": NAMES}).set_index("spp")
    )
    survey, leaves, wood = (
        read_raw_csv(directory / f"{name}.csv").replace({"spp": CODES})
        for name in ("survey_data", "leaf", "wood")
    )
    literature_seed_mass = means["species"].map(
        compute_species_means(read_raw_csv(directory / "seed.csv"), "seed mass")
    )
    traits = pd.DataFrame(
        {
            "species": means["species"],
            "sla": 1 / compute_species_means(leaves, "lma_leaf", "spp"),
            "stem_density": compute_species_means(wood[wood["segment"] == "250mm"], "density_stem", "spp"),
            "seed_mass": means["SM"].fillna(literature_seed_mass),
            "leaf_n": means["Nmass"],
        }
    ).dropna()

    exclusions = ExclusionCollector()
    survey = exclusions.drop_rows(
        "heights", survey, survey["growth"] != "seed", "not known to grow from seed", "spp"
    )
    survey = exclusions.drop_rows(
        "heights", survey, ~survey["spp"].isin(traits.index), "species lacks a trait", "spp"
    )
    heights = pd.DataFrame(
        {
            "species": survey["spp"].map(means["species"]),
            "age": survey["age_yr"],
            "height": survey["heigth_cm"],
            "site": survey["site"],
            "code": survey["spp"],
            "strategy": survey["spp"].map(means["group"]),
        }
    )
    return {"heights": heights, "traits": traits.sort_values("species"), "left_out": exclusions.to_frame()}
