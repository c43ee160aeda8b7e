import pandas as pd

from woodcast.curves.config import CurvesStudy
from woodcast.curves.plotting.elements import StudyPlotData
from woodcast.curves.preprocessing.heights import resolve_example_species
from woodcast.snakemake_support.figure_jobs import write_figures
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    heights = pd.read_parquet(job.input.heights)
    example_species = resolve_example_species(heights, job.load_study(CurvesStudy).example_species)
    write_figures(job, StudyPlotData(heights, job.read_tables(), example_species))


if __name__ == "__main__":
    run_job(main)
