from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.pipeline.validate import validate_census
from woodcast.neighborhood.preprocessing.census import CensusSources
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    study = job.load_study(NeighborhoodStudy)
    sources = CensusSources(study.trees, study.stem_map, study.plots, study.outline)
    validate_census(sources, study, job.seed).save(job.output)


if __name__ == "__main__":
    run_job(main)
