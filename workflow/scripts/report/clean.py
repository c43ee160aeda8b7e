from pathlib import Path

from woodcast.snakemake_support.job import Job, run_job
from woodcast.snakemake_support.obsolete_files import remove_obsolete_files


def main(job: Job) -> None:
    remove_obsolete_files([Path(path) for path in job.settings["paths"]])


if __name__ == "__main__":
    run_job(main)
