# Each target sets up .venv first if it must, with the tested versions in constraints.txt.
PYTHON ?= python3
CONFIG ?= configs/quick.yaml
BIN := .venv/bin

.PHONY: train test lint benchmark

train: .venv/installed
	$(BIN)/python train/ppo.py --config $(CONFIG)

test: .venv/installed-dev
	$(BIN)/python -m pytest -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/speed.py

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev,sb3,web]"
	touch $@
