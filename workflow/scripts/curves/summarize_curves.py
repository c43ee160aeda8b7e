from woodcast.curves.config import CurvesStudy
from woodcast.curves.outputs import FIGURES, STUDY_TABLES
from woodcast.curves.pipeline.summarize import summarize_study
from woodcast.curves.reporting.columns import COLUMNS
from woodcast.snakemake_support.job import Job, run_job
from woodcast.snakemake_support.section_jobs import describe_figures, describe_tables


def main(job: Job) -> None:
    study = job.load_study(CurvesStudy)
    section = summarize_study(study, job.read_tables(), job.settings["datasets"])
    section.figures = describe_figures(job, FIGURES)
    section.tables = describe_tables(job, STUDY_TABLES, COLUMNS)
    section.save(job.output.summary)


if __name__ == "__main__":
    run_job(main)
