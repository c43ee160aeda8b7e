from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.pipeline.summarize import build_findings
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    job.write_tables(build_findings(job.read_tables(), job.load_study(InvasionStudy).decisions))


if __name__ == "__main__":
    run_job(main)
