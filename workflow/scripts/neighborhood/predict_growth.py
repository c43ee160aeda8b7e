from woodcast.neighborhood.saved_fit import SavedFit, predict_stems
from woodcast.neighborhood.store import read_checked
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    table = predict_stems(
        SavedFit.load(job.input.fit), read_checked(job.input.stems), job.settings["same_plots"]
    )
    job.write_table(table, job.output.new_predictions)


if __name__ == "__main__":
    run_job(main)
