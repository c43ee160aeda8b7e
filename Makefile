# `make run` and `make test` build the pinned environment in .venv when it is missing or out of date.
CORES ?= all
BIN := .venv/bin
READY := .venv/.ready
INSTALL := $(if $(shell command -v uv),uv pip install --compile-bytecode --python $(BIN)/python,$(BIN)/python -m pip install)

.PHONY: run test test-slow lint env docs pins

run: $(READY)
	$(BIN)/python -m snakemake --cores $(CORES) $(ARGS)

test: lint
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile -m "not slow" $(ARGS)

test-slow: $(READY)
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile -m slow $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow/Snakefile workflow/rules
	$(BIN)/python -m snakemake --lint

env: $(READY)

$(READY): .python-version envs/requirements.txt envs/requirements-dev.txt pyproject.toml
	@envs/create-venv.sh
	$(INSTALL) --quiet --no-deps -r envs/requirements.txt -r envs/requirements-dev.txt
	$(INSTALL) --quiet --no-deps --no-build-isolation --editable .
	touch $@

# The generated parts of the docs. The picture needs Graphviz.
docs: $(READY)
	$(BIN)/python -m woodcast.config_reference > docs/config.md
	$(BIN)/python -m snakemake --rulegraph | sed 's/graph\[/graph[rankdir=LR, nodesep=0.1, ranksep=0.3, /' | dot -Tsvg > docs/images/dag.svg

# After a change to the dependencies in pyproject.toml. Needs uv.
pins:
	envs/pin.sh
