from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.plotting.data import MapData
from woodcast.neighborhood.plotting.maps import plot_stem_map
from woodcast.neighborhood.preprocessing.census import Census
from woodcast.plotting.export import write_figure
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    census = Census.load(job.input)
    figure = plot_stem_map(MapData({}, census, job.load_study(NeighborhoodStudy).radius))
    write_figure(figure, [job.output.overview], job.simulated)


if __name__ == "__main__":
    run_job(main)
