ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
PYTEST := "$(BIN)/python" -m pytest -n auto --maxprocesses 4 --dist loadfile

.PHONY: demo test test-all lint format reference

demo: .venv/installed-demo
	"$(BIN)/hanvec" demo

# Idle PyTorch threads would spin, and starve the other workers.
test test-all: export OMP_WAIT_POLICY := PASSIVE

test: lint
	$(PYTEST) -m "not slow"

test-all: lint .venv/installed-all
	$(PYTEST)

lint: .venv/installed-test
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-logo

format: .venv/installed-test
	"$(BIN)/ruff" check --fix-only
	"$(BIN)/ruff" format

reference: .venv/installed-test
	"$(BIN)/python" tools/make_reference.py

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml | .venv/pyvenv.cfg
	"$(BIN)/python" -m pip install --quiet --editable ".[$*]"
	"$(BIN)/python" -c "open('$@', 'w')"
