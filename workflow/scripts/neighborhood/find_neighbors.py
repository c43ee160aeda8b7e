from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.preprocessing.neighbor_search import build_neighborhoods
from woodcast.neighborhood.preprocessing.serialization import (
    read_focal_trees,
    read_stem_table,
    write_neighborhoods,
)
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    trees, neighbors = read_focal_trees(job.input.trees), read_stem_table(job.input.neighbors)
    write_neighborhoods(build_neighborhoods(trees, neighbors, job.load_study(NeighborhoodStudy)), job.output)


if __name__ == "__main__":
    run_job(main)
