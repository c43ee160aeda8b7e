"""Configs, dry runs and file edits for the tests of the whole workflow."""

import os
import re
from pathlib import Path

import pandas as pd
import yaml

from tests.conftest import ROOT, run_workflow

SMALL_CONFIG = yaml.safe_load(
    (Path(__file__).parent / "small.yaml").read_text().replace("resources/demo", "data")
)
MARKUP = '<img src=x onerror="throw 1"> $\\q$'
FORMULA = "=HYPERLINK(1)"
OUTDATED_NOTICE = re.compile(r'<p id="outdated".*?</p>')


def edit_config(**changes):
    """Return SMALL_CONFIG with settings of the named studies replaced. A study given as None is removed."""
    studies = [study for study in SMALL_CONFIG["studies"] if changes.get(study["name"], {}) is not None]
    return {"studies": [study | changes.get(study["name"], {}) for study in studies]}


def parse_jobs(output):
    """Return the jobs in Snakemake's output, as (rule, wildcards)."""
    jobs = re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)+)", output, re.MULTILINE)
    assert jobs or "Nothing to be done" in output
    return [
        (rule, dict(re.findall(r"(\w+)=([^,\n]+)", "".join(re.findall("wildcards: .*", body)))))
        for rule, body in jobs
    ]


def plan_jobs(directory, config=SMALL_CONFIG, *arguments, root=ROOT, env=None):
    return parse_jobs(run_workflow(directory, config, *arguments, "--dry-run", root=root, env=env).stdout)


def get_rule_names(jobs):
    return {rule for rule, _ in jobs}


def filter_fits(jobs):
    return [(rule, wildcards) for rule, wildcards in jobs if rule.startswith("fit_")]


def read_exported_tables(directory):
    tables = {
        path.relative_to(directory): path.read_bytes() for path in directory.glob("results/*/tables/*.csv")
    }
    assert len(tables) > 30
    return tables


def drop_last_row(path):
    """Change a file, and give it an older mtime."""
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    os.utime(path, (1e9, 1e9))


def set_cell(path, column, value):
    """Set the cell in row 4 of the file."""
    table = pd.read_csv(path, dtype=str)
    table.loc[2, column] = value
    table.to_csv(path, index=False)


def append_comment(path):
    path.write_text(path.read_text() + "\n# edited\n")
