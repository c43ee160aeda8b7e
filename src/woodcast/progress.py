"""Progress of long loops, as log lines that suit both a terminal and a cluster log."""

import logging
from collections.abc import Iterable

from tqdm import tqdm

logger = logging.getLogger(__name__)
LOG_INTERVAL_SECONDS = 10.0


class _LogStream:
    """A file-like object that logs each of tqdm's updates as one line."""

    def write(self, text: str) -> None:
        if text.strip():
            logger.info(text.strip())


def track_progress[T](items: Iterable[T], unit: str, total: int | None = None) -> Iterable[T]:
    """Yield `items`, and log the completed count and the remaining time. Pass `total` for a generator."""
    return tqdm(
        items,
        total=total,
        unit=unit,
        file=_LogStream(),
        bar_format="{n} of {total} {unit} done, about {remaining} left",
        delay=LOG_INTERVAL_SECONDS,
        mininterval=LOG_INTERVAL_SECONDS,
        miniters=1,
        leave=False,
        position=0,
    )
