from woodcast.invasion.plotting.predictors import plot_overview
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.plotting.export import write_figure
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    dataset = SpeciesDataset.load(job.input.plants, job.input.design)
    write_figure(plot_overview(dataset), [job.output.overview], job.simulated)


if __name__ == "__main__":
    run_job(main)
