"""Inputs and outputs of rules, derived from each analysis' registry of figures and tables."""

import importlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from snakemake.io import report

from woodcast.reporting.specs import FigureSpec, OutputSpec, TableSpec
from woodcast.run_config import ANALYSES


def load_registry(analysis: str) -> list[OutputSpec]:
    if analysis not in ANALYSES:
        return []
    registry = importlib.import_module(f"woodcast.{analysis}.outputs")
    return [*registry.TABLES, *registry.FIGURES]


def list_rule_specs(script: str) -> list[OutputSpec]:
    """`script` is "<analysis>/<rule>", or "<analysis>/<subdirectory>/<rule>"."""
    analysis, *_, rule = script.split("/")
    return [spec for spec in load_registry(analysis) if spec.rule == rule]


@cache
def _get_caption_directory() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="woodcast-captions-")


def _write_caption(analysis: str, spec: OutputSpec) -> str:
    """Write the caption as a file, which `snakemake --report` requires, with its markup escaped."""
    path = Path(_get_caption_directory().name, f"{analysis}-{spec.name}.rst")
    path.write_text(re.sub(r"([\\`*_|{}])", r"\\\1", spec.caption), encoding="utf-8")
    return str(path)


def declare_outputs(script: str) -> dict[str, Any]:
    """Return named outputs for the figures and tables that the registry assigns to "<analysis>/<rule>"."""
    outputs: dict[str, Any] = {}
    for spec in list_rule_specs(script):
        name = spec.name
        if isinstance(spec, TableSpec):
            labels = {"table": name}
            csv_path = report(spec.get_csv_path(), category=spec.section, subcategory="Tables", labels=labels)
            outputs |= {f"{name}_csv": csv_path, f"{name}_parquet": spec.get_parquet_path()}
        elif isinstance(spec, FigureSpec):
            reported_path = report(
                spec.get_image_path("html" if spec.per_species else "png"),
                caption=_write_caption(script.partition("/")[0], spec),
                category=spec.section,
                subcategory="Figures",
                labels={"figure": name},
            )
            if spec.per_species:
                outputs |= {f"{name}_gallery": reported_path, f"{name}_manifest": spec.get_manifest_path()}
            else:
                outputs |= {f"{name}_png": reported_path, f"{name}_pdf": spec.get_image_path("pdf")}
    return outputs


def list_output_paths(specs: Iterable[OutputSpec], study: str) -> dict[str, list[str]]:
    """Return the paths of these outputs, as the named inputs `tables` (Parquet), `exports` and `figures`."""
    paths: dict[str, list[str]] = {"tables": [], "exports": [], "figures": []}
    for spec in specs:
        if isinstance(spec, TableSpec):
            paths["tables"].append(spec.get_parquet_path(study))
            paths["exports"].append(spec.get_csv_path(study))
        elif isinstance(spec, FigureSpec) and spec.per_species:
            paths["figures"].append(spec.get_manifest_path(study))
        elif isinstance(spec, FigureSpec):
            paths["figures"] += [spec.get_image_path(suffix, study) for suffix in ("png", "pdf")]
    return paths
