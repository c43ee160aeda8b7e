from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.preprocessing.extensions.thinning import select_removed_stems
from woodcast.neighborhood.preprocessing.serialization import read_stem_table
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    thinning = job.load_study(NeighborhoodStudy).thinning
    assert thinning is not None
    select_removed_stems(read_stem_table(job.input.stand), thinning, thinning.remove, job.seed).save(
        job.output
    )


if __name__ == "__main__":
    run_job(main)
