from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.pipeline.validate import validate_options
from woodcast.neighborhood.preprocessing.serialization import read_focal_trees
from woodcast.snakemake_support.job import Job, run_job
from woodcast.validation.context import ValidationContext


def main(job: Job) -> None:
    study = job.load_study(NeighborhoodStudy)
    context = ValidationContext()
    published = validate_options(read_focal_trees(job.input.trees), study, study.published, context)
    job.write_table(published, job.output.published)
    context.summarize().save(job.output.summary)


if __name__ == "__main__":
    run_job(main)
