"""The tutorial's config through the workflow, and the same study through the notebook entry."""

import arviz as az
import pandas as pd
import pytest
import yaml

from tests.conftest import read_first_code_block, run_workflow
from woodcast.curves.api import fit_curves
from woodcast.curves.models.density import compilation, compiled
from woodcast.curves.outputs import STUDY_TABLES
from woodcast.curves.simulate import simulate
from woodcast.reporting.sections import ReportSection
from woodcast.validation.summary import ValidationSummary

pytestmark = pytest.mark.slow

NEW_TRAITS = simulate(1, 3, 3, prefix="=Rare × $x$").traits.assign(stem_density=[0.6, 0.6, 600])
EXTERNAL_SURVEY = simulate(7, 4, 60, prefix="Other")
EXTERNAL_TRAITS = EXTERNAL_SURVEY.traits.drop(columns="leaf_n")


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory, small_survey):
    """Run the tutorial with a cold compile cache on two cores. Returns the directory and the study."""
    directory = tmp_path_factory.mktemp("tutorial")
    headers = {"species": "Taxon", "age": "Years since fire", "height": "Ht (cm)"}
    small_survey.heights.rename(columns=headers).to_excel(directory / "survey.xlsx", index=False)
    csv_tables = {
        "traits": small_survey.traits,
        "unmeasured": NEW_TRAITS,
        "other": EXTERNAL_SURVEY.heights,
        "other_traits": EXTERNAL_TRAITS,
    }
    for name, table in csv_tables.items():
        table.to_csv(directory / f"{name}.csv", index=False)
    (study,) = yaml.safe_load(read_first_code_block("curves-tutorial.md", "yaml"))["studies"]
    study["validate_on"] = [
        {"name": "other", "heights": "other.csv", "traits": "other_traits.csv", "height_unit": "cm"}
    ]
    run_workflow(directory, {"studies": [study]}, cores=2, env={"WOODCAST_CACHE": str(directory / "cache")})
    return directory, study


def test_tutorial_writes_every_table_and_the_report(tutorial):
    results = tutorial[0] / "results"
    performance = pd.read_csv(results / "heath/tables/performance.csv")
    assert list(performance)[:7] == ["form", "trait_set", "validation", "r2", "rmsd", "md", "grade"]
    assert set(performance["trait_set"]) == {"none", "all", "specific"}
    assert set(performance["validation"]) == {"naive", "loso"}
    assert len(pd.read_csv(results / "heath/tables/diagnostics.csv")) == len(performance) / 2 * 7
    assert len(pd.read_csv(results / "heath/tables/new_species_ages.csv")) == 3 * 2
    assert "stack" in set(pd.read_csv(results / "heath/tables/external_performance.csv")["form"])
    findings = pd.read_csv(results / "heath/tables/findings.csv")
    assert findings.query("question == 'traits_help'")["subject"].fillna("").tolist() == [
        "",
        "specific",
        "all",
    ]
    section = ReportSection.load(results / "heath/summary.json")
    assert len(section.figures) == 10
    ages, new_ages = (
        pd.read_csv(results / f"heath/tables/{name}_ages.csv") for name in ("species", "new_species")
    )
    assert list(ages) == list(new_ages) and len(ages) == 6 * 2
    for table in [*section.tables, *ReportSection.load(results / "all-curves/summary.json").tables]:
        assert [name for name, column in table.columns.items() if not column.definition] == [], table.name
    assert "has the lowest error score" in (results / "report.html").read_text()
    posterior = az.from_netcdf(results / "heath/posteriors/MONOD2/specific.nc")
    assert "alpha_coefficients[stem_density]" in az.summary(posterior).index


def test_notebook_gives_the_same_tables_predictions_and_warnings(tutorial, small_survey, monkeypatch):
    """The notebook also differs in using one thread and the compile cache that the workflow filled."""
    directory, study = tutorial
    monkeypatch.setenv("WOODCAST_CACHE", str(directory / "cache"))
    monkeypatch.setattr(compilation, "_lower_graph", None)  # a cache miss would raise TypeError
    compiled._load_density.cache_clear()
    settings = {key: study[key] for key in ("forms", "specific", "height_unit", "prediction")}
    with pytest.warns(UserWarning) as record:
        results = fit_curves(small_survey.heights, small_survey.traits, **settings)
        curves, ages = results.predict(NEW_TRAITS)
        performance = results.validate(EXTERNAL_SURVEY.heights, EXTERNAL_TRAITS, height_unit="cm")

    tables = results.tables | {
        "new_species_heights": curves,
        "new_species_ages": ages,
        "external_performance": performance,
    }
    expected = {
        spec.name: pd.read_parquet(directory / spec.get_parquet_path("heath")) for spec in STUDY_TABLES
    }
    assert expected.keys() - tables.keys() == {"external_predictions"}
    is_prediction = expected["findings"]["question"].isin(["new_species_ages", "external_performance"])
    expected["findings"] = expected["findings"][~is_prediction].reset_index(drop=True)
    for name, table in tables.items():
        pd.testing.assert_frame_equal(table, expected[name], check_exact=True, obj=name)

    section = ReportSection.load(directory / "results/heath/summary.json")
    assert any(caution.startswith("New species with a trait outside") for caution in section.cautions)
    checks = map(ValidationSummary.load, directory.glob("results/heath/checked/**/check.json"))
    notes = [note for check in checks for note in check.notes]
    assert any("other lacks leaf_n" in note for note in notes)
    assert sorted(str(warning.message) for warning in record) == sorted(notes + section.cautions)


def test_changed_thresholds_and_predictions_refit_nothing(tutorial):
    directory, study = tutorial
    overrides = {"grades": {"held_out": {"rmsd": [5, 10, 20]}}, "prediction": {"target_heights_cm": 30}}
    overrides |= {"new_species": "traits.csv", "validate_on": []}
    output = run_workflow(directory, {"studies": [study | overrides]}, "--dry-run").stdout
    assert "rule predict_curves" in output and "rule describe_curves" in output and "fit_curves" not in output


def test_unknown_study_in_validate_on_is_rejected(tmp_path):
    study = {"analysis": "curves", "heights": "h.csv", "height_unit": "cm"}
    config = {"studies": [study | {"name": "a", "validate_on": ["forrest"]}, study | {"name": "forest"}]}
    assert "Did you mean 'forest'" in run_workflow(tmp_path, config, "--dry-run", expect_success=False).stdout
