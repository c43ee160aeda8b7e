"""One species' competition intervals, from the fit to all its focal trees."""

import numpy as np
import pandas as pd

from woodcast.io.text import normalize_name
from woodcast.neighborhood.config import NeighborhoodSettings
from woodcast.neighborhood.evaluation.blocks import create_resampler, select_blocks
from woodcast.neighborhood.evaluation.bootstrap import bootstrap_competition
from woodcast.neighborhood.models.likelihood.design import CrowdingDesign
from woodcast.neighborhood.models.likelihood.problem import LikelihoodProblem
from woodcast.neighborhood.models.training_sets import select_named_species
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.random_state import create_rng


def estimate_competition(
    neighborhoods: Neighborhoods, settings: NeighborhoodSettings, seed: int
) -> pd.DataFrame:
    """Return the species' rows of the table `competition`."""
    competitors, species, uncertainty = (
        neighborhoods.select_competitors(),
        neighborhoods.species,
        settings.uncertainty,
    )
    is_training = np.ones(len(competitors), bool)
    shares_classes = settings.splits.by == "random"
    named_species = select_named_species(
        competitors, settings.pooling, None if shares_classes else is_training
    )
    design = CrowdingDesign(competitors, named_species)
    problem = LikelihoodProblem(design, is_training.astype(float), settings.likelihood)
    solutions = problem.solve_structures(settings.likelihood.starts)
    blocks, side_m = select_blocks(competitors, uncertainty.block_size_m)
    block_columns = {"blocks": blocks.max() + 1, "block_size_m": side_m}

    resampler = create_resampler(competitors, blocks, blocks_only=uncertainty.block_size_m is not None)
    resampling_columns = {"resampled": resampler.name, "plots": competitors.trees["plot"].nunique()}
    intervals = []
    for structure in ("conspecific", "species"):
        rng = create_rng(seed, "blocks", normalize_name(species))
        table = bootstrap_competition(problem, solutions[structure], resampler, uncertainty.resamples, rng)
        intervals.append(pd.DataFrame({"species": species, "structure": structure, **table}))
    return pd.concat(intervals).assign(**resampling_columns, **block_columns)
