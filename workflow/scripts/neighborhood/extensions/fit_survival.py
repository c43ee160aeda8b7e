from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.pipeline.survival import analyze_survival
from woodcast.neighborhood.preprocessing.serialization import read_stem_table
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    intervals, neighbors = read_stem_table(job.input.intervals), read_stem_table(job.input.neighbors)
    tables, fit = analyze_survival(intervals, neighbors, job.load_study(NeighborhoodStudy), job.seed)
    job.write_tables(tables)
    fit.save(job.output.fit)


if __name__ == "__main__":
    run_job(main)
