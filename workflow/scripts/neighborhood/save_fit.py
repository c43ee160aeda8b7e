from woodcast.neighborhood.models.saved_fit import FitExtensions, SavedFit
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    SavedFit.load(job.input.ensembles).extend(map(FitExtensions.load, job.input.extensions)).save(
        job.output.fit
    )


if __name__ == "__main__":
    run_job(main)
