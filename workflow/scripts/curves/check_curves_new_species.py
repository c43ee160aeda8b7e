from woodcast.curves.config import CurvesStudy
from woodcast.curves.pipeline.validate import validate_new_species
from woodcast.curves.preprocessing.dataset import load_traits, save_traits
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    source = job.load_study(CurvesStudy).new_species
    assert source is not None
    traits, report = validate_new_species(source, load_traits(job.input.traits))
    save_traits(traits, job.output.traits)
    report.save(job.output.check, job.output.excluded)


if __name__ == "__main__":
    run_job(main)
