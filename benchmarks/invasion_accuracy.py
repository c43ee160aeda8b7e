"""The accuracy figures in docs/invasion-methods.md.

    python benchmarks/invasion_accuracy.py [--studies N] [--trees N] [--new-genera] [DIRECTORY]

Without a directory, it judges the tuned rule of simulated studies on new species. With one, it
cross-validates the study in that directory's species.csv and native_ranges.csv.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from woodcast.invasion.api import fit_screener
from woodcast.invasion.config import DecisionSettings, ForestSettings
from woodcast.invasion.evaluation.decision_rules import apply_rules, compute_thresholds
from woodcast.invasion.evaluation.labels import RATE_LABELS
from woodcast.invasion.evaluation.metrics import estimate_rates
from woodcast.invasion.models.forest.importance import FALSE_DISCOVERY_RATE, compute_predictor_p_values
from woodcast.invasion.models.forest.training import train_forest
from woodcast.invasion.preprocessing.dataset import GROUP_COLUMN, REGIONS_COLUMN
from woodcast.invasion.preprocessing.training_species import MIN_SPECIES_PER_OUTCOME
from woodcast.invasion.preprocessing.traits import G_VALUE
from woodcast.invasion.simulate import SimulatedFlora, simulate_flora

DESIGNS = list(product((129, 300), (0.05, 0.28)))  # training species, and the share of naturalizers
NEW_SPECIES_COUNT = 1500
NOISE_PREDICTORS = ["leaf_habit", "seed_mass_mg", "height_m"]
FIRST_SEED = 100_000  # the rule's constants were chosen on seeds below 2,000


def _build_plants(flora: SimulatedFlora) -> pd.DataFrame:
    """Return the table that validation would, with genera as groups. Validation takes longer than the fit."""
    plants, regions = flora.species.copy(), {}
    for name, region in flora.native_ranges.to_numpy():
        regions.setdefault(name, []).append(region)
    for name in ("invades_elsewhere", "quick_maturity", "fleshy_fruit"):
        plants[name] = plants[name].map({"yes": True, "no": False}).astype("boolean")
    plants["naturalized"] = (plants["naturalized"] == "yes").astype(float)
    plants[GROUP_COLUMN] = pd.factorize(plants["species"].str.split().str[0])[0]
    plants[REGIONS_COLUMN] = plants["species"].map(regions)
    return plants


def judge_study(species_count: int, share: float, seed: int, trees: int, new_genera: bool) -> list[dict]:
    """Return a row per rule, or none if the study is too small to pass validation.

    With `new_genera`, genera have hidden effects, and the training and new species are of different genera.
    """
    flora = simulate_flora(species_count + NEW_SPECIES_COUNT, share, seed, genus_effect_sd=float(new_genera))
    plants = _build_plants(flora)
    if new_genera:
        plants = plants.sort_values(GROUP_COLUMN, kind="stable")
    training, new_plants, settings = plants[:species_count], plants[species_count:], DecisionSettings()
    if training["naturalized"].sum() < MIN_SPECIES_PER_OUTCOME:
        return []
    predictors = [*flora.species.columns.drop(["species", "naturalized"]), G_VALUE]
    result = train_forest(training, predictors, {}, ForestSettings(trees=trees), np.random.default_rng(seed))
    thresholds = compute_thresholds(
        result.out_of_bag.to_frame("forest", training, True).assign(fold=0), settings
    )
    predictions = result.model.predict(new_plants).to_frame("forest", new_plants).assign(fold=0)
    noise_share = (compute_predictor_p_values(result)[NOISE_PREDICTORS] <= FALSE_DISCOVERY_RATE).mean()
    rows = []
    for rule, decisions in apply_rules(predictions, thresholds, settings.min_answered).groupby("rule"):
        rates = estimate_rates(decisions["decision"], decisions["naturalized"])
        is_broken = any(rates[name] > limit for name, limit in settings.limits)
        rows.append(
            {"rule": rule, "species": species_count, "share": share, "broken": is_broken}
            | {"decided": rates["classification_rate"], "noise_named": noise_share}
        )
    return rows


def judge_studies(studies_per_design: int, trees: int, new_genera: bool = False) -> pd.DataFrame:
    designs = enumerate(DESIGNS * studies_per_design, FIRST_SEED)
    return pd.DataFrame(
        [row for seed, design in designs for row in judge_study(*design, seed, trees, new_genera)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path)
    parser.add_argument("--studies", type=int, default=50, help="simulated studies of each design")
    parser.add_argument("--trees", type=int, default=1000)
    parser.add_argument("--new-genera", action="store_true")
    arguments = parser.parse_args()
    if arguments.directory:
        tables = [pd.read_csv(arguments.directory / f"{name}.csv") for name in ("species", "native_ranges")]
        scores = fit_screener(*tables, forest={"trees": arguments.trees}).tables["performance"]
        print(scores.query("validation == 'cv'")[["model", "rule", "auc", *RATE_LABELS]].round(3).to_string())
        return
    results = judge_studies(arguments.studies, arguments.trees, arguments.new_genera)
    for columns in (["rule", "species", "share"], ["rule"]):
        groups = results.groupby(columns)[["broken", "decided", "noise_named"]]
        print(groups.mean().round(3).assign(studies=groups.size()).to_string())


if __name__ == "__main__":
    main()
