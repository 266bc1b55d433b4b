PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint typecheck wheel-check scoring-check endpoint-check

run: $(VENV)/base
	$(BIN)/ecmag predict examples/comments.csv

# The tests' models are tiny, so a process for each core beats threads.
test: $(VENV)/dev lint typecheck
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache

# mypy needs the package's folder to be called ecmag.
typecheck: $(VENV)/dev
	mkdir -p build/mypy && ln -sfn ../.. build/mypy/ecmag
	$(BIN)/mypy

wheel-check: $(VENV)/dev
	bash .ci/check-wheel $(abspath $(BIN))/python

scoring-check:
	bash .ci/check-scoring-install $(PYTHON)

endpoint-check: $(VENV)/dev
	bash .ci/check-endpoint $(abspath $(BIN))/python

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/base: setup.cfg constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

$(VENV)/dev: setup.cfg constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev,demo,google,rebuild,serve]'
	touch $@ $(VENV)/base
