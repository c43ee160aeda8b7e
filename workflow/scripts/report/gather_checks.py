from woodcast.io.files import write_text
from woodcast.progress import logger as progress_logger
from woodcast.reporting.pages import render_check_page
from woodcast.reporting.run_description import RunDescription
from woodcast.snakemake_support.job import Job, run_job
from woodcast.validation.summary import ValidationSummary


def main(job: Job) -> None:
    run = RunDescription.model_validate_json(job.settings["run"])
    write_text(job.output.page, render_check_page(run))
    for name, study in run.studies.items():
        for usage in ValidationSummary.load_all(study.check_files).tables:
            progress_logger.info(
                f"{name}, {usage.table}: {usage.rows_in:,} rows in, {usage.rows_used:,} used"
            )
    progress_logger.info(f"No errors found. Notes and plots are in {job.output.page}")


if __name__ == "__main__":
    run_job(main)
