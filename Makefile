# Each target does its own set-up, in .venv. Only Python 3.11 to 3.14 is needed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
# Without compiled bytecode, imports are nearly three times slower.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt
KUZU := $(INSTALL) --only-binary kuzu kuzu 2>/dev/null || echo "Kuzu has no wheel here: its tests will skip."
SOURCES := pyproject.toml constraints.txt

.PHONY: demo test test-cluster test-drills test-install lint dev bench drills docs constraints

demo: $(VENV)/.base
	$(BIN)/aftercast demo

test: $(VENV)/.dev
	$(BIN)/pytest -n 2 --dist loadfile

# Also needs the Postgres and Redis servers installed. It starts its own, on loopback.
test-cluster: $(VENV)/.cluster
	$(BIN)/pytest -m cluster tests/cluster

test-drills: $(VENV)/.cluster
	$(BIN)/pytest -m drill tests/drills

test-install: $(VENV)/.base
	UV=$(BIN)/uv bash .ci/check-install

lint: $(VENV)/.cluster
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

dev: $(VENV)/.base
	$(BIN)/python -m pipelines.dagster_dev

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(if $(QUICK),--quick)

drills: $(VENV)/.cluster
	$(BIN)/python -m tests.drills $(if $(ONLY),--only '$(ONLY)')

docs: $(VENV)/.dev
	$(BIN)/python -m tests.docs.reference

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras \
		--group dev --group bench --no-header --no-annotate -o constraints.txt pyproject.toml

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check uv

$(VENV)/.base: $(SOURCES) | $(BIN)/uv
	$(INSTALL) -e .
	@touch $@

$(VENV)/.dev: $(SOURCES) | $(BIN)/uv
	$(INSTALL) -e ".[mcp]" --group dev
	$(KUZU)
	@touch $@

$(VENV)/.cluster: $(SOURCES) | $(BIN)/uv
	$(INSTALL) -e ".[mcp,cluster]" --group dev
	$(KUZU)
	@touch $@

$(VENV)/.bench: $(SOURCES) | $(BIN)/uv
	$(INSTALL) -e ".[cluster]" --group bench
	@touch $@
