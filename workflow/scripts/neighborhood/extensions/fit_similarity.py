import pandas as pd

from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.pipeline.similarity import analyze_similarity
from woodcast.neighborhood.preprocessing.serialization import read_neighborhoods
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    neighborhoods, features = read_neighborhoods(job.input), pd.read_parquet(job.input.features)
    tables, fit = analyze_similarity(neighborhoods, features, job.load_study(NeighborhoodStudy), job.seed)
    job.write_tables(tables)
    fit.save(job.output.fit)


if __name__ == "__main__":
    run_job(main)
