import pandas as pd

from woodcast.neighborhood.pipeline.validate import tabulate_stems
from woodcast.neighborhood.preprocessing.serialization import read_stem_table
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    excluded_rows = [pd.read_parquet(path) for path in job.input.excluded]
    job.write_tables(tabulate_stems(read_stem_table(job.input.trees), excluded_rows))


if __name__ == "__main__":
    run_job(main)
