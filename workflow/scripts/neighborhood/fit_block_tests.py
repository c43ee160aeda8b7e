from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.pipeline.block_tests import estimate_growth_responses, run_neighbor_tests
from woodcast.neighborhood.preprocessing.serialization import read_neighborhoods
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    neighborhoods, study = read_neighborhoods(job.input), job.load_study(NeighborhoodStudy)
    job.write_tables(run_neighbor_tests(neighborhoods, study, job.seed))
    estimate_growth_responses(neighborhoods, study).save(job.output.fit)


if __name__ == "__main__":
    run_job(main)
