"""Runs the examples under "Layouts" in docs/curves-inputs.md."""

import io
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.conftest import ROOT
from tests.curves.conftest import parse_study
from woodcast.curves.pipeline.validate import validate_training_data

LAYOUTS = (ROOT / "docs/curves-inputs.md").read_text().split("\n## Layouts\n")[1].split("\n## ")[0]
EXAMPLES = dict(section.split("\n", 1) for section in LAYOUTS.split("\n### ")[1:])


@pytest.mark.parametrize("title", EXAMPLES)
def test_example_gives_its_result(title, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = dict(re.findall(r"```(.+?)\n(.*?)```", EXAMPLES[title], re.DOTALL))
    study = parse_study(**{"traits": None} | yaml.safe_load(blocks.pop("yaml")))
    expected = pd.read_csv(io.StringIO(blocks.pop("csv result")))
    for info, content in blocks.items():
        Path(info.removeprefix("csv ")).write_text(content)
    dataset, _ = validate_training_data(study.heights, study.traits, study)
    actual = dataset.heights.drop(columns="cell").join(dataset.traits, on="species")
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False)
