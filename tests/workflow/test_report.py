"""The report and the exported files of a finished run."""

import base64
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.conftest import require_resource
from tests.workflow.helpers import FORMULA, MARKUP, read_exported_tables

pytestmark = pytest.mark.slow


def test_user_text_stays_text_in_every_table(finished_project):
    tables = [
        pd.read_csv(finished_project / path, dtype=str) for path in read_exported_tables(finished_project)
    ]
    cells = {cell for table in tables for cell in table.stack().dropna()}
    assert {MARKUP, f"'{FORMULA}"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_every_study_has_findings_with_the_documented_columns(finished_project):
    for study, question in {
        "heath": "traits_help",
        "plot": "neighbors_matter",
        "state": "within_limits",
    }.items():
        findings = pd.read_csv(finished_project / f"results/{study}/tables/findings.csv")
        assert " ".join(findings) == "question subject answer estimate lower upper p_value sentence"
        assert set(findings["answer"]) <= {"yes", "no", "not shown", "not tested"}
        assert question in set(findings["question"])


@pytest.fixture
def report_page(finished_project, tmp_path, browser_page):
    """The report, copied alone to an empty directory."""
    browser_page.goto(Path(shutil.copy(finished_project / "results/report.html", tmp_path)).as_uri())
    return browser_page


def test_answers_come_first_and_every_link_stays_in_the_file(report_page, finished_project):
    assert report_page.locator("h2").all_inner_texts() == ["heath", "plot", "state", "Provenance"]
    assert MARKUP in report_page.locator("body").text_content()
    answers = report_page.locator("#answers")
    assert answers.bounding_box()["y"] < 150
    findings = pd.read_csv(finished_project / "results/state/tables/findings.csv").set_index("question")
    assert findings.loc["within_limits", "sentence"] in answers.text_content()
    assert report_page.locator("body").text_content().count(findings.loc["within_limits", "sentence"]) == 1
    assert answers.locator("tr", has_text="Do traits help").locator(".answer").count() == 1
    assert answers.locator("tr", has_text="How many accepted").locator(".answer").count() == 0
    assert "`" not in report_page.locator("main").text_content()

    links = report_page.locator("a:not([download])").all()
    assert len(links) > 10
    for link in links:
        target = link.get_attribute("href")
        assert target.startswith("#")
        link.click()
        expect(report_page.locator(f'[id="{target[1:]}"]')).to_be_in_viewport()
        expect(report_page.locator("nav")).to_be_in_viewport()


def test_figures_enlarge_and_save(report_page, finished_project):
    image_widths = report_page.evaluate("[...document.images].map(image => image.naturalWidth)")
    figure_paths = finished_project.glob("results/*/figures/**/*.png")
    assert len(image_widths) == len([path for path in figure_paths if "all-curves" not in path.parts])
    assert min(image_widths) > 0

    figure = report_page.locator("#study-1 figure:visible").first
    figure.locator("img").click()
    assert (
        report_page.locator("#viewer img").bounding_box()["width"]
        > figure.locator("img").bounding_box()["width"]
    )
    report_page.keyboard.press("Escape")
    with report_page.expect_download() as download:
        figure.get_by_text("Save figure").click()
    name = download.value.suggested_filename.removeprefix("heath-")
    assert (
        download.value.path().read_bytes() == (finished_project / "results/heath/figures" / name).read_bytes()
    )


def test_tables_sort_and_download_whole(report_page, finished_project):
    report_page.click("#unfold")
    details = report_page.locator(
        "details", has=report_page.locator('> p > a[download="state-performance.csv"]')
    )
    heading = details.locator("th.number").last
    cells = details.locator(f"tbody td:nth-child({heading.evaluate('th => th.cellIndex') + 1})")
    for is_descending in (False, True):
        heading.locator("button").click()
        texts = cells.all_text_contents()
        values = [float(text) for text in texts if text]
        assert len(set(values)) > 1
        assert values == sorted(values, reverse=is_descending)
        assert all(texts[: len(values)])
    with report_page.expect_download() as download:
        details.get_by_text("Download CSV").click()
    assert (
        download.value.path().read_bytes()
        == (finished_project / "results/state/tables/performance.csv").read_bytes()
    )


def test_report_fits_a_phone(report_page):
    report_page.set_viewport_size({"width": 375, "height": 700})
    report_page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert report_page.evaluate("document.documentElement.scrollWidth") <= 375


def test_printed_tables_keep_every_column(report_page, tmp_path):
    require_resource(shutil.which("pdftotext"), "pdftotext is not on PATH")
    report_page.click("#unfold")
    # A marker ends each header, so that a column cut at the page's edge is missing from the PDF's text.
    column_count = report_page.evaluate(
        "[...document.querySelectorAll('.sortable th button')].map((b, i) => b.append(` §${i}§`)).length"
    )
    report_page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], text=True)
    assert column_count > 100
    assert [index for index in range(column_count) if f"§{index}§" not in "".join(text.split())] == []


def test_report_holds_no_tree_tag_or_local_path(finished_project):
    page = (finished_project / "results/report.html").read_text()
    embedded_tables = [base64.b64decode(data).decode() for data in re.findall(r"csv;[^,]+,([^\"]+)", page)]
    text = " ".join([re.sub(r"base64,[^\"]+", "", page), *embedded_tables])
    tags = set(pd.read_csv(finished_project / "data/neighborhood/trees.csv", dtype=str)["tree"])
    assert len(embedded_tables) > 20
    assert not tags & set(re.findall(r"[\w-]+", text))
    assert "data/neighborhood" not in text
    assert str(finished_project) not in text


def test_both_pages_show_the_same_counts_and_they_add_up(finished_project, browser_page):
    counts = []
    for name in ("check", "report"):
        browser_page.goto((finished_project / f"results/{name}.html").as_uri())
        counts.append(browser_page.locator("table.counts").all_inner_texts())
    assert counts[0] == counts[1]
    trees = browser_page.locator("#study-2 table.counts tbody").first
    row_count = sum(int(text.replace(",", "")) for text in trees.locator("td.number").all_inner_texts())
    assert row_count == len(pd.read_csv(finished_project / "data/neighborhood/trees.csv"))


def test_data_dictionary_defines_every_column(finished_project):
    dictionary = pd.read_csv(finished_project / "results/data_dictionary.csv").dropna()
    defined = set(dictionary[["study", "table", "column"]].itertuples(index=False, name=None))
    columns = {
        (path.parts[1], path.name, column.removeprefix("'"))
        for path in read_exported_tables(finished_project)
        for column in pd.read_csv(finished_project / path, nrows=0)
    }
    assert columns - {(study, table, column.removeprefix("'")) for study, table, column in defined} == set()


def test_every_figure_has_png_and_pdf(finished_project):
    png_stems, pdf_stems = (
        {path.with_suffix("") for path in finished_project.glob(f"results/*/figures/**/*.{suffix}")}
        for suffix in ("png", "pdf")
    )
    assert png_stems == pdf_stems != set()
