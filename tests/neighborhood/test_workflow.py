"""The tutorial's config, run through the DAG on files such as it describes."""

import json
import re
import warnings

import pandas as pd
import pytest
import yaml

from tests.conftest import read_first_code_block, run_workflow
from tests.neighborhood.forests import simulate_small_tables
from woodcast.neighborhood import api
from woodcast.neighborhood.config import NeighborhoodSettings, NeighborhoodStudy
from woodcast.neighborhood.outputs import TABLES

pytestmark = pytest.mark.slow

UNUSUAL_SPECIES_NAMES = {
    "Abies ficta": "Abies × ficta var. glaucoviridis/nana",
    "Tsuga imaginaria": "=Tsuga $é$",
}
# Settings of every group that differ from the defaults, to verify that each reaches its rule.
CHANGED_SETTINGS = {
    "census": {"min_focal_trees": 60, "min_distance_m": 1},
    "pooling": {"min_pairs": 700},
    "splits": {"count": 2},
    "folds": 4,
    "likelihood": {"starts": 2, "variance": "size"},
    "lasso": {"repeats": 3},
    "uncertainty": {"resamples": 20, "permutations": 19},
    "compare_radii": [8, 17],
    "dead": ["D"],
    "survival": {"min_deaths": 10},
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    directory = tmp_path_factory.mktemp("my forest")
    config = yaml.safe_load(read_first_code_block("neighborhood-tutorial.md", "yaml"))
    config["studies"][0] |= CHANGED_SETTINGS
    config["studies"][0] |= {"new_stems": {"path": "new.csv"}, "new_plots": {"path": "new_sites.csv"}}
    config["studies"][0] |= {"traits": "traits.csv", "thinning": {"remove": "cut.csv"}}
    trees, plots = simulate_small_tables()
    sheets = trees.assign(
        species=trees["species"].replace(UNUSUAL_SPECIES_NAMES),
        dbh=(trees["dbh"] * 10).round(),
        status=trees["status"].map({"alive": "A", "dead": "D"}),
        Date="15.06." + trees["year"].astype(str),
    ).rename(columns={"plot": "Site", "tree": "Tag", "x": "East", "y": "North"})
    for year, rows in sheets.groupby("year"):
        rows.drop(columns="year").to_csv(directory / f"census_{year}.csv", sep=";", decimal=",", index=False)
    plots[["plot", "temperature_c"]].rename(columns={"plot": "Site"}).to_csv(
        directory / "sites.csv", index=False
    )
    new_stems = sheets.query("year == 2012 and Site == 'P02'")[["Tag", "species", "East", "North", "dbh"]]
    new_stems = new_stems.set_axis(["tree", "species", "x", "y", "dbh"], axis=1).assign(plot="N01")
    new_stems.replace({"species": {"Pinus simulata": "Pinus nova"}}).to_csv(
        directory / "new.csv", index=False
    )
    (directory / "new_sites.csv").write_text("plot,temperature_c\nN01,6\n")
    traits = pd.DataFrame({"species": [*sheets["species"].unique(), "Pinus nova"], "height": [5, 20, 30, 12]})
    traits.to_csv(directory / "traits.csv", index=False)
    trees.query("year == 2022 and dbh < 12")[["plot", "tree"]].to_csv(directory / "cut.csv", index=False)
    run_workflow(directory, config)
    return directory, config


def test_notebook_and_workflow_give_the_same_tables_predictions_and_warnings(study, monkeypatch):
    monkeypatch.chdir(study[0])
    parsed = NeighborhoodStudy(**study[1]["studies"][0])
    settings = parsed.model_dump(include=set(NeighborhoodSettings.model_fields))
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        forest = api.prepare(parsed.trees, plots=parsed.plots, traits=parsed.traits, **settings)
        results = api.fit(forest, threads=2)
        tables = forest.tables | results.tables | api.assess_uncertainty(forest, threads=2)
        tables["new_predictions"] = api.predict(
            results.fit, parsed.new_stems, parsed.new_plots, dbh_unit="mm"
        )
        tables |= api.thin(results.fit, forest, remove=parsed.thinning.remove)
    tables |= {"radius": api.compare_radii(forest, threads=2), "climate_choice": api.choose_climate(forest)}
    tables["findings"] = api.list_findings(tables)

    directory = study[0] / "results" / parsed.name
    assert set(tables) == {spec.name for spec in TABLES if spec.condition(parsed)}
    for name, table in tables.items():
        expected = pd.read_parquet(directory / "intermediate" / f"{name}.parquet")
        pd.testing.assert_frame_equal(table, expected, check_dtype=False, rtol=1e-9, obj=name)
    section = json.loads((directory / "summary.json").read_text())
    notes = [
        note
        for path in directory.glob("checked/**/check.json")
        for note in json.loads(path.read_text())["notes"]
    ]
    assert any("Pinus nova" in note for note in notes)
    assert sorted(str(warning.message) for warning in caught) == sorted(notes + section["cautions"])


def test_the_report_has_every_species_under_its_own_name(study):
    results = study[0] / "results" / study[1]["studies"][0]["name"]
    summary = json.loads((results / "summary.json").read_text())
    titles = {figure["title"] for figure in summary["figures"]}
    assert {f"Neighbor effects: {name}" for name in UNUSUAL_SPECIES_NAMES.values()} <= titles
    assert all((study[0] / figure["path"]).with_suffix(".pdf").exists() for figure in summary["figures"])
    assert all(column["definition"] for table in summary["tables"] for column in table["columns"].values())
    assert not any("tree" in table["columns"] for table in summary["tables"] if table["in_report"])
    study_questions = [finding["question"] for finding in summary["findings"] if not finding["subject"]]
    assert [study_questions.count(question["name"]) for question in summary["questions"]] == [1] * 8
    assert "2 test sets" in summary["methods"] and "power of DBH" in summary["methods"]
    assert not re.search(r"\bnan\b", " ".join(finding["sentence"] for finding in summary["findings"]))
    assert "\n'=Tsuga" in (results / "tables" / "performance.csv").read_text()
    assert (study[0] / "results" / "report.html").exists()


@pytest.mark.parametrize(
    ("change", "expected_rules"),
    [
        ({"lasso": {"repeats": 4}}, {"fit_lasso", "fit_ensembles", "fit_climate_choice"}),
        ({"uncertainty": {"resamples": 21}}, {"fit_resamples"}),
        ({"uncertainty": {"permutations": 39}}, {"fit_block_tests", "fit_survival", "fit_similarity"}),
        ({"lead_with_paper": True}, set()),
        (
            {"likelihood": {"starts": 3}},
            {"fit_likelihood", "fit_ensembles", "fit_resamples", "fit_radii", "fit_similarity"},
        ),
        ({"harvested": ["H"]}, {"fit_survival"}),
        ({"thinning": {"rule": "above", "basal_area_m2_ha": 20}}, set()),
        ({"new_stems": {"path": "new.csv", "missing": ["-9"]}}, set()),
    ],
)
def test_a_setting_refits_only_what_uses_it(study, change, expected_rules):
    merged_change = {
        key: CHANGED_SETTINGS[key] | value if key in CHANGED_SETTINGS else value
        for key, value in change.items()
    }
    output = run_workflow(study[0], {"studies": [study[1]["studies"][0] | merged_change]}, "--dry-run").stdout
    assert set(re.findall(r"^(fit_\w+) +\d+$", output, re.MULTILINE)) == expected_rules
    assert "summarize_neighborhood" in output
