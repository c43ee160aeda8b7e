"""Params of the rules that download and prepare public data."""

from typing import Any

from woodcast.config.base import Source
from woodcast.config.datasets import load_manifest
from woodcast.snakemake_support.code_hash import compute_code_hash, get_module_path, get_script_path
from woodcast.snakemake_support.resources import WildcardFunction


def get_download_settings(wildcards: Any) -> dict[str, str]:
    """Return only the URL and checksum. The checksum fixes the result, so no code edit repeats a download."""
    return dict(load_manifest()[wildcards.dataset].files[wildcards.file])


def get_recipe_settings(source: Source) -> WildcardFunction[dict[str, Any]]:
    """Return a params function that hashes this source's recipe and no other."""
    module = f"woodcast.datasets.{source.dataset}"
    return lambda wildcards: {
        "module": module,
        "options": source.recipe_options,
        "code": compute_code_hash(get_script_path("sources/prepare_source"), get_module_path(module)),
    }
