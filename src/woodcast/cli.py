"""The `woodcast` command: `init` starts a project directory, and `run` executes Snakemake."""

import argparse
import importlib
import os
import re
import shutil
import sys
from pathlib import Path

from woodcast import __version__
from woodcast.paths import DEMO_DIRECTORY, ROOT_DIRECTORY

EXAMPLE_DIRECTORY = "examples"
_CORES_OPTION = re.compile(r"-[a-zA-Z]*[cje]|--(cores|jobs|profile|executor)\b")
_CONFIG_OPTION = re.compile(r"-[dCh]|--(configfiles?|config|directory|help|version)\b")


def create_project(directory: Path) -> None:
    """Write a commented config, simulated example inputs and the cluster profiles. Overwrite nothing."""
    from woodcast.config.base import DEFAULT_SEED
    from woodcast.run_config import ANALYSES

    names = ["config.yaml", "published.yaml", EXAMPLE_DIRECTORY, "profiles"]
    if existing_names := [name for name in names if (directory / name).exists()]:
        sys.exit(
            f"{directory.resolve()} already has {', '.join(existing_names)}. "
            "Use an empty directory; nothing was changed."
        )
    for analysis in ANALYSES:
        inputs = directory / EXAMPLE_DIRECTORY / analysis
        inputs.mkdir(parents=True)
        simulator = importlib.import_module(f"woodcast.{analysis}.simulate")
        simulator.write_demo(inputs, DEFAULT_SEED)
    shutil.copytree(
        ROOT_DIRECTORY / "profiles", directory / "profiles", ignore=shutil.ignore_patterns("default")
    )
    shutil.copyfile(ROOT_DIRECTORY / "config" / "published.yaml", directory / "published.yaml")
    demo = (ROOT_DIRECTORY / "config" / "config.yaml").read_text(encoding="utf-8")
    (directory / "config.yaml").write_text(demo.replace(DEMO_DIRECTORY, EXAMPLE_DIRECTORY), encoding="utf-8")
    print(
        f"Wrote config.yaml and simulated inputs in {directory.resolve()}. There, run: woodcast run --cores 2"
    )


def run_snakemake(arguments: list[str]) -> None:
    """Replace this process with Snakemake, on the installed workflow and the working directory's config."""
    has_config = any(Path(name).is_file() for name in ("config.yaml", "config/config.yaml"))
    if not has_config and not any(map(_CONFIG_OPTION.match, arguments)):
        sys.exit("There is no config.yaml here. Run `woodcast init` first, or pass --configfile FILE.")
    has_cores = any(map(_CORES_OPTION.match, arguments)) or "SNAKEMAKE_PROFILE" in os.environ
    cores = [] if has_cores else ["--cores", "all"]
    snakefile = ["--snakefile", str(ROOT_DIRECTORY / "Snakefile")]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *cores, *snakefile, *arguments])


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        run_snakemake(sys.argv[2:])
    parser = argparse.ArgumentParser(
        prog="woodcast", description="Three studies of woody plants as one workflow."
    )
    parser.add_argument("--version", action="version", version=f"woodcast {__version__}")
    commands = parser.add_subparsers(required=True, metavar="command")
    init_parser = commands.add_parser(
        "init", help="write a config and example inputs into an empty directory"
    )
    init_parser.add_argument("directory", nargs="?", default=".", type=Path)
    commands.add_parser("run", help="run the workflow here; other arguments go to Snakemake")
    create_project(parser.parse_args().directory)
