import pandas as pd

from woodcast.curves.config import CurvesStudy
from woodcast.curves.models.results import FIT_TABLE_COLUMNS, FitResults
from woodcast.curves.models.serialization import load_posteriors
from woodcast.curves.pipeline.evaluate import evaluate_fits
from woodcast.curves.preprocessing.dataset import CurveDataset
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    dataset = CurveDataset.load(job.input.heights, job.input.traits)
    fit_tables = {name: map(pd.read_parquet, job.input[name]) for name in FIT_TABLE_COLUMNS}
    fits = FitResults.from_tables(fit_tables, load_posteriors(job.input.posteriors))
    job.write_tables(evaluate_fits(dataset, fits, job.load_study(CurvesStudy).grades, job.seed))


if __name__ == "__main__":
    run_job(main)
