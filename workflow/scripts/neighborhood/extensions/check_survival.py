from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.preprocessing.extensions.survival import build_survival_data
from woodcast.neighborhood.preprocessing.serialization import read_stem_table
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    records, study = read_stem_table(job.input.records), job.load_study(NeighborhoodStudy)
    build_survival_data(records, study, job.seed).save(job.output)


if __name__ == "__main__":
    run_job(main)
