#!/usr/bin/env bash
# Resolves pyproject.toml into the two requirements files, and writes the same pins for conda.
# Existing pins are kept; pass --upgrade to move them.
set -euo pipefail
cd "$(dirname "$0")"
version=$(cat ../.python-version)
compile() { uv pip compile ../pyproject.toml --quiet --python-version "$version" --no-header --no-annotate "$@"; }
compile --output-file requirements.txt "$@"
compile --extra dev --constraint requirements.txt --output-file requirements-dev.txt "$@"
only_dev=$(grep -vxFf requirements.txt requirements-dev.txt)
echo "$only_dev" > requirements-dev.txt
{
  echo "# For --software-deployment-method conda. Written by pin.sh from requirements.txt."
  printf '%s\n' "channels:" "  - conda-forge" "dependencies:" "  - python=$version" "  - pip" "  - pip:"
  sed 's/^/      - /' requirements.txt
} > woodcast.yaml
