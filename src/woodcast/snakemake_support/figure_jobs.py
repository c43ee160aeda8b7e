"""The body of every plotting script."""

import pkgutil
from collections.abc import Iterable

from matplotlib.figure import Figure

from woodcast.io.file_sets import write_file_set
from woodcast.io.files import make_file_stem, write_text
from woodcast.plotting.export import write_figure
from woodcast.reporting.templates import render_page
from woodcast.snakemake_support.job import Job


def _write_species_figures(job: Job, name: str, figures: Iterable[tuple[str, Figure]]) -> None:
    png_paths = {}
    with write_file_set(job.output[f"{name}_manifest"]) as file_set:
        for species, figure in figures:
            paths = [
                file_set.add(f"{make_file_stem(species)}.{suffix}", species) for suffix in ("png", "pdf")
            ]
            write_figure(figure, paths, job.simulated)
            png_paths[species] = paths[0]
    write_text(job.output[f"{name}_gallery"], render_page("gallery.html", name=name, png_paths=png_paths))


def write_figures(job: Job, results: object) -> None:
    """Call the function of each figure that the registry assigns to this rule, and write PNG and PDF."""
    for name, function in job.settings["figures"].items():
        figure = pkgutil.resolve_name(function)(results)
        if isinstance(figure, Figure):
            write_figure(figure, [job.output[f"{name}_png"], job.output[f"{name}_pdf"]], job.simulated)
        else:
            _write_species_figures(job, name, figure)
