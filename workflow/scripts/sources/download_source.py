from pathlib import Path

from woodcast.datasets.download import download_file
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    download_file(job.wildcards.dataset, job.settings["url"], job.settings["sha256"], Path(job.output.file))


if __name__ == "__main__":
    run_job(main)
