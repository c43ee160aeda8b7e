"""Each neighbor species' traits, and its distances from each focal species."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from woodcast.exceptions import InputError
from woodcast.io.writers import write_table
from woodcast.messages import format_truncated_list
from woodcast.neighborhood.extension_config import SimilaritySettings
from woodcast.neighborhood.preprocessing.extensions.phylogeny import compute_tip_distances, read_phylogeny
from woodcast.validation.columns import SPECIES_COLUMN
from woodcast.validation.context import ValidationContext
from woodcast.validation.names import format_name_hints, match_names
from woodcast.validation.summary import ValidationSummary
from woodcast.validation.tables import TableSource, parse_table_settings

MAX_UNSEEN_SPECIES = 2_000
MIN_SPECIES = 3


@dataclass(frozen=True)
class SimilarityData:
    """features: a row per focal `species` and `neighbor` species, and a column per trait or distance."""

    features: pd.DataFrame
    excluded: pd.DataFrame
    summary: ValidationSummary

    def save(self, paths: Mapping[str, str]) -> None:
        """Write each field to the path of its name."""
        write_table(self.features, paths["features"])
        write_table(self.excluded, paths["excluded"])
        self.summary.save(paths["summary"])


def _read_traits(source: TableSource, study_species: list[str], context: ValidationContext) -> pd.DataFrame:
    """Return the numeric traits of the species that have all of them, indexed by the study's spellings."""
    table = context.read_table(source, [SPECIES_COLUMN], "traits", "infer")
    context.errors.raise_if_any()
    names = list(table.select_dtypes(["float", "boolean"]))
    if not names:
        raise InputError(f"{table['_file'].iloc[0]} has no numeric trait. Add a column of numbers.")
    if len(ignored := table.columns.difference([*names, "species", "_file", "_row"])):
        context.notes.append(
            f"In traits, these columns are not numeric, and unused: {format_truncated_list(ignored)}."
        )
    drop_rows = context.exclusions.drop_rows
    table = drop_rows("traits", table, table["species"].isna(), "no species")
    table = drop_rows("traits", table, table.duplicated(["species", *names]), "repeats another row")
    table = drop_rows("traits", table, table[names].isna().any(axis=1), "a trait is missing")
    remedy = "Give each species one row, such as its means."
    has_conflict = table["species"].duplicated(keep=False)
    context.errors.add_rows(table, has_conflict, "species", "the species has rows that differ", remedy)
    context.errors.raise_if_any()
    species = match_names(table["species"], study_species).fillna(table["species"])
    return table[names].astype(float).set_axis(species)


def _describe_missing_species(study_species: list[str], given_species: list[str], what: str) -> str | None:
    """Name the study's species that `given_species` lacks, and the given names that could stand for them."""
    if not (missing_species := set(study_species) - set(given_species)):
        return None
    unknown_names = [name for name in given_species if name not in study_species]
    hints = format_name_hints(missing_species, unknown_names)
    message = f"{what} for {format_truncated_list((name + hint for name, hint in hints.items()), 15)}."
    if unknown_names:
        message += f" These names there are not in the censuses: {format_truncated_list(unknown_names)}."
    return message


def read_similarity(
    traits: TableSource | None,
    phylogeny: TableSource | None,
    trees: pd.DataFrame,
    settings: SimilaritySettings,
) -> SimilarityData:
    """Validate either or both sources against the species of the focal `trees` and their census."""
    context, study_species = ValidationContext(), list(trees["species"].cat.categories)
    name_lists = {}
    if traits is not None:
        trait_table = _read_traits(traits, study_species, context)
        name_lists["traits has no complete row"] = list(trait_table.index)
    if phylogeny is not None:
        path, *other_paths = parse_table_settings(phylogeny, "phylogeny").path
        if other_paths:
            raise InputError("phylogeny lists several files. Give one Newick file.")
        tree = read_phylogeny(path)
        labels = pd.Series([tip.label for tip in tree.leaf_node_iter()])
        known_names = [*(name for names in name_lists.values() for name in names), *study_species]
        tips = dict(zip(match_names(labels, known_names).fillna(labels), tree.leaf_node_iter(), strict=True))
        name_lists[f"{path} has no tip"] = list(tips)
    for what, names in name_lists.items():
        if settings.missing_species == "error" and (
            message := _describe_missing_species(study_species, names, what)
        ):
            context.errors.add(
                f"{message} Add or respell them, or set `similarity: {{missing_species: average}}`."
            )
    context.errors.raise_if_any()

    complete_species = set.intersection(*map(set, name_lists.values()))
    seen_species = [name for name in study_species if name in complete_species]
    unseen_species = sorted(complete_species - set(study_species))
    focal_species = [name for name in trees["species"].unique() if name in complete_species]
    if len(seen_species) < MIN_SPECIES or not focal_species:
        raise InputError(
            f"Similarity needs traits or tips for {MIN_SPECIES} species of the censuses, one of them focal, "
            f"and has them for {format_truncated_list(seen_species) or 'none'}. Add more, or remove `traits` "
            "and `phylogeny`."
        )
    if missing_species := [name for name in study_species if name not in complete_species]:
        context.notes.append(
            "These species lack a trait or a tip, and count as average neighbors in the similarity model: "
            f"{format_truncated_list(missing_species, 100)}."
        )
    if unseen_species:
        is_kept = len(unseen_species) <= MAX_UNSEEN_SPECIES
        context.notes.append(
            "These species have traits or a tip but are not in the censuses: "
            f"{format_truncated_list(unseen_species)}. "
            + (
                "They get a coefficient as neighbors."
                if is_kept
                else f"Being over {MAX_UNSEEN_SPECIES:,}, they are unused."
            )
        )
        unseen_species = unseen_species if is_kept else []

    neighbors, parts = [*seen_species, *unseen_species], []
    for focal in focal_species:
        features = pd.DataFrame({"species": focal, "neighbor": neighbors}, neighbors)
        if traits is not None:
            # A trait that is constant in the study has an SD of 0, and adds nothing to the distance.
            scaled = (trait_table - trait_table.loc[focal]) / trait_table.loc[seen_species].std().replace(
                0, np.inf
            )
            features["trait_distance"] = np.sqrt((scaled**2).sum(axis=1))
            features = features.join(trait_table.add_prefix("trait:"))
        if phylogeny is not None:
            distances = compute_tip_distances(tree, tips[focal])
            features["phylogenetic_distance"] = [distances[tips[name].label] for name in neighbors]
        parts.append(features)
    return SimilarityData(
        pd.concat(parts, ignore_index=True), context.exclusions.to_frame(), context.summarize()
    )
