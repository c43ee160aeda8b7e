import importlib
from pathlib import Path

from woodcast.io.writers import write_table
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    recipe = importlib.import_module(job.settings["module"])
    tables = recipe.prepare_tables(Path(job.input[0]).parent, **job.settings["options"])
    for name, path in job.output.items():
        write_table(tables[name], path)


if __name__ == "__main__":
    run_job(main)
