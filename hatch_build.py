"""Puts the rest of the workflow inside the wheel's library, laid out as in a checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED_PATTERNS = (
    "Snakefile",
    "config",
    "envs",
    "profiles",
    "resources/keys",
    "resources/sources.yaml",
    "workflow/report",
    "workflow/rules",
    "workflow/scripts/**/*.py",
    "workflow/Snakefile",
)


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # which runs from the checkout
            return
        root = Path(self.root)
        for pattern in BUNDLED_PATTERNS:
            for path in root.glob(pattern):
                relative_path = path.relative_to(root).as_posix()
                build_data["force_include"][str(path)] = f"woodcast/bundle/{relative_path}"
