# Each target first sets up what it needs, with the tested versions in constraints.txt and
# package-lock.json. scripts/tools finds Node and the browsers, or gets them.
PYTHON ?= python3
CONFIG ?= configs/quick.yaml
BIN := .venv/bin
LOWEST ?= .venv/lowest
LOWEST_TESTS ?= tests/env/test_support.py tests/env/test_aec.py tests/env/test_picture.py \
	tests/agents/test_gymnasium.py tests/train/distributed/test_rendezvous.py \
	tests/train/test_runs.py tests/train/test_sb3.py tests/app/test_cli.py tests/app/test_http.py
NPM := PATH="$(CURDIR)/.venv/node/bin:$$PATH" npm

# The test libraries are installed without bytecode, since most of their modules are never used.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: train test test-python test-js test-lowest lint lint-python lint-js benchmark node browser firefox

train: .venv/installed
	$(BIN)/python train/ppo.py --config $(CONFIG)

test: test-js test-python

test-python: browser firefox .venv/installed-dev
	$(BIN)/python -m pytest -n 2 --dist worksteal

test-js: browser
	$(NPM) test

# Every library at exactly its floor in pyproject.toml, in an environment of its own.
test-lowest:
	test -x $(LOWEST)/bin/python || $(PYTHON) -m venv $(LOWEST)
	sed -n '/^dependencies/,/^dev = /p' pyproject.toml | grep -oE '[a-z0-9._-]+>=[0-9.]+' \
		| sed 's/>=/==/' > $(LOWEST)/floors.txt
	$(LOWEST)/bin/python -m pip install --quiet -c $(LOWEST)/floors.txt -e ".[sb3,web]" httpx jsonschema pytest
	$(LOWEST)/bin/python -m pytest $(LOWEST_TESTS)

lint: lint-js lint-python

lint-python: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: node_modules/.installed
	$(NPM) run lint

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/serving.py

node:
	@PYTHON="$(PYTHON)" scripts/tools node

browser: node_modules/.installed
	@scripts/tools browser

# Without Firefox one test is skipped, which only CI counts as a failure.
firefox: browser
	-@scripts/tools firefox

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile -c constraints.txt -e ".[cuda,dev,openspiel,sb3,web]"
# Tianshou asks for a virtualenv that it never imports, and that would hold filelock back.
	$(BIN)/python -m pip install --quiet -c constraints.txt --no-deps tianshou
	touch .venv/installed $@

node_modules/.installed: package.json agents/js/package.json package-lock.json | node
	$(NPM) ci --ignore-scripts
	touch $@
