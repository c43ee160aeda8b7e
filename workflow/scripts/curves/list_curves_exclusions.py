import pandas as pd

from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    job.write_tables({"excluded": pd.concat(map(pd.read_parquet, job.input))})


if __name__ == "__main__":
    run_job(main)
