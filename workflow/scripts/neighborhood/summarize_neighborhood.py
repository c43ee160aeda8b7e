from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.outputs import FIGURES, TABLES
from woodcast.neighborhood.pipeline.report import build_report_section
from woodcast.neighborhood.preprocessing.columns import list_covariates
from woodcast.neighborhood.preprocessing.serialization import read_stem_table
from woodcast.neighborhood.reporting.columns import COLUMNS
from woodcast.snakemake_support.job import Job, run_job
from woodcast.snakemake_support.section_jobs import describe_figures, describe_tables


def main(job: Job) -> None:
    section = build_report_section(
        job.load_study(NeighborhoodStudy),
        list_covariates(read_stem_table(job.input.trees)),
        job.read_tables(),
        describe_figures(job, FIGURES),
        describe_tables(job, TABLES, COLUMNS),
        job.input.fit,
    )
    section.save(job.output.summary)


if __name__ == "__main__":
    run_job(main)
