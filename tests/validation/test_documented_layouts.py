"""Runs the examples under "Layouts" in docs/inputs.md.

An example is a section with `csv FILE` blocks, a `yaml` block, and a `csv result` block. The YAML is one
table's settings, which `read_table` reads with the columns in TABLE_COLUMNS, or a whole study, which goes to
its function in STUDY_READERS.
"""

import io
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.conftest import ROOT
from woodcast.validation.columns import SPECIES_COLUMN, Column
from woodcast.validation.tables import read_table

TABLE_COLUMNS = {
    "heights": ([SPECIES_COLUMN, Column("age", "number"), Column("height", "number")], "drop"),
    "species": ([SPECIES_COLUMN, Column("naturalized", "infer")], "infer"),
    "traits": ([SPECIES_COLUMN], "infer"),
    "trees": ([Column("tree", "text"), SPECIES_COLUMN, Column("dbh", "number")], "drop"),
}
# For each `analysis`, a function from a study's settings to the frame that the `result` block shows.
STUDY_READERS = {}

LAYOUTS = (ROOT / "docs" / "inputs.md").read_text().split("\n## Layouts\n")[1].split("\n## ")[0]
EXAMPLES = dict(section.split("\n", 1) for section in LAYOUTS.split("\n### ")[1:])


def read_example(settings):
    if "analysis" in settings:
        return STUDY_READERS[settings["analysis"]](settings)
    ((label, source),) = settings.items()
    columns, others = TABLE_COLUMNS[label]
    return read_table(source, columns, label=label, others=others).drop(columns=["_file", "_row"])


@pytest.mark.parametrize("title", EXAMPLES)
def test_example_gives_its_result(title, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = dict(re.findall(r"```(.+?)\n(.*?)```", EXAMPLES[title], re.DOTALL))
    settings, expected = (
        yaml.safe_load(blocks.pop("yaml")),
        pd.read_csv(io.StringIO(blocks.pop("csv result"))),
    )
    for info, content in blocks.items():
        Path(info.removeprefix("csv ")).write_text(content)
    actual = pd.read_csv(io.StringIO(read_example(settings).to_csv(index=False)))
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False)
