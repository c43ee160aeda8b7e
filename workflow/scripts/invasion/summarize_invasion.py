from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.outputs import FIGURES, TABLES
from woodcast.invasion.pipeline.summarize import build_section
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.invasion.reporting.columns import COLUMNS
from woodcast.io.file_sets import read_file_set
from woodcast.reporting.sections import ReportLink
from woodcast.snakemake_support.job import Job, run_job
from woodcast.snakemake_support.section_jobs import describe_figures, describe_tables
from woodcast.validation.summary import ValidationSummary


def main(job: Job) -> None:
    section = build_section(
        SpeciesDataset.load(job.input.plants, job.input.design),
        [ValidationSummary.load(path) for path in job.input.summaries],
        job.read_tables(),
        job.load_study(InvasionStudy),
        bool(job.settings["stand_in_note"]),
    )
    key_files = read_file_set(job.input.key_manifest)
    section.links = [
        ReportLink(path=job.input.page, title="Screen a plant, offline"),
        ReportLink(path=job.input.printable_key, title="The one-page key (PDF)"),
        *(
            ReportLink(path=str(path), title=f"To edit or reuse: {key_files.labels[path.name]}")
            for path in key_files.paths
        ),
    ]
    section.figures, section.tables = describe_figures(job, FIGURES), describe_tables(job, TABLES, COLUMNS)
    section.save(job.output.summary)


if __name__ == "__main__":
    run_job(main)
