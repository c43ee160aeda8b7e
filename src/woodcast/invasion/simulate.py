"""Simulated introductions of woody plants, with each species' true probability of naturalizing."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

# Log-odds of naturalizing. Leaf habit, seed mass and height have no effect.
EFFECTS = {
    "climate_match": 1.5,  # per standard deviation; seen only through native ranges
    "quick_maturity": 1.7,
    "invades_elsewhere": 1.3,
    "fleshy_fruit": 1.1,
    "vegetative_spread": 0.9,  # where it is Rapid
}
REGION_COUNT = 48
_MISSING_SHARES = {"seed_mass_mg": 0.12, "vegetative_spread": 0.06, "quick_maturity": 0.03}
_SYLLABLES = ("ba", "ce", "do", "fi", "ga", "le", "mi", "no", "pu", "ra", "si", "to", "ve", "xa")


@dataclass(frozen=True)
class SimulatedFlora:
    """Input tables, and each species' true probability of naturalizing."""

    species: pd.DataFrame
    native_ranges: pd.DataFrame
    truth: pd.DataFrame


def simulate_flora(
    n_species: int = 300, naturalized_share: float = 0.28, seed: int = 0, genus_effect_sd: float = 0.0
) -> SimulatedFlora:
    """Simulate species whose congeners have similar native ranges and fruit types.

    `genus_effect_sd` is the standard deviation of a genus' effect on the log-odds, which no trait shows.
    """
    rng = np.random.default_rng(seed)
    genus_count = max(n_species // 3, 1)
    genus = rng.integers(genus_count, size=n_species)
    family = rng.integers(min(max(genus_count // 4, 1), 300), size=genus_count)[genus]

    # Regions lie along a gradient, and a range is a sequence of adjacent regions.
    suitability = np.sin(np.arange(REGION_COUNT) / 5) + rng.normal(0, 0.3, REGION_COUNT)
    first_regions = rng.integers(REGION_COUNT, size=genus_count)[genus] + rng.integers(-5, 6, size=n_species)
    ranges = [(first + np.arange(rng.integers(1, 9))) % REGION_COUNT for first in first_regions]
    climate = np.array([suitability[regions].mean() for regions in ranges])

    def draw_bernoulli(probability: float | np.ndarray) -> np.ndarray:
        return rng.random(n_species) < probability

    matures_quickly = draw_bernoulli(0.35)
    is_fleshy = draw_bernoulli(rng.beta(0.4, 0.5, genus_count)[genus])
    spread = rng.choice(["None", "Slow", "Rapid"], n_species, p=[0.55, 0.25, 0.2])
    invades = draw_bernoulli(expit(-1.4 + 1.0 * matures_quickly + 0.6 * is_fleshy))
    causes = {
        "climate_match": (climate - climate.mean()) / climate.std(),
        "quick_maturity": matures_quickly,
        "invades_elsewhere": invades,
        "fleshy_fruit": is_fleshy,
        "vegetative_spread": spread == "Rapid",
    }
    log_odds = np.sum([EFFECTS[name] * cause for name, cause in causes.items()], axis=0)
    log_odds += np.random.default_rng([seed, 1]).normal(0, genus_effect_sd, genus_count)[genus]
    intercepts = np.linspace(-14, 8, 441)
    share_errors = [abs(expit(log_odds + intercept).mean() - naturalized_share) for intercept in intercepts]
    probability = expit(log_odds + intercepts[np.argmin(share_errors)])

    names = [f"{_make_stem(number).title()}ria {_make_stem(index)}nsis" for index, number in enumerate(genus)]
    yes_no = np.array(["no", "yes"])
    species = pd.DataFrame(
        {
            "species": names,
            "naturalized": yes_no[draw_bernoulli(probability).astype(int)],
            "family": [f"{_make_stem(number).title()}ceae" for number in family],
            "invades_elsewhere": yes_no[invades.astype(int)],
            "quick_maturity": yes_no[matures_quickly.astype(int)],
            "fleshy_fruit": yes_no[is_fleshy.astype(int)],
            "vegetative_spread": spread,
            "leaf_habit": rng.choice(["Deciduous", "Evergreen"], n_species, p=[0.7, 0.3]),
            "seed_mass_mg": rng.lognormal(3, 1.5, n_species).round(1) + 0.1,
            "height_m": (45 * rng.beta(1.2, 4, n_species)).round(1) + 0.3,
        }
    ).round(1)
    for column, share in _MISSING_SHARES.items():
        species[column] = species[column].mask(draw_bernoulli(share))
    native_ranges = pd.DataFrame(
        [
            (name, f"Region {region + 1:02d}")
            for name, regions in zip(names, ranges, strict=True)
            for region in regions
        ],
        columns=["species", "region"],
    )
    truth = pd.DataFrame({"species": names, "true_probability": probability.round(4)})
    return SimulatedFlora(species, native_ranges, truth)


def write_demo(output_directory: Path, seed: int) -> None:
    """Write 240 training species, 4 of uncertain status, 60 external ones and 12 candidates."""
    flora = simulate_flora(316, seed=seed)
    species, external, candidates = (
        flora.species[rows].copy() for rows in (slice(244), slice(244, 304), slice(304, None))
    )
    species.loc[240:, "naturalized"] = None
    is_candidate = flora.native_ranges["species"].isin(candidates["species"])
    regions = flora.native_ranges[is_candidate].groupby("species")["region"].agg("; ".join)
    candidates = candidates.drop(columns="naturalized")
    candidates["native_regions"] = candidates["species"].map(regions)
    # One candidate with mostly missing values, one out of range, and one with an unseen level.
    candidates.loc[315, ["invades_elsewhere", *_MISSING_SHARES, "fleshy_fruit", "native_regions"]] = None
    candidates.loc[314, "height_m"] = 95.0
    candidates.loc[313, "leaf_habit"] = "Semi-evergreen"

    tables = {
        "species": species,
        "external": external,
        "native_ranges": flora.native_ranges[~is_candidate],
        "candidates": candidates,
        "truth": flora.truth,
    }
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.sort_values("species", kind="stable").to_csv(output_directory / f"{name}.csv", index=False)


def _make_stem(number: int) -> str:
    """Return a distinct pronounceable stem for each number."""
    number += len(_SYLLABLES)
    stem = ""
    while number:
        number, syllable = divmod(number, len(_SYLLABLES))
        stem += _SYLLABLES[syllable]
    return stem
