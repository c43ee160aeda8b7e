from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.pipeline.validate import validate_species
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    study = job.load_study(InvasionStudy)
    validated = validate_species(
        study.species, study.native_ranges, study.naturalized_elsewhere, study, job.seed
    )
    validated.save(job.output.plants, job.output.excluded, job.output.summary)
    validated.dataset.design.save(job.output.design)
    job.write_table(validated.references.native_ranges, job.output.ranges)
    job.write_table(validated.references.record_counts, job.output.record_counts)


if __name__ == "__main__":
    run_job(main)
