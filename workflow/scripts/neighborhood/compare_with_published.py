import pandas as pd

from woodcast.neighborhood.pipeline.report import compare_with_published
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    job.write_tables(compare_with_published(pd.read_parquet(job.input.published), job.read_tables()))


if __name__ == "__main__":
    run_job(main)
