"""Heights and traits of trees and lianas in Bolivian secondary forest (Selaya and Anten 2010, from BAAD)."""

from pathlib import Path

import pandas as pd

from woodcast.datasets.raw import compute_species_means, read_raw_csv
from woodcast.validation.exclusions import ExclusionCollector

BAAD_EXCLUDED_ROW = 164  # the 163rd below the header


def prepare_tables(directory: Path) -> dict[str, pd.DataFrame]:
    """Heights (years, cm); sla (mm2/mg), stem density (g/cm3), leaf N (%), leaf area (mm2)."""
    plants, exclusions = (
        read_raw_csv(directory / "data.csv").rename(columns={"Species": "species"}),
        ExclusionCollector(),
    )
    plants = exclusions.drop_rows("heights", plants, plants["_row"] == BAAD_EXCLUDED_ROW, "left out by BAAD")
    traits = pd.DataFrame(
        {
            "sla": 1000 / compute_species_means(plants, "lf.ma.1."),
            "stem_density": compute_species_means(plants, "d.st"),
            "leaf_n": 100 * compute_species_means(plants, "n.lf"),
            "leaf_area": 100 * compute_species_means(plants, "lf.sz"),
        }
    )
    plants = exclusions.drop_rows("heights", plants, plants["h.t"].isna(), "no height")
    heights = pd.DataFrame(
        {
            "species": plants["species"],
            "age": plants["Age"],
            "height": 100 * plants["h.t"],
            "site": plants["group..7."],
        }
    )
    return {"heights": heights, "traits": traits.reset_index(), "left_out": exclusions.to_frame()}
