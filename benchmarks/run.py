"""Times the workflow and its side-by-side ratios, and prints both as Markdown tables.

    python -m benchmarks.run [ROW ...] [--quick] [--keep DIRECTORY] [--baseline CHECKOUT]

Run it from the checkout on an idle machine. The ratios need R with glmnet and randomForest; `published`,
`myall` and `rainier` need the network or WOODCAST_MIRROR; and `scbi` needs --scbi. Each checkout's compile
caches start empty and are shared among its rows, so `myall` after `published` has warm caches.
"""

import argparse
import importlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import yaml

from woodcast.paths import ROOT_DIRECTORY
from woodcast.run_config import ANALYSES

Timing = tuple[str, float, float, float]  # the work, wall and CPU seconds, and the largest job's peak GB


class Benchmarks:
    """Each public method times one piece of work for the checkout `root`, in a fresh directory."""

    def __init__(self, root: Path, scratch: Path, options: argparse.Namespace) -> None:
        self.root, self.scratch, self.scbi_directory = root, scratch, options.scbi
        self.times_all_interfaces = not options.quick
        self.python = str(root / ".venv/bin/python")
        self.published_arguments = "--configfile", str(root / "config/published.yaml")
        scratch.mkdir(parents=True, exist_ok=True)

    def _build_snakemake_command(self, root: Path) -> tuple[str, ...]:
        return self.python, "-m", "snakemake", "--cores", "2", "--snakefile", str(root / "Snakefile")

    def _time_command(
        self, label: str, project_name: str, *arguments: str, command: Sequence[str] = ()
    ) -> Timing:
        """Run `command`, or else Snakemake."""
        command = command or self._build_snakemake_command(self.root)
        (project := self.scratch / project_name).mkdir(exist_ok=True)
        caches = {name: str(self.scratch / "cache") for name in ("WOODCAST_CACHE", "NUMBA_CACHE_DIR")}
        start = time.perf_counter()
        with (project / "run.log").open("a") as log:
            process = subprocess.Popen(
                [*command, *arguments], cwd=project, env=os.environ | caches, stderr=log, stdout=log
            )
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{label} failed:\n{(project / 'run.log').read_text()[-3000:]}")
        return label, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6

    def _time_each_interface(self, label: str, name: str) -> Iterator[Timing]:
        """Time a project's study through Snakemake, the command and the library."""
        shutil.copytree(self.scratch / name, self.scratch / f"{name}-command")
        yield self._time_command(label, name)
        if not self.times_all_interfaces:
            return
        command = str(self.root / ".venv/bin/woodcast"), "run", "--cores", "2"
        yield self._time_command(f"{label}: woodcast run", f"{name}-command", command=command)
        library = self.python, str(self.root / "benchmarks/library.py")
        yield self._time_command(f"{label}: library", name, command=library)

    def _create_project(self, name: str, **study: object) -> Path:
        (project := self.scratch / name).mkdir(exist_ok=True)
        entry = {"name": name, "simulated": True, **study}
        (project / "config.yaml").write_text(yaml.safe_dump({"studies": [entry]}))
        return project

    def _time_reruns(self, name: str, *arguments: str) -> Iterator[Timing]:
        yield self._time_command(f"{name}: dry run", name, "--dry-run", *arguments)
        yield self._time_command(f"{name}: nothing to do", name, *arguments)
        restyled = self.scratch / "restyled"
        ignore = shutil.ignore_patterns(".*", "results", "logs", "tests", "docs", "benchmarks")
        shutil.copytree(self.root, restyled, ignore=ignore, dirs_exist_ok=True)
        (style_path,) = [path for path in restyled.rglob("*.py") if '"font.size":' in path.read_text()]
        style_path.write_text(style_path.read_text().replace('"font.size":', '"font.size": 0.5 +'))
        yield self._time_command(
            f"{name}: report after a style change",
            name,
            *arguments,
            command=self._build_snakemake_command(restyled),
        )

    def time_demo(self) -> Iterator[Timing]:
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)
        yield self._time_command("demo, cold caches", "demo")
        yield from self._time_reruns("demo")

    def time_published(self) -> Iterator[Timing]:
        yield self._time_command("published", "published", *self.published_arguments)
        yield from self._time_reruns("published", *self.published_arguments)

    def time_myall(self) -> Iterator[Timing]:
        label = "myall alone, from the download to its figures"
        yield self._time_command(label, "myall", "results/myall/summary.json", *self.published_arguments)

    def time_rainier(self) -> Iterator[Timing]:
        label = "rainier-as-published alone, from the download to its figures"
        yield self._time_command(
            label, "rainier", "results/rainier-as-published/summary.json", *self.published_arguments
        )

    def time_scbi(self) -> Iterator[Timing]:
        if self.scbi_directory is None:
            sys.exit("The scbi row needs --scbi DIRECTORY.")
        trees = {
            "path": [str(self.scbi_directory.resolve() / f"scbi.stem{census}.rdata") for census in (2, 3)],
            "columns": {"tree": "stemID", "species": "sp", "x": "gx", "y": "gy", "date": "ExactDate"},
        }
        study = {
            "analysis": "neighborhood",
            "trees": trees,
            "dbh_unit": "mm",
            "alive": ["A"],
            "simulated": False,
        }
        self._create_project("scbi", **study)
        yield self._time_command("SCBI plot, every default method", "scbi")
        if self.root == ROOT_DIRECTORY:
            self._create_project("scbi", dead=["D", "G"], **study)
            yield self._time_command("SCBI plot: adding survival", "scbi")

    def _simulate_plot(self, name: str, scale: float) -> str:
        from woodcast.neighborhood.simulate import write_large_plot

        project = self._create_project(
            name, analysis="neighborhood", trees="trees.csv", dbh_unit="cm", alive=["alive"]
        )
        write_large_plot(project, 7, scale)
        return f"simulated plot with {scale:g}x SCBI's stems"

    def time_plots(self) -> Iterator[Timing]:
        for name, scale in (("small-plot", 0.1), ("plot", 1)):
            yield from self._time_each_interface(self._simulate_plot(name, scale), name)

    def time_plot10(self) -> Iterator[Timing]:
        yield self._time_command(self._simulate_plot("plot10", 10), "plot10")

    def time_curves(self) -> Iterator[Timing]:
        from woodcast.curves.simulate import write_demo

        tables = {"heights": "heights.csv", "traits": "traits.csv", "height_unit": "cm"}
        for species, heights, ages in ((15, 1000, 30), (15, 10_000, 30), (150, 10_000, 30)):
            name = f"curves{species}-{heights}"
            project = self._create_project(
                name, analysis="curves", forms=["HS3"], validation="kfold", **tables
            )
            write_demo(project, 7, species, heights, ages)
            yield from self._time_each_interface(
                f"curves: {species} species, {heights:,} heights, HS3, 10-fold", name
            )

    def time_invasion(self) -> Iterator[Timing]:
        from woodcast.invasion.simulate import simulate_flora

        for count in (300, 5000):
            name, flora = f"invasion{count}", simulate_flora(count, seed=7)
            project = self._create_project(
                name, analysis="invasion", species="species.csv", native_ranges="ranges.csv"
            )
            flora.species.to_csv(project / "species.csv", index=False)
            flora.native_ranges.to_csv(project / "ranges.csv", index=False)
            yield from self._time_each_interface(f"invasion: {count:,} species", name)


ROWS = [name.removeprefix("time_") for name in vars(Benchmarks) if name.startswith("time_")]


def print_ratios(quick: bool) -> None:
    print("\n| Work | Baseline | Ours, s | Baseline, s | Ratio |\n|---|---|---|---|---|")
    for analysis in ANALYSES:
        for row in importlib.import_module(f"benchmarks.{analysis}_ratios").run(quick):
            label = f"{row['work']} | {row['baseline']}"
            our_seconds, baseline_seconds = row["ours_s"], row["baseline_s"]
            ratio = baseline_seconds / our_seconds
            print(f"| {label} | {our_seconds:.3g} | {baseline_seconds:.3g} | {ratio:.1f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "rows",
        nargs="*",
        choices=[*ROWS, "ratios"],
        metavar="ROW",
        help=f"{', '.join(ROWS)}, ratios; by default all",
    )
    parser.add_argument("--quick", action="store_true", help="fewer cases in the ratios, and Snakemake alone")
    parser.add_argument("--baseline", type=Path, help="another checkout with a .venv, to time after each row")
    parser.add_argument("--scbi", type=Path, help="the directory of scbi.stem2.rdata and scbi.stem3.rdata")
    parser.add_argument("--keep", type=Path, help="an empty directory to run in, and to leave the results in")
    arguments = parser.parse_args()
    rows = arguments.rows or [row for row in [*ROWS, "ratios"] if row != "scbi" or arguments.scbi]

    print(f"{platform.machine()}, 2 of {os.cpu_count()} cores, Python {platform.python_version()}")
    print("\n| Work | Checkout | Wall time, s | CPU time, s | Largest job, GB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (arguments.keep or Path(temporary)).resolve()
        roots = {"this": ROOT_DIRECTORY, "baseline": arguments.baseline}
        checkouts = {
            name: Benchmarks(root.resolve(), scratch / name, arguments)
            for name, root in roots.items()
            if root
        }
        for row, name in product(filter(ROWS.__contains__, rows), checkouts):
            for label, seconds, cpu_seconds, gigabytes in getattr(checkouts[name], f"time_{row}")():
                print(
                    f"| {label} | {name} | {seconds:.1f} | {cpu_seconds:.1f} | {gigabytes:.1f} |", flush=True
                )
    if "ratios" in rows:
        print_ratios(arguments.quick)


if __name__ == "__main__":
    main()
