"""Runs the examples in docs/neighborhood-inputs.md, whose `result` is the table of live measurements."""

import pytest

from tests.conftest import ROOT
from tests.validation import test_documented_layouts as documented
from woodcast.neighborhood.config import NeighborhoodStudy
from woodcast.neighborhood.preprocessing.census import CensusSources, read_measurements
from woodcast.neighborhood.preprocessing.reader import ForestReader

LAYOUTS = (ROOT / "docs" / "neighborhood-inputs.md").read_text().split("\n## Layouts\n")[1].split("\n## ")[0]
EXAMPLES = dict(section.split("\n", 1) for section in LAYOUTS.split("\n### ")[1:])


def read_study(settings):
    study = NeighborhoodStudy(name="example", **settings)
    reader = ForestReader(settings=study)
    _, _, live = read_measurements(reader, CensusSources(study.trees, study.stem_map, None, None))
    reader.errors.raise_if_any()
    return live.sort_values(["tree", "stem", "time"])[["tree", "x", "y", "time", "dbh_cm"]].round(1)


@pytest.mark.parametrize("title", EXAMPLES)
def test_example_gives_its_result(title, tmp_path, monkeypatch):
    monkeypatch.setitem(documented.STUDY_READERS, "neighborhood", read_study)
    monkeypatch.setitem(documented.EXAMPLES, title, EXAMPLES[title])
    documented.test_example_gives_its_result(title, tmp_path, monkeypatch)
