"""The offline page, in a browser."""

import json
import re
from datetime import UTC, datetime

import pandas as pd
import pytest

from tests.invasion.conftest import fit_quick_screener, list_spellings, screen_without_warnings
from woodcast.invasion.models.registry import MODELS
from woodcast.invasion.pipeline.validate import validate_new_species

pytestmark = pytest.mark.slow

MARKUP = '</script><img src=x onerror="document.title=1"><b>Rosa</b> & "co"'
# Enters each plant in the form, and returns the displayed probability, decision, reasons and flags.
SCREEN_SCRIPT = """plants => plants.map(plant => {
    const form = document.getElementById("plant");
    form.reset();
    document.getElementById("name").value = plant.species;
    for (const field of form.querySelectorAll("[name^='trait:']")) {
        const answer = plant[field.name.slice(6)] ?? "";
        field.value = typeof answer === "boolean" ? (answer ? "yes" : "no") : answer;
        if (field.selectedIndex < 0) field.selectedIndex = field.length - 1;
    }
    for (const box of form.region) box.checked = plant._regions.includes(box.value);
    form.dispatchEvent(new Event("input"));
    const [probability, decision, drivers, flags] =
        ["probability", "decision", "drivers", "flags"].map(id => document.getElementById(id));
    return {
        species: plant.species,
        probability: Number(probability.dataset.value),
        decision: decision.textContent,
        reason_count: drivers.children.length,
        rejecting_keys: flags.textContent.match(/contradicted by: (.*?)\\./)?.[1] ?? "",
    };
})"""


def open_page(browser_page, screener, directory):
    screener.write_page(directory / "page.html")
    browser_page.goto((directory / "page.html").as_uri())
    browser_page.wait_for_selector("#result[data-decision]")


def assert_page_matches_python(browser_page, screener, candidates):
    model = screener.model
    plants = validate_new_species(
        "candidates", candidates, None, model.dataset, screener.references, screener.study
    ).plants
    expected = model.screen(plants).set_index("species").loc[plants["species"]].reset_index()
    expected["reason_count"] = (expected["raised_by"] + expected["lowered_by"]).str.count(" = ")
    rejecting_names = expected["flags"].str.extract("contradicted by: ([^;]*)")[0].fillna("")
    expected["rejecting_keys"] = [
        ", ".join(sorted(MODELS[name].label for name in names.split(", ") if name))
        for names in rejecting_names
    ]
    actual = pd.DataFrame(
        browser_page.evaluate(
            SCREEN_SCRIPT, json.loads(plants.to_json(orient="records", double_precision=15))
        )
    )
    pd.testing.assert_frame_equal(actual, expected[actual.columns], check_exact=True, check_dtype=False)
    return expected


def rename_as_new(species, ranges):
    regions = species["species"].map(ranges.groupby("species")["region"].agg(";".join))
    return species.assign(species=[f"Nova {index}" for index in range(len(species))], native_regions=regions)


def test_page_matches_python_for_every_florida_species(
    browser_page, florida_screener, florida_tables, tmp_path
):
    species, ranges = florida_tables
    open_page(browser_page, florida_screener, tmp_path)
    as_new = rename_as_new(species, ranges)
    assert assert_page_matches_python(browser_page, florida_screener, as_new)["decision"].nunique() == 3
    assert_page_matches_python(browser_page, florida_screener, species)
    naturalizers = species.query("naturalized == 1")
    names = [list_spellings(name)[index % 10] for index, name in enumerate(naturalizers["species"])]
    harmless_answers = as_new.query("naturalized == 0")[: len(names)].assign(species=names)
    assert "accept" not in set(
        assert_page_matches_python(browser_page, florida_screener, harmless_answers)["decision"]
    )


def test_page_matches_python_for_keys_and_invalid_answers(
    browser_page, permissive_screener, simulated, candidate, tmp_path
):
    open_page(browser_page, permissive_screener, tmp_path)
    as_new = rename_as_new(simulated.species, simulated.native_ranges).assign(regions_naturalized_elsewhere=1)
    assert (
        assert_page_matches_python(browser_page, permissive_screener, as_new)["rejecting_keys"].nunique() > 1
    )
    for answers in (
        {"height_m": -5, "seed_mass_mg": -1},
        {"height_m": -999},
        {"seed_mass_mg": 99999},
        {"height_m": 500},
        {"vegetative_spread": "Rapd"},
        {"regions_naturalized_elsewhere": None},
        dict.fromkeys(candidate.columns[1:]),
        {"species": simulated.species.query("naturalized == 'yes'")["species"].iloc[-1] + " 'Aurea'"},
    ):
        expected = assert_page_matches_python(browser_page, permissive_screener, candidate.assign(**answers))
        assert expected["decision"].item() == "further analysis"


def fill_form(browser_page, answers):
    for trait, answer in answers.items():
        field = browser_page.locator(f"[name='trait:{trait}']")
        field.select_option(value=answer) if isinstance(answer, str) else field.fill(str(answer))


def test_record_is_saved_and_second_name_clears_answers(
    browser_page, permissive_screener, candidate, tmp_path
):
    open_page(browser_page, permissive_screener, tmp_path)
    browser_page.fill("#name", "Nova prima")
    fill_form(browser_page, candidate.iloc[0].drop("species"))
    with browser_page.expect_download() as download:
        browser_page.click("#save")
    record = download.value.path().read_text()
    model_id = screen_without_warnings(permissive_screener, candidate)["model_id"].item()
    for text in (
        "Plant: Nova prima",
        "Decision: accept",
        "height (m): 5",
        model_id,
        f"Date: {datetime.now(UTC):%Y}-",
    ):
        assert text in record
    browser_page.pdf()
    assert "Decision: accept" in browser_page.text_content("#record")

    browser_page.fill("#name", "Nova secunda")
    assert browser_page.text_content("#decision") == "further analysis"
    assert "Nova prima" in browser_page.inner_text("#cleared")
    browser_page.click("#restore")
    assert browser_page.text_content("#decision") == "accept"


def test_page_holds_no_species_answers(screener, tmp_path):
    screener.write_page(tmp_path / "page.html")
    payload = json.loads(re.search(r'id="model">(.*?)</script>', (tmp_path / "page.html").read_text())[1])
    name_keys = [key for key, _ in payload["known_plants"]]
    assert all(set(plant) == {"is_naturalized", "held_out"} for _, plant in payload.pop("known_plants"))
    other_text = re.sub(r"\W", "", json.dumps(payload).lower())
    assert len(name_keys) >= 120 and not any(key in other_text for key in name_keys)


def test_page_reads_typed_answers_and_escapes_markup(browser_page, simulated, candidate, tmp_path):
    replacements = {simulated.species["species"][0]: MARKUP, "Evergreen": MARKUP, "Region 05": MARKUP}
    species = simulated.species.replace(replacements).rename(columns={"seed_mass_mg": "<i>mass</i>"})
    ranges = simulated.native_ranges.replace(replacements)
    screener = fit_quick_screener(species, ranges, forest={"trees": 50, "prior": 0.5})
    open_page(browser_page, screener, tmp_path)
    assert browser_page.inner_text("#decision").lower() == "further analysis"

    browser_page.fill("#name", "Nova " + MARKUP)
    answers = candidate[candidate.columns.intersection(species.select_dtypes("str").columns)].replace(
        replacements
    )
    fill_form(browser_page, answers.iloc[0].drop("species"))
    browser_page.fill("[name='trait:height_m']", "40,25")
    browser_page.get_by_role("checkbox", name=MARKUP).check()

    expected = screen_without_warnings(screener, answers.assign(height_m=40.25, native_regions=MARKUP)).iloc[
        0
    ]
    assert float(browser_page.get_attribute("#probability", "data-value")) == expected["probability"]
    assert browser_page.inner_text("#shown-name") == "Nova " + MARKUP
    assert "Out of range: height (m)" in browser_page.inner_text("#flags")
    assert browser_page.locator("img, i, main b:text('Rosa')").count() == 0
