from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.evaluation.labels import format_data_caveat
from woodcast.invasion.models.collection import ModelCollection
from woodcast.invasion.plotting.inputs import FigureInputs
from woodcast.snakemake_support.figure_jobs import write_figures
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    study, models = job.load_study(InvasionStudy), ModelCollection.load(job.input.models)
    caveat = format_data_caveat(job.simulated, job.settings["stand_in_note"])
    write_figures(job, FigureInputs(job.read_tables(), models, study.decisions, study.name, caveat))


if __name__ == "__main__":
    run_job(main)
