import pandas as pd

from woodcast.invasion.pipeline.validate import recount_rows
from woodcast.snakemake_support.job import Job, run_job
from woodcast.validation.summary import ValidationSummary


def main(job: Job) -> None:
    summary, excluded = ValidationSummary.load(job.input.summary), pd.read_parquet(job.input.excluded)
    new_species = [pd.read_parquet(path) for path in job.input.new_species]
    recount_rows(summary, excluded, new_species).save(job.output.summary)


if __name__ == "__main__":
    run_job(main)
