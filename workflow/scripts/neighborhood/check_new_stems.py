from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.pipeline.validate import validate_new_stems
from woodcast.neighborhood.preprocessing.new_stems import NewStemSources
from woodcast.neighborhood.preprocessing.serialization import read_stem_table
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    study = job.load_study(NeighborhoodStudy)
    assert study.new_stems is not None
    sources = NewStemSources(study.new_stems, study.new_plots, study.new_outline, study.plots)
    validate_new_stems(sources, read_stem_table(job.input.trees), study).save(job.output)


if __name__ == "__main__":
    run_job(main)
