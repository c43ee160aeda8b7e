from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.pipeline.radius import compare_radii
from woodcast.neighborhood.preprocessing.serialization import read_focal_trees, read_stem_table
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    trees, neighbors = read_focal_trees(job.input.trees), read_stem_table(job.input.neighbors)
    job.write_tables(
        {"radius": compare_radii(trees, neighbors, job.load_study(NeighborhoodStudy), job.seed, job.threads)}
    )


if __name__ == "__main__":
    run_job(main)
