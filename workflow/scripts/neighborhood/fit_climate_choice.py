from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.pipeline.climate import choose_climate
from woodcast.neighborhood.preprocessing.serialization import read_neighborhoods
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    neighborhoods, study = read_neighborhoods(job.input), job.load_study(NeighborhoodStudy)
    job.write_tables({"climate_choice": choose_climate(neighborhoods, study, job.seed)})


if __name__ == "__main__":
    run_job(main)
