PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run install test soak lint constraints

# make run FILES=~/filings
run: install
	@$(BIN)/causeline run $(FILES)

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest

# The endurance tests at their full length.
soak: .venv/installed-dev
	$(BIN)/pytest --soak tests/test_endurance.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pin what is installed now, after an upgrade has passed the tests.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	@echo "Installing into .venv. The first time takes a few minutes." >&2
	$(PYTHON) -m venv .venv
	$(PIP) torch
	$(PIP) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev]'
	touch $@
