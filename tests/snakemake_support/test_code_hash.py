import pytest

from woodcast.paths import PACKAGE_DIRECTORY, SCRIPT_DIRECTORY
from woodcast.snakemake_support.code_hash import find_imported_packages, find_source_files, get_module_path


@pytest.mark.parametrize(
    "source",
    [
        "import woodcast.messages",
        "from woodcast import (\n    paths,  # (a comment)\n    messages as m,\n)",
        "def f():\n    try: pass\n    except OSError: from woodcast.messages import format_suggestion",
    ],
)
def test_imports_are_found_at_any_scope(tmp_path, source):
    (tmp_path / "script.py").write_text(source)
    assert get_module_path("woodcast.messages") in find_source_files(tmp_path / "script.py")


def test_import_in_a_string_is_ignored(tmp_path):
    (tmp_path / "script.py").write_text('"""\nimport woodcast.messages\n"""\nimport numpy.linalg')
    assert find_source_files(tmp_path / "script.py") == {tmp_path / "script.py"}
    assert find_imported_packages(tmp_path / "script.py") == {"numpy"}


def test_no_fit_or_check_imports_plotting_code():
    scripts = [
        path for path in SCRIPT_DIRECTORY.rglob("*.py") if path.name.startswith(("fit_", "check_", "find_"))
    ]
    assert len(scripts) > 10
    modules = {path.relative_to(PACKAGE_DIRECTORY) for path in find_source_files(*scripts) - set(scripts)}
    assert not [module for module in modules if "plotting" in module.parts]
