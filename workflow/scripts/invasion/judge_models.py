import pandas as pd

from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.models.collection import CrossValidatedModels
from woodcast.invasion.models.keys.files import write_key_file
from woodcast.invasion.pipeline.evaluate import evaluate_models
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.io.file_sets import write_file_set
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    evaluation = evaluate_models(
        SpeciesDataset.load(job.input.plants, job.input.design),
        [pd.read_parquet(path) for path in job.input.external],
        CrossValidatedModels.load(job.input.models, job.input.predictions),
        pd.read_parquet(job.input.importance),
        job.load_study(InvasionStudy),
        job.seed,
    )
    job.write_tables(evaluation.tables)
    with write_file_set(job.output.key_manifest) as file_set:
        for stem, key in sorted(evaluation.keys.items()):
            write_key_file(key, file_set.add(f"{stem}.yaml", stem.replace("_", " ")), job.simulated)


if __name__ == "__main__":
    run_job(main)
