"""Random streams that depend on the run's seed and on labels, never on the order of execution."""

import hashlib
import json

import numpy as np


def derive_seed(seed: int, *labels: object) -> int:
    """Return a 31-bit seed for the task that `labels` identify."""
    digest = hashlib.sha256(json.dumps([int(seed), *map(str, labels)]).encode()).digest()
    return int.from_bytes(digest[:4], "big") >> 1


def create_rng(seed: int, *labels: object) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, *labels))
