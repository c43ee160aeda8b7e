# Makes the woodcast library importable, in this process and in its jobs.

import importlib.util
import os
import re
import sys
from pathlib import Path


def format_requirement(rules_url):
    """Return pip's name for the repository and revision that a remote module comes from."""
    patterns = {
        r"(git\+file://.+)/workflow/rules@(.+)": r"\1@\2",
        r"(https://.+?)(?:/-)?/raw/(.+)/workflow/rules": r"git+\1@\2",
        r"https://raw.githubusercontent.com/(.+?/.+?)/(.+)/workflow/rules": r"git+https://github.com/\1@\2",
    }
    matches = (
        match.expand(template)
        for pattern, template in patterns.items()
        if (match := re.fullmatch(pattern, rules_url))
    )
    return next(matches, "git+<the module's repository>@<its tag>")


def locate_library(rules_location):
    """In a checkout, use its own library whatever else is installed. Otherwise it must be installed."""
    source_directory = Path(rules_location, "../../src").resolve()
    if (source_directory / "woodcast").is_dir():
        sys.path.insert(0, str(source_directory))
        os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")])))
    elif importlib.util.find_spec("woodcast") is None:
        sys.exit(f'Install the woodcast package first: pip install "{format_requirement(rules_location)}"')


locate_library(workflow.current_basedir.get_path_or_uri(secret_free=True))
