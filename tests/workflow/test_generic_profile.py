"""profiles/generic and its status scripts, against mock scheduler commands."""

import os
import re
import shutil
import subprocess

import pytest

from tests.conftest import ROOT, run_workflow
from tests.workflow.helpers import edit_config, set_cell

# Runs the job script in the background. The first job is killed, as by a limit on time or memory.
MOCK_QSUB = """\
echo "$*" >> "$QUEUE/submissions"
id=$(wc -l < "$QUEUE/submissions")
limit=$([ "$id" = 1 ] && echo "${FIRST_JOB_SECONDS:-600}" || echo 600)
(
  timeout --signal KILL "$limit" bash "${@: -1}"
  echo $? > "$QUEUE/$id.tmp"
  mv "$QUEUE/$id.tmp" "$QUEUE/$id"
) >/dev/null 2>&1 &
echo "$id"
"""
MOCK_QSTAT = """\
status_file="$QUEUE/${@: -1}"
if [ -e "$status_file" ]; then echo "    job_state = F"; echo "    Exit_status = $(cat "$status_file")"
else echo "    job_state = R"; fi
"""


def install_commands(directory, **bodies):
    """Write executable scripts, and return an environment that finds them first."""
    directory.mkdir(exist_ok=True)
    for name, body in bodies.items():
        (directory / name).write_text(f"#!/usr/bin/env bash\n{body}")
        (directory / name).chmod(0o755)
    return {"PATH": f"{directory}{os.pathsep}{os.environ['PATH']}", "QUEUE": str(directory)}


@pytest.fixture
def run_on_cluster(project, tmp_path):
    """A function that fits the forest through the profile, and returns the output and the submissions."""
    env = install_commands(tmp_path / "queue", qsub=MOCK_QSUB, qstat=MOCK_QSTAT, qdel="")
    profile = shutil.copytree(ROOT / "profiles/generic", tmp_path / "my profile")
    submissions = tmp_path / "queue/submissions"
    submissions.touch()

    def run(first_job_seconds=600, **options):
        process = run_workflow(
            project,
            edit_config(heath=None, plot=None),
            *("--forcerun", "fit_forest", "--until", "fit_forest", "--profile", profile),
            *("--seconds-between-status-checks", "1", "--latency-wait", "1"),
            env=env | {"FIRST_JOB_SECONDS": str(first_job_seconds)},
            **options,
        )
        return process.stdout, submissions.read_text().splitlines()

    return run


@pytest.mark.slow
def test_killed_job_is_retried_with_twice_the_resources(run_on_cluster, project, finished_project):
    _, submissions = run_on_cluster(first_job_seconds=0.5)
    first, second = (
        [*map(int, re.search(r"mem=(\d+).*walltime=(\d+)", line).groups())] for line in submissions
    )
    assert second == pytest.approx([2 * request for request in first], rel=0.1)
    path = "results/state/models/forest/forest.npz"
    assert (project / path).read_bytes() == (finished_project / path).read_bytes()


@pytest.mark.slow
def test_input_error_is_not_retried(run_on_cluster, project):
    set_cell(project / "data/invasion/species.csv", "naturalized", "perhaps so")
    output, submissions = run_on_cluster(expect_success=False)
    assert output.count("localrule check_invasion:") == 1
    assert "perhaps so" in output
    assert not submissions


@pytest.mark.slow
def test_submitted_job_that_raises_an_exception_is_not_retried(run_on_cluster, checkout):
    script = checkout / "workflow/scripts/invasion/fit_forest.py"
    script.write_text(script.read_text().replace("-> None:\n", "-> None:\n    1 / 0\n"))
    _, submissions = run_on_cluster(expect_success=False, root=checkout)
    assert len(submissions) == 1


PBS_PRO_FINISHED = '[ "$1" = -x ] || { echo "qstat: 7 Job has finished, use -x or -H" >&2; exit 35; }\n'
SGE_FINISHED = "echo 'Following jobs do not exist:' >&2; exit 1"


@pytest.mark.parametrize(
    ("scheduler", "commands", "expected"),
    [
        ("pbs", {"qstat": "echo '    job_state = Q'"}, "running"),
        ("pbs", {"qstat": PBS_PRO_FINISHED + r"printf '  job_state = F\n  Exit_status = 0\n'"}, "success"),
        ("pbs", {"qstat": PBS_PRO_FINISHED + r"printf '  job_state = F\n  Exit_status = -29\n'"}, "failed"),
        ("pbs", {"qstat": PBS_PRO_FINISHED + "echo '  job_state = F'"}, "failed"),
        ("pbs", {"qstat": r"printf '  job_state = C\n  exit_status = 271\n'"}, "failed"),
        ("pbs", {"qstat": "echo 'qstat: Unknown Job Id 7' >&2; exit 153"}, "success"),
        ("pbs", {"qstat": "echo 'cannot connect to server' >&2; exit 1"}, "running"),
        ("sge", {"qstat": "echo 'job_number: 7'"}, "running"),
        ("sge", {"qstat": "echo 'error reason 1: cannot chdir'", "qdel": ""}, "failed"),
        ("sge", {"qstat": SGE_FINISHED, "qacct": r"printf 'failed  0\nexit_status  0\n'"}, "success"),
        (
            "sge",
            {"qstat": SGE_FINISHED, "qacct": r"printf 'failed  37 : h_rt\nexit_status  137\n'"},
            "failed",
        ),
        ("sge", {"qstat": "echo 'unable to contact qmaster' >&2; exit 1"}, "running"),
        ("lsf", {"bjobs": "echo PEND"}, "running"),
        ("lsf", {"bjobs": '[ "$4" = 7 ] && echo DONE'}, "success"),
        ("lsf", {"bjobs": "echo EXIT"}, "failed"),
        ("lsf", {"bjobs": "echo 'Job <7> is not found' >&2; exit 255"}, "success"),
    ],
)
def test_status_script(tmp_path, scheduler, commands, expected):
    job_id = "Job <7> is submitted to queue <normal>." if scheduler == "lsf" else "7"
    env = os.environ | install_commands(tmp_path, **commands)
    script = ROOT / f"profiles/generic/status-{scheduler}.sh"
    assert subprocess.check_output([script, job_id], env=env, text=True) == f"{expected}\n"
