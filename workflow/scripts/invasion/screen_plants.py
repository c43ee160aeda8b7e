import pandas as pd

from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.evaluation.screening import ScreeningModel
from woodcast.invasion.models.collection import CrossValidatedModels
from woodcast.invasion.pipeline.predict import screen_species
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    dataset = SpeciesDataset.load(job.input.plants, job.input.design)
    fit = CrossValidatedModels.load(job.input.models, job.input.predictions)
    model = ScreeningModel(dataset, fit, job.read_tables(), job.load_study(InvasionStudy).decisions)
    new_species = [pd.read_parquet(path) for path in job.input.new_species]
    exclusions = [pd.read_parquet(path) for path in [job.input.excluded, *job.input.new_species_excluded]]
    job.write_tables(screen_species(model, new_species, exclusions))


if __name__ == "__main__":
    run_job(main)
