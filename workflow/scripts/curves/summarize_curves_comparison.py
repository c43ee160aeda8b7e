from woodcast.curves.outputs import COMPARISON_TABLES, FIGURES
from woodcast.curves.pipeline.summarize import summarize_comparison
from woodcast.curves.reporting.columns import COLUMNS
from woodcast.snakemake_support.job import Job, run_job
from woodcast.snakemake_support.section_jobs import describe_figures, describe_tables


def main(job: Job) -> None:
    section = summarize_comparison(job.read_tables())
    section.figures = describe_figures(job, FIGURES)
    section.tables = describe_tables(job, COMPARISON_TABLES, COLUMNS)
    section.save(job.output.summary)


if __name__ == "__main__":
    run_job(main)
