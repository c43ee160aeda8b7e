"""Mapped forests whose growth follows the neighborhood model, with known parameters."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from woodcast.io.files import write_text
from woodcast.io.writers import write_table
from woodcast.neighborhood.preprocessing.columns import FloatArray, IntArray
from woodcast.random_state import create_rng

RADIUS_M, MIN_DISTANCE_M = 15.0, 0.5
ALPHA, BETA = 1.5, 0.7
YEARS = (2012, 2022)
SPECIES_NAMES = ["Abies ficta", "Tsuga imaginaria", "Pinus simulata", "Acer exemplare", "Taxus inventa"]
# Lambdas of conspecifics and of the others: stronger, weaker and equal conspecific competition.
LAMBDAS = [(1.0, 0.3), (0.3, 1.0), (1.0, 1.0)]
_DEMO_TRAITS = {
    "species": [*SPECIES_NAMES, "Picea absens"],
    "max_height_m": [55, 50, 40, 25, 15, 45],
    "wood_density": [0.38, 0.44, 0.41, 0.56, 0.6, 0.37],
}
_DEMO_PHYLOGENY = (
    "((((Abies_ficta:150,Tsuga_imaginaria:150):30,(Pinus_simulata:140,Picea_absens:140):40):100,"
    "Taxus_inventa:280):40,Acer_exemplare:320);\n"
)


@dataclass(frozen=True)
class ForestDesign:
    """The parameters of a simulated forest."""

    plots: int = 6
    width_m: float = 100.0
    length_m: float = 100.0
    stems_per_ha: float = 550.0
    species: int = 5
    abundances: tuple[float, ...] = (0.40, 0.32, 0.22, 0.04, 0.02)
    """Relative abundances; if they do not match `species`, each is a fixed share of the one before."""
    median_dbh_cm: float = 22.0
    mortality: float = 0.08
    mortality_crowding: float = 0.0
    """The rise in the log hazard of death for each unit of C x NCI."""
    recruitment: float = 0.05
    noise_mm: float = 0.45
    """SD of each tree's own deviation in growth, per year."""
    patch_mm: float = 0.15
    """SD of a deviation that trees share over about 10 m, as from soil."""
    plot_sd: float = 0.0
    """SD among plots of log growth, and a quarter of that of each species' log abundance."""


def _simulate_random_field(points: FloatArray, scale_m: float, rng: np.random.Generator) -> FloatArray:
    """Return a smooth random field of variance 1."""
    field = np.zeros(len(points))
    for _ in range(30):
        field += np.cos(points @ rng.normal(0, 1 / scale_m, 2) + rng.uniform(0, 2 * np.pi))
    return field / np.sqrt(15)


def _compute_crowding_indices(points: FloatArray, dbh_cm: FloatArray, species: IntArray) -> FloatArray:
    """Return each stem's conspecific and heterospecific crowding, independently of the fitting code."""
    stems, sums = cKDTree(points), np.zeros((len(points), 2))
    for offset in range(0, len(points), 10_000):
        chunk = cKDTree(points[offset : offset + 10_000])
        pairs = chunk.sparse_distance_matrix(stems, RADIUS_M, output_type="ndarray")
        pairs = pairs[pairs["i"] + offset != pairs["j"]]
        terms = (dbh_cm[pairs["j"]] / 10) ** ALPHA / np.maximum(pairs["v"], MIN_DISTANCE_M) ** BETA
        is_heterospecific = species[pairs["i"] + offset] != species[pairs["j"]]
        sums[offset : offset + chunk.n] = np.bincount(
            2 * pairs["i"] + is_heterospecific, terms, 2 * chunk.n
        ).reshape(-1, 2)
    return sums


def _build_true_parameters(design: ForestDesign) -> pd.DataFrame:
    indices = np.arange(design.species)
    # C is set so that a neighborhood of average crowding, with every lambda 1, leaves a third of the growth.
    mean_size_term = (design.median_dbh_cm / 10) ** ALPHA * np.exp((0.55 * ALPHA) ** 2 / 2)
    mean_crowding = (
        design.stems_per_ha / 1e4 * mean_size_term * 2 * np.pi * RADIUS_M ** (2 - BETA) / (2 - BETA)
    )
    truth = {
        "species": [
            SPECIES_NAMES[index] if design.species <= len(SPECIES_NAMES) else f"Species {index + 1:02}"
            for index in indices
        ],
        "gmax": 6.0 + indices % 3,
        "X0": design.median_dbh_cm * (1.4 + 0.3 * (indices % 4)),
        "Xb": 1.0 + 0.1 * (indices % 3),
        "temperature_c:optimum": 6.0 + indices % 3,
        "temperature_c:width": 3.0,
        "C": float(f"{1.1 / mean_crowding:.2g}"),
        "alpha": ALPHA,
        "beta": BETA,
        "lambda:conspecific": [LAMBDAS[index % 3][0] for index in indices],
        "lambda:heterospecific": [LAMBDAS[index % 3][1] for index in indices],
    }
    return pd.DataFrame(truth)


def _simulate_plot(
    design: ForestDesign, truth: pd.DataFrame, temperature: float | None, rng: np.random.Generator
) -> pd.DataFrame:
    """Two censuses of one plot. Recruits come last, and appear in the second only."""
    initial_count = round(design.stems_per_ha * design.width_m * design.length_m / 1e4)
    recruit_count = round(design.recruitment * initial_count)
    total_count = initial_count + recruit_count
    points = (rng.random((total_count, 2)) * [design.width_m, design.length_m]).round(2)
    abundances = (
        design.abundances if len(design.abundances) == design.species else 0.82 ** np.arange(design.species)
    )
    plot_effects = (
        rng.normal(0, design.plot_sd, 1 + design.species) if design.plot_sd else np.zeros(1 + design.species)
    )
    abundances = abundances * np.exp(4 * plot_effects[1:])
    log_preferences = [
        np.log(abundance) + 0.9 * _simulate_random_field(points, 15, rng) + rng.gumbel(size=total_count)
        for abundance in abundances
    ]
    species = np.argmax(log_preferences, axis=0)
    dbh = np.maximum(
        design.median_dbh_cm * rng.lognormal(0, 0.55, total_count), design.median_dbh_cm / 4
    ).round(1)
    dbh[initial_count:] = (design.median_dbh_cm / 4 * rng.uniform(1, 1.2, recruit_count)).round(1)

    parameters = truth.iloc[species[:initial_count]]
    crowding = _compute_crowding_indices(points[:initial_count], dbh[:initial_count], species[:initial_count])
    log_effect = -0.5 * (np.log(dbh[:initial_count] / parameters["X0"]) / parameters["Xb"]) ** 2
    competition = parameters["C"].to_numpy() * np.sum(
        crowding * parameters[["lambda:conspecific", "lambda:heterospecific"]].to_numpy(), axis=1
    )
    log_effect -= competition
    if temperature is not None:
        deviations = (temperature - parameters["temperature_c:optimum"]) / parameters["temperature_c:width"]
        log_effect -= 0.5 * deviations**2
    expected_growth = (parameters["gmax"] * np.exp(log_effect + plot_effects[0])).to_numpy()
    growth = expected_growth + rng.normal(0, design.noise_mm, initial_count)
    growth += design.patch_mm * _simulate_random_field(points[:initial_count], 10, rng)
    final_dbh = np.concatenate(
        [dbh[:initial_count] + growth * (YEARS[1] - YEARS[0]) / 10, dbh[initial_count:]]
    ).round(1)
    hazard_ratios = np.exp(design.mortality_crowding * (competition - competition.mean()))
    death_probabilities = 1 - (1 - design.mortality) ** hazard_ratios
    is_dead = np.concatenate([rng.random(initial_count) < death_probabilities, np.zeros(recruit_count, bool)])
    stems = pd.DataFrame(
        {
            "tree": np.arange(1, total_count + 1),
            "species": truth["species"].to_numpy()[species],
            "x": points[:, 0],
            "y": points[:, 1],
        }
    )
    first_census = stems.assign(year=YEARS[0], dbh=dbh, status="alive")[:initial_count]
    second_census = stems.assign(
        year=YEARS[1],
        dbh=np.where(is_dead, np.nan, np.maximum(final_dbh, 0.1)),
        status=np.where(is_dead, "dead", "alive"),
    )
    return pd.concat([first_census, second_census]).sort_values(["tree", "year"])


def simulate_forest(seed: int, design: ForestDesign | None = None) -> dict[str, pd.DataFrame]:
    """The tables `trees` (DBH in cm), `plots` and `truth`. Rain has no effect; one plot has no climate."""
    design = design or ForestDesign()
    rng, truth = create_rng(seed, "neighborhood demo"), _build_true_parameters(design)
    plots = pd.DataFrame(
        {
            "plot": [f"P{index + 1:02}" for index in range(design.plots)],
            "temperature_c": np.linspace(3.5, 9.5, design.plots).round(2),
            "rain_mm": rng.uniform(1200, 2400, design.plots).round(),
        }
    ).assign(x_min=0, y_min=0, x_max=design.width_m, y_max=design.length_m)
    if design.plots == 1:
        plots = plots.drop(columns=["temperature_c", "rain_mm"])
    censuses = {
        row["plot"]: _simulate_plot(design, truth, row.get("temperature_c"), rng)
        for _, row in plots.iterrows()
    }
    trees = pd.concat(censuses, names=["plot"]).reset_index(level="plot").reset_index(drop=True)
    return {
        "trees": trees,
        "plots": plots,
        "truth": truth if design.plots > 1 else truth.filter(regex="^(?!temp)"),
    }


def write_demo(directory: Path, seed: int) -> None:
    """Six 1-ha plots along a temperature gradient, and a seventh, mapped once, to predict growth for.

    Crowding raises mortality. The traits and the phylogeny have no effect, and include one unseen species.
    """
    tables = simulate_forest(seed, ForestDesign(mortality=0.12, mortality_crowding=1.6))
    tables["traits"] = pd.DataFrame(_DEMO_TRAITS)
    write_text(Path(directory) / "phylogeny.nwk", _DEMO_PHYLOGENY)
    new_stems = _simulate_plot(
        ForestDesign(), tables["truth"], 6.0, create_rng(seed, "neighborhood demo", "new stems")
    )
    new_stems = new_stems.loc[new_stems["year"] == YEARS[0], ["tree", "species", "x", "y", "dbh"]]
    tables["new_stems"] = new_stems.assign(plot="N01")[["plot", *new_stems]]
    tables["new_plots"] = tables["plots"].head(1).assign(plot="N01", temperature_c=6.0)
    for name, table in tables.items():
        write_table(table, Path(directory) / f"{name}.csv")


def write_large_plot(directory: Path, seed: int, size_factor: float = 1.0) -> None:
    """Write `trees.csv`: one plot with `size_factor` times the stems and pairs of a 25-ha ForestGEO plot."""
    side = float(round(np.sqrt(size_factor * 45_365 / 3_400 * 1e4)))
    design = ForestDesign(1, side, side, 3_400, 23, median_dbh_cm=6, mortality=0.35, recruitment=0.6)
    write_table(simulate_forest(seed, design)["trees"].drop(columns="plot"), Path(directory) / "trees.csv")
