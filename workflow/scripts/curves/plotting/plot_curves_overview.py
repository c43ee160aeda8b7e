import pandas as pd

from woodcast.curves.plotting.overview import plot_overview
from woodcast.plotting.export import write_figure
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    write_figure(plot_overview(pd.read_parquet(job.input.heights)), [job.output.overview], job.simulated)


if __name__ == "__main__":
    run_job(main)
