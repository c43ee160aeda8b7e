from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.pipeline.fit import fit_forest
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    study, name = job.load_study(InvasionStudy), job.wildcards.forest
    dataset = SpeciesDataset.load(job.input.plants, job.input.design)
    fit, importance = fit_forest(name, dataset, study, job.seed, job.threads)
    fit.models.save(job.output.surrogates, {name: job.output.forest})
    job.write_table(fit.predictions, job.output.predictions)
    job.write_table(importance, job.output.importance)


if __name__ == "__main__":
    run_job(main)
