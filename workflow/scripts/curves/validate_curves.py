from woodcast.curves.config import CurvesStudy
from woodcast.curves.evaluation.ensemble import Ensemble
from woodcast.curves.models.serialization import load_posteriors
from woodcast.curves.pipeline.predict import predict_external_data
from woodcast.curves.preprocessing.dataset import CurveDataset, load_traits, split_datasets
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    posteriors = load_posteriors(job.input.posteriors)
    ensemble = Ensemble.from_scores(load_traits(job.input.traits), posteriors, job.read_tables())
    datasets = split_datasets(CurveDataset.load(job.input.external_heights, job.input.external_traits))
    job.write_tables(predict_external_data(ensemble, datasets, job.load_study(CurvesStudy).grades, job.seed))


if __name__ == "__main__":
    run_job(main)
