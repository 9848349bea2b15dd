# Each target first sets up what it needs, with the tested versions in constraints.txt and
# package-lock.json. scripts/tools finds Node and a browser, or gets them.
PYTHON ?= python3
CONFIG ?= configs/quick.yaml
BIN := .venv/bin
NPM := PATH="$(CURDIR)/.venv/node/bin:$$PATH" npm

.PHONY: train test test-python test-js lint benchmark node browser

train: .venv/installed
	$(BIN)/python train/ppo.py --config $(CONFIG)

test: test-python test-js

test-python: browser .venv/installed-dev
	$(BIN)/python -m pytest -n 2

test-js: browser
	$(NPM) test

lint: .venv/installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run lint

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/serving.py

node:
	@PYTHON="$(PYTHON)" scripts/tools node

browser: node_modules/.installed
	@scripts/tools browser

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev,sb3,web]"
	touch $@

node_modules/.installed: package.json agents/js/package.json package-lock.json | node
	$(NPM) ci --ignore-scripts
	touch $@
