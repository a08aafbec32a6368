PYTHON ?= python$(shell cat .python-version)
CORES ?= all
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# One BLAS thread, as in a job: the tests compare their own results with the workflow's, bit for bit.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest
SOURCES := src tests benchmarks examples

.PHONY: results test lint format test-slow test-cluster peers bench bytecode

results: bytecode
	$(BIN)/regbench run $(if $(filter-out all,$(CORES)),--cores $(CORES))

test: lint bytecode
	$(PYTEST) --numprocesses auto --dist worksteal

test-slow: .venv/.has-test bytecode
	$(PYTEST) --numprocesses auto --dist worksteal -m slow

lint: .venv/.has-test
	$(BIN)/ruff check $(SOURCES)
	$(BIN)/ruff format --check $(SOURCES)
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint --config studies=toeplitz results=.snakemake/lint
	$(BIN)/mypy

format: .venv/.has-test
	$(BIN)/ruff format $(SOURCES)
	$(BIN)/ruff check --fix $(SOURCES)
	$(BIN)/python -m regbench.study.schema > workflow/schemas/study.schema.json
	$(BIN)/python -m regbench.study.reference > docs/reference.md
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt Snakefile workflow

# Needs root, and Debian's slurm-wlm, munge and iproute2.
test-cluster: .venv/.has-test
	$(PYTEST) -m cluster tests/test_cluster.py

peers: .venv/.has-peers .venv/.has-mgcv
	$(BIN)/python -m benchmarks accuracy

# From Debian, as root, unless R has it already.
.venv/.has-mgcv: | $(BIN)/python
	Rscript -e 'library(mgcv)' || apt-get install -qq --no-install-recommends r-cran-mgcv
	touch $@

bench: bytecode .venv/.has-peers .venv/.has-mgcv
	$(BIN)/python -m benchmarks

# As a plain install does. Jobs are short, and write none themselves.
bytecode: .venv/.has-runtime
	$(BIN)/python -m compileall -q src

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/.has-%: .venv/.has-runtime
	$(PIP) --editable '.[$*]'
	touch $@
