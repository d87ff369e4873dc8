PYTHON ?= python3
VENV ?= .venv
READY := $(VENV)/.ready
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test test-real lint bench corpus

$(READY): pyproject.toml
	test -x $(VENV)/bin/python || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: $(READY)
	$(VENV)/bin/python demo/show.py

test: $(READY)
	$(VENV)/bin/python -m pytest -q -n auto

test-real: $(READY)
	$(VENV)/bin/python -m pytest -q -m real

lint: $(READY)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

bench: $(READY)
	$(VENV)/bin/python -m benchmarks $(ONLY)

corpus: $(READY)
	$(VENV)/bin/python -m benchmarks.corpus $(ONLY)
