# Each target first sets up what it needs, with the tested versions in constraints.txt and
# package-lock.json. Only test and lint need Node, and only test needs Chromium.
PYTHON ?= python3
CONFIG ?= configs/quick.yaml
BIN := .venv/bin

.PHONY: train test test-python test-js lint benchmark

train: .venv/installed
	$(BIN)/python train/ppo.py --config $(CONFIG)

test: test-python test-js

test-python: .venv/installed-dev
	$(BIN)/python -m pytest -n 2

test-js: node_modules/.installed
	npm test

lint: .venv/installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run lint

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/serving.py

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev,sb3,web]"
	touch $@

node_modules/.installed: package.json agents/js/package.json package-lock.json
	@command -v npm >/dev/null || { echo "This needs Node.js 20 or later, with npm." >&2; exit 1; }
	npm ci --ignore-scripts
	touch $@
