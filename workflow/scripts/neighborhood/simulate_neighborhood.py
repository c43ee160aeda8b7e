from pathlib import Path

from woodcast.neighborhood.simulate import write_demo
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    write_demo(Path(job.output[0]).parent, job.seed)


if __name__ == "__main__":
    run_job(main)
