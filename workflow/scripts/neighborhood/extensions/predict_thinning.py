from woodcast.neighborhood.models.saved_fit import SavedFit
from woodcast.neighborhood.pipeline.thinning import predict_thinning
from woodcast.neighborhood.preprocessing.serialization import read_stem_table
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    fit, stems = SavedFit.load(job.input.fit), read_stem_table(job.input.stems)
    job.write_tables(predict_thinning(fit, stems, job.settings["same_plots"]))


if __name__ == "__main__":
    run_job(main)
