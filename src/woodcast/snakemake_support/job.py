"""The wrapper of every rule's script: files, settings, logging, thread limits and error handling."""

import gc
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from woodcast.snakemake_support.job_logs import log_failure, logger, redirect_output
from woodcast.snakemake_support.provenance import record_job
from woodcast.snakemake_support.settings import load_settings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Job:
    """One execution of a rule. `settings` is the dict that the rule's `get_settings` built."""

    input: Any
    output: Any
    wildcards: Any
    threads: int
    settings: dict[str, Any]

    @property
    def seed(self) -> int:
        return self.settings["seed"]

    @property
    def simulated(self) -> bool:
        return self.settings["simulated"]

    def load_study[Model: BaseModel](self, model: type[Model]) -> Model:
        """Return the study with only the settings that the rule names. Others raise AttributeError."""
        return load_settings(model, self.settings["study"])

    def read_tables(self) -> dict[str, pd.DataFrame]:
        """Read the rule's `tables` input, by table name."""
        import pandas as pd

        return {Path(path).stem: pd.read_parquet(path) for path in self.input.tables}

    def write_table(self, frame: pd.DataFrame, path: str | Path) -> None:
        """Write CSV or Parquet. A CSV of simulated data gets a last column, `data`, that says so."""
        from woodcast.io.writers import write_table

        needs_label = self.simulated and Path(path).suffix == ".csv"
        write_table(frame.assign(data="simulated") if needs_label else frame, path)

    def write_tables(self, tables: Mapping[str, pd.DataFrame]) -> None:
        """Write each table that the registry assigns to this rule, as CSV and as Parquet."""
        for name in self.settings["tables"]:
            self.write_table(tables[name], self.output[f"{name}_csv"])
            self.write_table(tables[name], self.output[f"{name}_parquet"])


def _limit_threads(thread_count: int) -> None:
    """Limit BLAS, OpenMP and Arrow. Samplers and forests take `job.threads` as an argument."""
    threadpool_limits(thread_count)
    if "pyarrow" in sys.modules:
        sys.modules["pyarrow"].set_cpu_count(thread_count)
        sys.modules["pyarrow"].set_io_thread_count(thread_count)


def run_job(main: Callable[[Job], None]) -> None:
    """Call a script's `main` with the job that Snakemake has put in the script's globals."""
    snakemake = main.__globals__["snakemake"]
    label = " ".join([snakemake.rule, *snakemake.wildcards])
    log_path = snakemake.log[0]
    redirect_output(log_path, label)
    _limit_threads(snakemake.threads)
    gc.freeze()  # or every collection, and the exit, would traverse all objects that imports created
    job = Job(
        snakemake.input, snakemake.output, snakemake.wildcards, snakemake.threads, snakemake.params.settings
    )
    logger.info("%s started", label)
    try:
        with record_job(snakemake.rule, dict(job.wildcards.items()), job.settings, job.input, job.output):
            main(job)
    except Exception as error:
        log_failure(error, log_path)
        sys.exit(1)
    logger.info("%s finished", label)
