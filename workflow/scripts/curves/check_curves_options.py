import pandas as pd

from woodcast.curves.config import CurvesStudy
from woodcast.curves.preprocessing.heights import resolve_example_species
from woodcast.snakemake_support.job import Job, run_job
from woodcast.validation.summary import ValidationSummary


def main(job: Job) -> None:
    resolve_example_species(pd.read_parquet(job.input.heights), job.load_study(CurvesStudy).example_species)
    ValidationSummary(tables=[]).save(job.output.check)


if __name__ == "__main__":
    run_job(main)
