from pathlib import Path

from woodcast.curves.simulate import write_demo
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    write_demo(Path(job.output.heights).parent, job.seed)


if __name__ == "__main__":
    run_job(main)
