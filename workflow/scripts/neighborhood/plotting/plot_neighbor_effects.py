from woodcast.neighborhood.models.batch import BatchResult
from woodcast.neighborhood.plotting.data import EffectData
from woodcast.neighborhood.preprocessing.serialization import read_neighborhoods
from woodcast.snakemake_support.figure_jobs import write_figures
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    likelihood_results = [BatchResult.load(path) for path in job.input.manifests]
    write_figures(job, EffectData(job.read_tables(), read_neighborhoods(job.input), likelihood_results))


if __name__ == "__main__":
    run_job(main)
