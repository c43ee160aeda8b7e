"""The figures and tables of a report section, from the registry and the job's inputs."""

from collections.abc import Iterable, Mapping

import pyarrow.parquet

from woodcast.io.file_sets import read_file_set
from woodcast.reporting.columns import find_column_spec
from woodcast.reporting.sections import ReportFigure, ReportTable
from woodcast.reporting.specs import ColumnSpec, FigureSpec, TableSpec
from woodcast.snakemake_support.job import Job


def describe_figures(job: Job, specs: Iterable[FigureSpec]) -> list[ReportFigure]:
    """Return the figures among the job's inputs, in the order of `specs`."""
    section, figures = job.settings["section"], []
    for spec in specs:
        titles = {}
        if (png_path := spec.get_image_path("png", section)) in job.input.figures:
            titles = {png_path: spec.title}
        elif (manifest_path := spec.get_manifest_path(section)) in job.input.figures:
            file_set = read_file_set(manifest_path)
            titles = {
                str(path): spec.title.format(species=file_set.labels[path.name])
                for path in file_set.paths
                if path.suffix == ".png"
            }
        figures += [
            ReportFigure(name=spec.name, path=path, title=title, caption=spec.caption, expanded=spec.expanded)
            for path, title in titles.items()
        ]
    return figures


def describe_tables(
    job: Job, specs: Iterable[TableSpec], columns: Mapping[str, ColumnSpec]
) -> list[ReportTable]:
    """Return the tables among the job's inputs, in the order of `specs`."""
    section, tables = job.settings["section"], []
    for spec in specs:
        if (parquet_path := spec.get_parquet_path(section)) in job.input.tables:
            names = pyarrow.parquet.read_schema(parquet_path).names
            table = ReportTable(
                name=spec.name,
                path=spec.get_csv_path(section),
                parquet_path=parquet_path,
                title=spec.title,
                caption=spec.caption,
                columns={name: find_column_spec(columns, spec.name, name) for name in names},
                expanded=spec.expanded,
                in_report=spec.in_report,
            )
            tables.append(table)
    return tables
