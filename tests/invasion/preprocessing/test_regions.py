"""Native ranges, records from other regions, and their documented layouts."""

import io
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.conftest import ROOT
from tests.invasion.conftest import validate_tables
from woodcast.exceptions import InputError
from woodcast.invasion.config import InvasionStudy
from woodcast.invasion.pipeline.validate import validate_species
from woodcast.invasion.preprocessing import folds, training_species
from woodcast.invasion.preprocessing.dataset import REGIONS_COLUMN
from woodcast.invasion.preprocessing.traits import RECORD_COUNT

EXAMPLES = dict(
    section.split("\n", 1)
    for section in (ROOT / "docs" / "invasion-inputs.md").read_text().split("\n## ")[1:]
    if "```csv result" in section
)


def list_regions(simulated, ranges):
    return validate_tables(simulated.species, ranges).plants[REGIONS_COLUMN].tolist()


@pytest.mark.parametrize(
    ("column", "native_value", "introduced_value"),
    [("introduced", 0, 1), ("Native", True, False), ("establishmentMeans", "native", "Introduced")],
)
def test_rows_marked_as_introduced_are_left_out(simulated, column, native_value, introduced_value):
    home = simulated.species.query("naturalized == 'yes'")[["species"]].assign(region="Home")
    tables = (
        simulated.native_ranges.assign(**{column: native_value}),
        home.assign(**{column: introduced_value}),
    )
    validated = validate_tables(simulated.species, pd.concat(tables, ignore_index=True))
    assert validated.plants[REGIONS_COLUMN].tolist() == list_regions(simulated, simulated.native_ranges)
    assert validated.excluded["reason"].tolist() == ["marked as introduced, not native"] * len(home)


@pytest.mark.parametrize("citation", [" L.", " (Thunb.) Siebold & Zucc."])
def test_ranges_match_names_with_author_citations(simulated, citation):
    ranges = simulated.native_ranges
    assert list_regions(simulated, ranges.assign(species=ranges["species"] + citation)) == list_regions(
        simulated, ranges
    )


@pytest.mark.parametrize("separator", [" ", ", ", "/", ";"])
def test_joined_regions_are_refused(simulated, separator):
    ranges = simulated.native_ranges.assign(region=lambda table: table["region"].str.replace(" ", ""))
    with pytest.raises(InputError, match="several regions in one cell"):
        list_regions(simulated, ranges.groupby("species", as_index=False)["region"].agg(separator.join))


def test_region_named_after_two_others_is_accepted(simulated):
    names = {"Region 01": "North", "Region 02": "East", "Region 03": "North East"}
    assert any(
        "North East" in regions for regions in list_regions(simulated, simulated.native_ranges.replace(names))
    )


def test_record_count_omits_own_region(simulated, records):
    dataset = validate_tables(simulated.species, records=records, region="HOME").dataset
    expected = (
        records.query("region != 'Home'")["species"]
        .value_counts()
        .reindex(dataset.plants["species"], fill_value=0)
    )
    assert dataset.plants[RECORD_COUNT].tolist() == expected.tolist()
    assert dataset.design.history_predictors == [RECORD_COUNT]


def test_own_region_under_another_name_is_refused(simulated, records):
    with pytest.raises(InputError, match=r"'Home' copies the outcome.*add it to `region`"):
        validate_tables(simulated.species, records=records, region="Elsewhere")


@pytest.mark.parametrize("title", EXAMPLES)
def test_documented_layout_gives_its_result(title, tmp_path, monkeypatch):
    """The examples have only a few rows, so the minimum sizes are lowered."""
    monkeypatch.chdir(tmp_path)
    for name in ("MIN_SPECIES", "MIN_SPECIES_PER_OUTCOME"):
        monkeypatch.setattr(training_species, name, 1)
    for name in ("MIN_GROUPS", "MIN_GROUPS_PER_OUTCOME"):
        monkeypatch.setattr(folds, name, 1)
    blocks = dict(re.findall(r"```(.+?)\n(.*?)```", EXAMPLES[title], re.DOTALL))
    study = InvasionStudy(name="example", analysis="invasion", **yaml.safe_load(blocks.pop("yaml")))
    expected = pd.read_csv(io.StringIO(blocks.pop("csv result")))
    for info, content in blocks.items():
        Path(info.removeprefix("csv ")).write_text(content)
    plants = validate_species(
        study.species, study.native_ranges, study.naturalized_elsewhere, study, 1
    ).plants
    actual = plants.assign(native_regions=plants[REGIONS_COLUMN].map("; ".join))[expected.columns]
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False)
