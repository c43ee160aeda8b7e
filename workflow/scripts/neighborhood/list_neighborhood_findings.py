from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.pipeline.report import build_findings_table
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    job.write_tables(
        {
            "findings": build_findings_table(
                job.read_tables(), job.load_study(NeighborhoodStudy).lead_with_paper
            )
        }
    )


if __name__ == "__main__":
    run_job(main)
