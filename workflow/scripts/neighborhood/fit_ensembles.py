from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.models.batch import BatchResult
from woodcast.neighborhood.pipeline.evaluate import evaluate_models
from woodcast.neighborhood.preprocessing.serialization import read_focal_trees
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    model_results = {
        model: {batch: BatchResult.load(path) for batch, path in paths.items()}
        for model, paths in job.settings["manifests"].items()
    }
    trees, study = read_focal_trees(job.input.trees), job.load_study(NeighborhoodStudy)
    results = evaluate_models(trees, model_results, study, job.simulated)
    job.write_tables(results.tables)
    results.fit.save(job.output.fit)


if __name__ == "__main__":
    run_job(main)
