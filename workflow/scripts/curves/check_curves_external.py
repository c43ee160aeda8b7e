from woodcast.curves.config import CurvesStudy
from woodcast.curves.pipeline.validate import validate_external_data
from woodcast.curves.preprocessing.dataset import CurveDataset, concatenate_datasets, load_traits
from woodcast.curves.preprocessing.prediction_inputs import ExternalSource
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    study = job.load_study(CurvesStudy)
    study_datasets = map(
        CurveDataset.load, job.input.external_heights, job.input.external_traits, strict=True
    )
    sources = {
        entry.name: ExternalSource(entry.heights, entry.traits, entry.height_unit, entry.age_unit)
        if entry.heights and entry.height_unit
        else next(study_datasets)
        for entry in study.validate_on
    }
    datasets, report = validate_external_data(sources, load_traits(job.input.traits), study)
    concatenate_datasets(datasets).save(job.output.heights, job.output.traits)
    report.save(job.output.check, job.output.excluded)


if __name__ == "__main__":
    run_job(main)
