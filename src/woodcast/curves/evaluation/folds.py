"""Cross-validation folds of whole species."""

from woodcast.curves.config import CrossValidationSettings
from woodcast.curves.preprocessing.dataset import MIN_SPECIES
from woodcast.random_state import create_rng


def assign_folds(species: list[str], settings: CrossValidationSettings, seed: int) -> dict[str, list[str]]:
    """Return the held-out species of each fold, by the fold's name."""
    if settings.method == "none" or len(species) < MIN_SPECIES:
        return {}
    if settings.method == "loso":
        return {name: [name] for name in species}
    fold_count = min(settings.folds, len(species))
    fold_indices = create_rng(seed, "folds").permutation(len(species)) % fold_count
    return {
        str(fold + 1): [name for name, index in zip(species, fold_indices, strict=True) if index == fold]
        for fold in range(fold_count)
    }
