from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.plotting.data import MapData
from woodcast.neighborhood.preprocessing.census import Census
from woodcast.snakemake_support.figure_jobs import write_figures
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    write_figures(
        job, MapData(job.read_tables(), Census.load(job.input), job.load_study(NeighborhoodStudy).radius)
    )


if __name__ == "__main__":
    run_job(main)
