from woodcast.curves.config import CurvesStudy
from woodcast.curves.evaluation.ensemble import Ensemble
from woodcast.curves.models.serialization import load_posteriors
from woodcast.curves.pipeline.predict import describe_measured_species
from woodcast.curves.preprocessing.dataset import CurveDataset
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    dataset = CurveDataset.load(job.input.heights, job.input.traits)
    ensemble = Ensemble.from_scores(dataset.traits, load_posteriors(job.input.posteriors), job.read_tables())
    settings = job.load_study(CurvesStudy).prediction
    job.write_tables(describe_measured_species(ensemble, dataset.heights, settings, job.seed))


if __name__ == "__main__":
    run_job(main)
