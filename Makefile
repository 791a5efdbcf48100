# Needs only Python 3.11 or later. All else goes into .venv, at the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
UV := $(BIN)/python -m uv
INSTALL := $(UV) pip install --quiet --python .venv --constraints constraints.txt --editable
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile

.PHONY: demo test test-lowest lint docs benchmarks setup constraints

demo: .venv/ready
	$(INSTALL) ".[pybullet]"
	$(BIN)/autotelic run quickstart --out out/demo
	@echo "Before those commands, run: . $(BIN)/activate"

test: setup
	$(PYTEST)

test-lowest: .venv/ready
	$(UV) venv --quiet --clear --python $(PYTHON) .venv-lowest
	$(UV) pip install --quiet --python .venv-lowest --resolution lowest-direct --editable ".[all]"
	$(UV) pip install --quiet --python .venv-lowest --group dev
	$(subst .venv,.venv-lowest,$(PYTEST))

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: setup
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

benchmarks: setup
	$(INSTALL) . --group benchmarks
	$(BIN)/python benchmarks/measure_speed.py
	$(BIN)/python benchmarks/measure_accuracy.py
	$(BIN)/python benchmarks/measure_reaching.py

setup: .venv/ready
	$(INSTALL) ".[all]" --group dev

constraints: .venv/ready
	$(UV) pip compile --quiet --upgrade --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make constraints" --output-file constraints.txt \
		pyproject.toml --extra all --group dev --group benchmarks

.venv/ready:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	@touch $@
