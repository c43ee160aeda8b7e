from woodcast.curves.config import CurvesStudy
from woodcast.curves.models.serialization import save_posteriors
from woodcast.curves.pipeline.fit import fit_form
from woodcast.curves.preprocessing.dataset import CurveDataset
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    dataset = CurveDataset.load(job.input.heights, job.input.traits)
    fits = fit_form(dataset, job.wildcards.form, job.load_study(CurvesStudy), job.seed, job.threads)
    save_posteriors(fits.posteriors, job.output.posteriors, job.simulated)
    for name, table in fits.tables.items():
        job.write_table(table, job.output[name])


if __name__ == "__main__":
    run_job(main)
