from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.pipeline.fit import fit_batch
from woodcast.neighborhood.preprocessing.serialization import read_neighborhoods
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    neighborhoods, study = read_neighborhoods(job.input), job.load_study(NeighborhoodStudy)
    result = fit_batch(job.settings["function"], neighborhoods, job.wildcards.batch, study, job.seed)
    result.save(job.output.manifest)


if __name__ == "__main__":
    run_job(main)
