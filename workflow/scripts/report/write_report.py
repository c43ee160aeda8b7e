from woodcast.io.files import write_text
from woodcast.reporting.pages import render_report
from woodcast.reporting.run_description import RunDescription
from woodcast.reporting.sections import ReportSection
from woodcast.reporting.tables import build_data_dictionary
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    sections = [ReportSection.load(path) for path in job.input.summaries]
    write_text(
        job.output.page, render_report(sections, RunDescription.model_validate_json(job.settings["run"]))
    )
    job.write_table(build_data_dictionary(sections), job.output.dictionary)


if __name__ == "__main__":
    run_job(main)
