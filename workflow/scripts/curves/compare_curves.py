import pandas as pd

from woodcast.curves.pipeline.evaluate import compare_studies
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    tables_by_study = {
        label: {name: pd.read_parquet(paths[index]) for name, paths in job.input.items()}
        for index, label in enumerate(job.settings["labels"])
    }
    job.write_tables(compare_studies(tables_by_study))


if __name__ == "__main__":
    run_job(main)
