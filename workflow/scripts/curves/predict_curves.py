from woodcast.curves.config import CurvesStudy
from woodcast.curves.evaluation.ensemble import Ensemble
from woodcast.curves.models.serialization import load_posteriors
from woodcast.curves.pipeline.predict import predict_new_species
from woodcast.curves.preprocessing.dataset import load_traits
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    posteriors = load_posteriors(job.input.posteriors)
    ensemble = Ensemble.from_scores(load_traits(job.input.traits), posteriors, job.read_tables())
    settings = job.load_study(CurvesStudy).prediction
    job.write_tables(predict_new_species(ensemble, load_traits(job.input.new_species), settings, job.seed))


if __name__ == "__main__":
    run_job(main)
