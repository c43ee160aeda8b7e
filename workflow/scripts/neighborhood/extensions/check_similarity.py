from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.preprocessing.extensions.similarity import read_similarity
from woodcast.neighborhood.preprocessing.serialization import read_focal_trees
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    trees, study = read_focal_trees(job.input.trees), job.load_study(NeighborhoodStudy)
    read_similarity(study.traits, study.phylogeny, trees, study.similarity).save(job.output)


if __name__ == "__main__":
    run_job(main)
