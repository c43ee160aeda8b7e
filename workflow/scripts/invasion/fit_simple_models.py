from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.models.keys.study_keys import StudyKeys
from woodcast.invasion.pipeline.fit import fit_simple_models
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    dataset = SpeciesDataset.load(job.input.plants, job.input.design)
    keys = StudyKeys.load(job.input.study_keys[0]) if job.input.study_keys else StudyKeys()
    fit = fit_simple_models(dataset, keys, job.load_study(InvasionStudy), job.seed)
    fit.models.save(job.output.models, forest_paths={})
    job.write_table(fit.predictions, job.output.predictions)


if __name__ == "__main__":
    run_job(main)
