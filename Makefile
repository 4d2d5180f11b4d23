ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: demo test test-all lint format

demo: .venv/installed-demo
	"$(BIN)/hanvec" demo

test: lint
	"$(BIN)/python" -m pytest -m "not slow"

test-all: lint
	"$(BIN)/python" -m pytest

lint: .venv/installed-test
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-logo

format: .venv/installed-test
	"$(BIN)/ruff" check --fix-only
	"$(BIN)/ruff" format

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml | .venv/pyvenv.cfg
	"$(BIN)/python" -m pip install --quiet --editable ".[$*]"
	"$(BIN)/python" -c "open('$@', 'w')"
