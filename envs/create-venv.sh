#!/usr/bin/env bash
# Creates .venv with the Python version in .python-version, unless it already has that version.
# The interpreter is $PYTHON or one on PATH; otherwise uv or conda installs it.
set -euo pipefail
version=$(<.python-version)

has_version() { [[ $("$1" --version 2>/dev/null) == "Python $version."* ]]; }

has_version .venv/bin/python && exit
for python in "${PYTHON:-}" "python$version" python3 .conda/bin/python; do
  # A Debian Python without the python3-venv package has no ensurepip.
  if has_version "$python" && "$python" -c "import ensurepip" 2>/dev/null; then
    exec "$python" -m venv --clear .venv
  fi
done
if command -v uv >/dev/null && uv venv --clear --seed --python "$version" .venv; then
  exit
fi
for conda in micromamba mamba conda; do
  if command -v "$conda" >/dev/null; then
    "$conda" create --yes --quiet --prefix "$PWD/.conda" --override-channels --channel conda-forge "python=$version"
    exec .conda/bin/python -m venv --clear .venv
  fi
done
echo "woodcast needs Python $version: install uv (https://docs.astral.sh/uv/) or conda, which fetch it, and run make again." >&2
exit 1
