# Needs only Python 3.11 or later. All else is installed into .venv, at the versions in uv.lock.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
SYNC := $(BIN)/uv sync --quiet --locked --inexact

.PHONY: demo test lint docs benchmarks setup

demo: $(BIN)/uv
	$(SYNC) --no-dev --extra pybullet
	$(BIN)/autotelic run quickstart --out out/demo
	@echo "\nTo run those commands, first: source $(BIN)/activate"

test: setup
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: setup
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

benchmarks: setup
	$(SYNC) --extra all --group benchmarks
	$(BIN)/python benchmarks/measure_speed.py
	$(BIN)/python benchmarks/measure_accuracy.py

setup: $(BIN)/uv
	$(SYNC) --extra all

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
