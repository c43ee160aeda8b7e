from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.evaluation.labels import format_data_caveat
from woodcast.invasion.evaluation.screening import ScreeningModel
from woodcast.invasion.models.collection import CrossValidatedModels
from woodcast.invasion.preprocessing.dataset import SpeciesDataset
from woodcast.invasion.reporting.screening_page import render_screening_page
from woodcast.io.files import write_text
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    study, tables = job.load_study(InvasionStudy), job.read_tables()
    dataset = SpeciesDataset.load(job.input.plants, job.input.design)
    fit = CrossValidatedModels.load(job.input.models, job.input.predictions)
    model = ScreeningModel(dataset, fit, tables, study.decisions)
    caveat = format_data_caveat(job.simulated, job.settings["stand_in_note"])
    write_text(job.output.page, render_screening_page(model, study.name, caveat))


if __name__ == "__main__":
    run_job(main)
