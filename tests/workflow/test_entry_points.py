"""workflow/Snakefile from another directory: directly, and imported as a module."""

import os
import shutil
import subprocess
import sys
import sysconfig
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
import yaml

from tests.conftest import ROOT
from tests.workflow.helpers import edit_config, filter_fits, get_rule_names, parse_jobs

pytestmark = pytest.mark.slow

CONFIG = edit_config(heath=None, plot=None)
MODULE_SNAKEFILE = """\
configfile: "config/config.yaml"

module woodcast:
    snakefile: {source}
    config: config

use rule * from woodcast
"""


def run_snakemake(directory, *arguments, python=sys.executable, expect_success=True):
    process = subprocess.run(
        [python, "-m", "snakemake", "--cores", "2", *arguments],
        cwd=directory,
        env=os.environ | {"no_proxy": "127.0.0.1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (process.returncode == 0) == expect_success, process.stdout[-6000:]
    return process.stdout


def create_project(directory, finished_project, source=None):
    shutil.copytree(finished_project / "data", directory / "data")
    (directory / "config").mkdir()
    (directory / "config/config.yaml").write_text(yaml.safe_dump(CONFIG))
    if source:
        (directory / "Snakefile").write_text(MODULE_SNAKEFILE.format(source=source))
    return directory


@pytest.fixture
def sources(checkout):
    """Each kind of `snakefile` value for a module, served from a copy of the workflow."""
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "test"], ["tag", "v1"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    handler = partial(SimpleHTTPRequestHandler, directory=checkout)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield {
            "path": f'"{checkout}/workflow/Snakefile"',
            "gitfile": f'gitfile("{checkout}", path="workflow/Snakefile", tag="v1")',
            "url": f'"http://127.0.0.1:{server.server_port}/workflow/Snakefile"',
        }
        server.shutdown()


@pytest.fixture
def python_without_woodcast(tmp_path):
    """An interpreter with this environment's packages, but not its editable install of woodcast."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (site_directory,) = tmp_path.glob("env/lib/*/site-packages")
    directories = {
        sysconfig.get_path("purelib"),
        *(path for path in sys.path if path.endswith("site-packages")),
    }
    (site_directory / "dependencies.pth").write_text("\n".join(directories))
    return tmp_path / "env/bin/python"


@pytest.mark.parametrize("kind", ["snakefile", "path", "gitfile", "url"])
def test_entry_point_makes_the_report_with_exact_reruns(
    finished_project, tmp_path, sources, python_without_woodcast, kind
):
    project = create_project(tmp_path / "project", finished_project, sources.get(kind))
    arguments = ["--snakefile", ROOT / "workflow/Snakefile"] if kind == "snakefile" else []
    run = partial(
        run_snakemake,
        project,
        *arguments,
        python=sys.executable if kind in ("gitfile", "url") else python_without_woodcast,
    )
    run()
    assert (project / "results/report.html").is_file()
    table = "results/state/tables/performance.csv"
    assert (project / table).read_bytes() == (finished_project / table).read_bytes()

    (project / "data/invasion/species.csv").touch()
    assert "Nothing to be done" in run()
    (project / "config/config.yaml").write_text(
        yaml.safe_dump(edit_config(heath=None, plot=None, state={"forest": {"trees": 60}}))
    )
    assert get_rule_names(filter_fits(parse_jobs(run("--dry-run")))) == {"fit_forest"}


def test_remote_module_without_the_package_gives_the_install_command(
    finished_project, tmp_path, checkout, sources, python_without_woodcast
):
    project = create_project(tmp_path / "project", finished_project, sources["gitfile"])
    output = run_snakemake(project, python=python_without_woodcast, expect_success=False)
    assert output.strip() == f'Install the woodcast package first: pip install "git+file://{checkout}@v1"'


def test_scheduler_does_not_accumulate_timers(finished_project, tmp_path):
    """Unpatched, Snakemake keeps one more timer thread for every finished job."""
    project = create_project(tmp_path / "project", finished_project, f'"{ROOT}/workflow/Snakefile"')
    with (project / "Snakefile").open("a") as file:
        file.write('\nrule sleep:\n    output: touch("{index}.done")\n    shell: "sleep 0.05"\n')
    command = [sys.executable, "-m", "snakemake", "--cores", "1", *(f"{index}.done" for index in range(80))]
    process = psutil.Popen(command, cwd=project, stderr=subprocess.DEVNULL)
    thread_counts = []
    while process.poll() is None:
        thread_counts.append(process.num_threads())
        threading.Event().wait(0.05)
    assert process.returncode == 0
    assert max(thread_counts) < 30
