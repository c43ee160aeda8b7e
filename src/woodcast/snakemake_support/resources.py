"""Memory and runtime requests of cluster jobs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

type WildcardFunction[T] = Callable[[Any], T]


def scale_resource(
    base: float,
    per_input_mb: float = 0,
    *,
    input_factor: WildcardFunction[float] = lambda wildcards: 1,
    extra: WildcardFunction[float] = lambda wildcards: 0,
) -> Callable[..., int]:
    """Return a resource function, for `mem_mb` or for `runtime` in minutes.

    The request is `base + per_input_mb * input_factor * (input size in MB) + extra`, doubled on each retry.
    """

    def compute_request(wildcards: Any, input: Any, attempt: int) -> int:
        size_mb = sum(path.stat().st_size for path in map(Path, input) if path.is_file()) / 1e6
        request = base + per_input_mb * input_factor(wildcards) * size_mb + extra(wildcards)
        return round(request * 2 ** (attempt - 1))

    return compute_request
