from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.pipeline.validate import validate_keys
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    dataset = SpeciesDataset.load(job.input.plants, job.input.design)
    keys, summary = validate_keys(job.load_study(InvasionStudy).key_files, dataset)
    keys.save(job.output.study_keys)
    summary.save(job.output.summary)


if __name__ == "__main__":
    run_job(main)
