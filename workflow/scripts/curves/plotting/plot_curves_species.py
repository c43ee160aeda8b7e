from woodcast.snakemake_support.figure_jobs import write_figures
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    write_figures(job, job.read_tables())


if __name__ == "__main__":
    run_job(main)
