"""Validation of the species table and its native ranges."""

import numpy as np
import pandas as pd
import pytest

from tests.invasion.conftest import validate_tables
from woodcast.exceptions import InputError
from woodcast.invasion.preprocessing import training_species
from woodcast.invasion.preprocessing.dataset import FOLD_COLUMN, REGIONS_COLUMN, ROLE_COLUMN
from woodcast.invasion.preprocessing.folds import extract_genus


@pytest.fixture
def species(simulated):
    return simulated.species.copy()


@pytest.mark.parametrize("spellings", [("Y", "N"), ("TRUE", "FALSE"), (1, 0), (" Yes", "NO ")])
def test_boolean_spellings_are_equivalent(species, tmp_path, spellings):
    path = tmp_path / "species.csv"
    species.replace(dict(zip(("yes", "no"), spellings, strict=True))).to_csv(
        path, index=False, sep=";", decimal=","
    )
    plants = validate_tables(str(path)).plants
    pd.testing.assert_frame_equal(plants, validate_tables(species).plants)
    assert (plants["vegetative_spread"] == "None").sum() > 50


def test_unknown_in_boolean_column_is_missing(species):
    species.loc[:19, "fleshy_fruit"] = "Unknown"
    trait = validate_tables(species).plants["fleshy_fruit"]
    assert (trait.dtype, trait.isna().sum()) == ("boolean", 20)


def replace_cell(table, column, value):
    return table.assign(**{column: table[column].mask(table.index == 4, value)})


@pytest.mark.parametrize(
    ("corrupt_table", "expected_message"),
    [
        (lambda table: replace_cell(table, "species", table["species"][0].upper()), "duplicate species"),
        (lambda table: table.assign(naturalized="no"), "a single class"),
        (lambda table: table[:12], "too few"),
        (lambda table: table.assign(naturalized=None), "0 training species"),
        (lambda table: table.assign(escaped=table["naturalized"]), "'escaped' copies the outcome"),
        (lambda table: table.assign(benign=table["naturalized"] == "no"), "'benign' copies the outcome"),
        (
            lambda table: table.assign(records=table["naturalized"].eq("yes") * table["height_m"]),
            "'records' copies",
        ),
        (
            lambda table: table.assign(year=table["height_m"].where(table["naturalized"] == "yes")),
            "'year' copies",
        ),
        (lambda table: table.assign(status=table["naturalized"] + table["leaf_habit"]), "'status' copies"),
        (lambda table: replace_cell(table, "naturalized", "casual"), "'naturalized', row.*casual"),
        (lambda table: replace_cell(table, "fleshy_fruit", "yse"), "'fleshy_fruit', row.*yse"),
        (lambda table: table.assign(species=None), "column 'species' is empty"),
        (lambda table: table[["species", "naturalized"]], "no usable predictor"),
        (lambda table: table.drop(columns="naturalized"), "no column 'naturalized'"),
    ],
)
def test_invalid_table_raises_input_error(species, corrupt_table, expected_message):
    with pytest.raises(InputError, match=expected_message):
        validate_tables(corrupt_table(species))


def test_all_errors_are_reported_together(species, simulated):
    species = pd.concat([species, species[:1]], ignore_index=True)
    with pytest.raises(InputError) as error:
        validate_tables(
            species.assign(escaped=species["naturalized"]),
            simulated.native_ranges,
            history=["invades_elsewere"],
            neighbors={"Atlantis": "Regoin 01"},
            folds={"group": "leaf_habit"},
        )
    for fragment in ("duplicate", "copies", "mean 'invades_elsewhere'", "mean 'Region 01'", "makes 2 groups"):
        assert fragment in str(error.value)


def test_species_count_is_limited(species, monkeypatch):
    monkeypatch.setattr(training_species, "MAX_SPECIES", 100)
    with pytest.raises(InputError, match="150 species; the limit is 100"):
        validate_tables(species)


def test_identifiers_free_text_and_constants_are_not_predictors(species):
    extra_columns = {
        "number": range(150),
        "common_name": species["species"],
        "woody": "yes",
        "Remarks": ["checked", "see voucher", None] * 50,
    }
    validated = validate_tables(species.sort_values("naturalized").assign(**extra_columns))
    design = validated.dataset.design
    assert set(design.traits) - set(design.predictors) == set(extra_columns)
    assert len(validated.summary.notes) == 4


def test_every_excluded_row_is_listed(species, simulated):
    ranges, name = simulated.native_ranges.copy(), species["species"][0]
    is_misspelt = ranges["species"] == name
    ranges.loc[is_misspelt, "species"] = name + "e"
    ranges = pd.concat([ranges, ranges[-1:], ranges[-1:].assign(region=None)], ignore_index=True)
    species.loc[1, "naturalized"] = None
    validated = validate_tables(
        pd.concat([species, species[:1].assign(species=None)], ignore_index=True), ranges
    )
    assert validated.excluded["reason"].value_counts().to_dict() == {
        f"matches no species (nearest: {name})": is_misspelt.sum(),
        "repeats a row": 1,
        "no region": 1,
        "no species name": 1,
        "uncertain status": 1,
    }
    used_counts = [usage.rows_used for usage in validated.summary.tables]
    assert used_counts == [len(validated.plants), validated.plants[REGIONS_COLUMN].map(len).sum()]


def test_ranges_without_training_species_raise_input_error(species, simulated):
    ranges = simulated.native_ranges
    with pytest.raises(InputError, match="names none of the training species"):
        validate_tables(species, ranges.assign(species="Alia " + ranges["species"]))


@pytest.mark.parametrize(
    ("cells", "marker_value"), [(("old", "NEW"), "new"), (("n", "y"), True), ((2004, 2012), 2012)]
)
def test_marker_column_selects_external_species(species, cells, marker_value):
    species["set"] = np.where(species.index < 110, *cells)
    dataset = validate_tables(species, external_marker={"column": "Set", "values": marker_value}).dataset
    assert dataset.plants[ROLE_COLUMN].value_counts().to_dict() == {"training": 110, "external": 40}
    assert "set" not in dataset.design.predictors


def test_genus_excludes_hybrid_sign():
    names = ["× Fatshedera lizei", "×Fatshedera lizei", "x Fatshedera lizei", "Fatshedera_lizei"]
    assert set(map(extract_genus, names)) == {"Fatshedera"}
    assert extract_genus("Xylosma congesta") == "Xylosma"


def test_genera_are_kept_together_by_default_where_names_allow(species):
    dataset = validate_tables(species).dataset
    assert dataset.design.fold_group == "genus"
    assert (
        dataset.training.groupby(dataset.training["species"].map(extract_genus))[FOLD_COLUMN].nunique() == 1
    ).all()
    assert validate_tables(species, folds={"group": "species"}).dataset.design.fold_group is None
    validated = validate_tables(species.assign(species=[f"Plant {index}" for index in species.index]))
    assert validated.dataset.design.fold_group is None and "too few genera" in validated.summary.notes[0]


@pytest.mark.parametrize(
    ("positive_codes", "negative_code"), [(["Nat.", "Inv."], "Cas."), ([2, 3], 1), (["established"], "no")]
)
def test_graded_outcomes_equal_yes_and_no(species, positive_codes, negative_code):
    graded = species.assign(
        naturalized=np.where(species["naturalized"] == "yes", np.resize(positive_codes, 150), negative_code)
    )
    graded, species = (replace_cell(table, "naturalized", None) for table in (graded, species))
    pd.testing.assert_frame_equal(
        validate_tables(graded, naturalized=positive_codes).plants, validate_tables(species).plants
    )
    with pytest.raises(InputError, match="no row has 'Invasive'"):
        validate_tables(graded, naturalized=[*positive_codes, "Invasive"])


@pytest.mark.parametrize(("mark", "settings"), [("yes", {}), ("x", {"naturalized": "x"})])
def test_blank_outcome_can_mean_no(species, mark, settings):
    marked = species.assign(naturalized=species["naturalized"].map({"yes": mark}))
    with pytest.raises(InputError, match="blank_outcome: false"):
        validate_tables(marked, **settings)
    pd.testing.assert_frame_equal(
        validate_tables(marked, blank_outcome=False, **settings).plants, validate_tables(species).plants
    )


def test_column_outside_predictors_cannot_raise_error(species):
    species["first_record"] = np.where(species.index % 9, (1850 + species.index).astype(str), "<1900")
    dataset = validate_tables(species, predictors=["Height_m", "fleshy_fruit"]).dataset
    assert dataset.plants[dataset.design.predictors].dtypes.astype(str).to_dict() == {
        "fleshy_fruit": "boolean",
        "height_m": "float64",
    }
