"""A simulated fire chronosequence: shrubs with Hillslope curves whose parameters depend on their traits."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from woodcast.io.writers import write_table
from woodcast.random_state import create_rng

# The median and log SD among species, roughly as in heath. Leaf nitrogen has no effect.
TRAIT_DISTRIBUTIONS = {
    "sla": (9.0, 0.4),
    "stem_density": (0.6, 0.18),
    "seed_mass": (6.0, 1.3),
    "leaf_n": (1.5, 0.3),
}
# For log alpha, log beta (per year) and omega (years): intercept, trait, effect per log SD, SD among species.
TRUE_EFFECTS = {
    "alpha": (np.log(5.2), "stem_density", -0.10, 0.04),
    "beta": (np.log(0.55), "sla", 0.25, 0.15),
    "omega": (0.2, "seed_mass", -0.6, 0.3),
}
TRUE_SIGMA = 0.25
CENSUS_COUNT = 4
SITE_AGES = (0.8, 1.5, 2.5, 4.0, 6.0, 9.0, 15.0, 26.0)


@dataclass(frozen=True)
class Simulation:
    heights: pd.DataFrame
    traits: pd.DataFrame
    truth: pd.DataFrame  # each species' alpha, beta and omega


def compute_true_height(truth: pd.DataFrame, age: np.ndarray) -> np.ndarray:
    """Return the median height in cm of each row of `truth` at the corresponding `age`."""
    alpha, beta, omega = (truth[name].to_numpy() for name in TRUE_EFFECTS)
    return np.exp(alpha / (1 + np.exp(-beta * (age - omega))))


def simulate(
    seed: int,
    n_species: int = 14,
    n_heights: int = 500,
    *,
    ages: Sequence[float] = SITE_AGES,
    trait_strength: float = 1.0,
    site_sd: float = 0.0,
    individual_sd: float = 0.0,
    sigma_exponent: float = 0.0,
    prefix: str = "Shrub",
) -> Simulation:
    """Simulate one site for each of `ages`. A fifth of the species occur only in the younger half.

    With `individual_sd`, plants are tagged within each species and site, and remeasured yearly.
    The residual SD is proportional to age ** `sigma_exponent`, and `TRUE_SIGMA` at the median of `ages`.
    """
    rng = create_rng(seed, "curves", prefix)
    names = [f"{prefix} {number:0{max(2, len(str(n_species)))}d}" for number in range(1, n_species + 1)]
    z_scores = {trait: rng.standard_normal(n_species) for trait in TRAIT_DISTRIBUTIONS}
    traits = {
        trait: median * np.exp(sd * z_scores[trait]) for trait, (median, sd) in TRAIT_DISTRIBUTIONS.items()
    }
    link_scale_parameters = {
        name: intercept + trait_strength * effect * z_scores[trait] + rng.normal(0, sd, n_species)
        for name, (intercept, trait, effect, sd) in TRUE_EFFECTS.items()
    }
    truth = pd.DataFrame({"species": names, **link_scale_parameters})
    truth[["alpha", "beta"]] = np.exp(truth[["alpha", "beta"]])

    abundance = rng.gamma(6.0, size=n_species)
    extra_species = rng.choice(n_species, n_heights - n_species, p=abundance / abundance.sum())
    species = np.sort(np.append(np.arange(n_species), extra_species))  # at least one row for each species
    site_counts = np.where(rng.random(n_species) < 0.2, (len(ages) + 1) // 2, len(ages))
    site = rng.integers(site_counts[species])
    age = np.sort(ages)[site]
    sigma = TRUE_SIGMA * (age / np.median(ages)) ** sigma_exponent
    noise = rng.normal(0, sigma, n_heights) + rng.normal(0, site_sd, len(ages))[site]
    plant = rng.integers(1 + n_heights // (n_species * len(ages) * CENSUS_COUNT), size=n_heights)
    if individual_sd:
        age = age + rng.integers(CENSUS_COUNT, size=n_heights)
        noise += rng.normal(0, individual_sd, (n_species, len(ages), plant.max() + 1))[species, site, plant]
    heights = pd.DataFrame(
        {
            "species": np.array(names)[species],
            "age": age,
            "height": (compute_true_height(truth.iloc[species], age) * np.exp(noise)).round(1).clip(0.1),
            "site": [f"Burn {index + 1}" for index in site],
        }
    )
    if individual_sd:
        heights["individual"] = [f"Tag {index + 1}" for index in plant]
    return Simulation(
        heights.sort_values(["species", "age"], kind="stable", ignore_index=True),
        pd.DataFrame({"species": names, **traits}).round(3),
        truth,
    )


def write_demo(
    directory: Path, seed: int, n_species: int = 14, n_heights: int = 500, n_ages: int | None = None
) -> None:
    """Write heights.csv, traits.csv and new_species.csv, and the truth in truth.csv and true_effects.csv."""
    ages = SITE_AGES if n_ages is None else tuple(np.geomspace(SITE_AGES[0], SITE_AGES[-1], n_ages).round(4))
    measured = simulate(seed, n_species, n_heights, ages=ages)
    unmeasured = simulate(seed, 4, 4, prefix="Unmeasured")
    effects = pd.DataFrame(TRUE_EFFECTS.values(), columns=["intercept", "trait", "effect", "sd"])
    effects.insert(0, "parameter", ["log alpha", "log beta", "omega"])
    tables = {
        "heights": measured.heights,
        "traits": measured.traits,
        "new_species": unmeasured.traits,
        "truth": pd.concat([measured.truth, unmeasured.truth]).round(4),
        "true_effects": effects.round(4),
    }
    for name, table in tables.items():
        write_table(table, Path(directory) / f"{name}.csv")
