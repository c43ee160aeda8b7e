from woodcast.curves.config import CurvesStudy
from woodcast.curves.pipeline.validate import validate_training_data
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    study = job.load_study(CurvesStudy)
    dataset, report = validate_training_data(study.heights, study.traits, study)
    dataset.save(job.output.heights, job.output.traits)
    report.save(job.output.check, job.output.excluded)


if __name__ == "__main__":
    run_job(main)
