from woodcast.neighborhood.store import read_forest, settings_from
from woodcast.neighborhood.uncertainty import assess_uncertainty
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    forest, settings = read_forest(job.input), settings_from(job.settings)
    for name, table in assess_uncertainty(forest, settings, job.seed, job.threads).items():
        job.write_table(table, job.output[name])


if __name__ == "__main__":
    run_job(main)
