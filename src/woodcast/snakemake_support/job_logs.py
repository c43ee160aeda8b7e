"""A job's log file, and the input errors recorded in it."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from woodcast.exceptions import InputError

INPUT_ERROR_HEADING = "woodcast cannot use this input"
_ITEM_PREFIX = "  - "
_PERMANENT_ERROR_LINE = "A retry would fail in the same way."

logger = logging.getLogger("woodcast")


def redirect_output(log_path: str, label: str) -> None:
    """Redirect file descriptors 1 and 2 to the log. Progress and errors also go to the terminal."""
    terminal = logging.StreamHandler(os.fdopen(os.dup(2), "w", errors="backslashreplace"))
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter("[%(label)s] %(message)s", defaults={"label": label}))
    terminal.addFilter(lambda record: record.name == "woodcast.progress" or record.levelno >= logging.ERROR)
    with Path(log_path).open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S", force=True)
    logging.captureWarnings(True)
    logger.setLevel(logging.DEBUG)
    logger.addHandler(terminal)


def format_input_errors(messages: Iterable[str]) -> str:
    return f"{INPUT_ERROR_HEADING}:" + "".join(f"\n{_ITEM_PREFIX}{message}" for message in messages)


def log_failure(error: Exception, log_path: str) -> None:
    if isinstance(error, InputError):
        logger.error("%s", format_input_errors(str(error).splitlines()))
    else:
        logger.info("failed", exc_info=error)
        logger.error("%s: %s (the traceback is in %s)", type(error).__name__, error, log_path)
    # More memory, or another node's disk, may cure these.
    if not isinstance(error, MemoryError | OSError):
        logger.info(_PERMANENT_ERROR_LINE)


def has_permanent_error(log_path: Path) -> bool:
    """Whether the job ended with an error that more memory or time would not cure."""
    return log_path.is_file() and _PERMANENT_ERROR_LINE in log_path.read_text(errors="replace")


def find_input_errors(log_directory: Path, start_time: float) -> Iterator[tuple[str, list[str]]]:
    """Yield the directory and the input errors of each log that was modified at or after `start_time`."""
    for log_path in sorted(log_directory.rglob("*.log")):
        if log_path.stat().st_mtime >= start_time:
            lines = log_path.read_text(errors="replace").partition(INPUT_ERROR_HEADING)[2].splitlines()
            if messages := [
                line.removeprefix(_ITEM_PREFIX) for line in lines if line.startswith(_ITEM_PREFIX)
            ]:
                yield str(log_path.parent.relative_to(log_directory)), messages
