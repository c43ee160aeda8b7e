from woodcast.curves.evaluation.findings import list_findings
from woodcast.reporting.findings import tabulate_findings
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    job.write_tables({"findings": tabulate_findings(list_findings(job.read_tables()))})


if __name__ == "__main__":
    run_job(main)
