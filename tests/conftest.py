import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def require_resource(is_present, reason):
    """Skip where something outside the checkout is absent; in CI, fail instead."""
    if not is_present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def read_first_code_block(page, language):
    """Return the first code block in that language of a page under docs/."""
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def build_snakemake_command(directory, *arguments, cores=1, root=ROOT):
    command = [sys.executable, "-m", "snakemake", *map(str, arguments)]
    return [
        *command,
        "--snakefile",
        str(root / "Snakefile"),
        "--directory",
        str(directory),
        "--cores",
        str(cores),
    ]


def run_workflow(directory, config, *arguments, cores=1, expect_success=True, root=ROOT, env=None):
    """Run the DAG in `directory` on a config dict. Returns the process, with all its output in `stdout`."""
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "config.yaml").write_text(yaml.safe_dump(config))
    process = subprocess.run(
        build_snakemake_command(directory, *arguments, cores=cores, root=root),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=directory,
        env=os.environ | {"WOODCAST_MIRROR": str(SHARED / "sources")} | (env or {}),
    )
    assert (process.returncode == 0) == expect_success, process.stdout[-6000:]
    return process


@pytest.fixture(scope="session")
def shared():
    require_resource(SHARED.is_dir(), "the real data are not in ../shared/data")
    return SHARED


@pytest.fixture
def browser_page():
    """A page in headless Chromium. The test fails if it logs an error or asks the network for anything."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    require_resource(chromium, "Chromium is not on PATH")
    errors = []

    def abort_request(route):
        errors.append(f"request for {route.request.url}")
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.route(lambda url: not url.startswith(("file:", "data:", "blob:")), abort_request)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        yield page
        browser.close()
    assert not errors
