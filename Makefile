# Every target sets up what it needs first: a virtual environment here, and tools in the user's cache.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint .constraints.txt --editable
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

# The shell reads these from the environment, so a value is never parsed as part of a command.
export PRESET WORKLOAD BACKEND
CHOSEN = $${PRESET:+--preset "$$PRESET"}
CHOSEN_OR_MINI = --preset "$${PRESET:-mini}"

.PHONY: product setup check test lint bench report gds gls clean

product: setup
	$(BIN)/megamul bench multiply --backend rtl --preset "$${PRESET:-turbo}"

setup: .venv/installed

check: lint
	$(PYTEST) --quick --durations 5

test: lint
	$(PYTEST)

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/megamul bench $${WORKLOAD:+"$$WORKLOAD"} --compare-lanes 4,16,64 --backend "$${BACKEND:-model}" $(CHOSEN)

report: setup
	$(BIN)/megamul report $${WORKLOAD:+--workload "$$WORKLOAD"} $(CHOSEN)

gds: setup
	$(BIN)/megamul harden $(CHOSEN_OR_MINI)

gls: .venv/installed-for-tests
	$(BIN)/pytest --backend gates $(CHOSEN_OR_MINI)

clean:
	rm -rf .venv build

.venv/installed: pyproject.toml .constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("megamul needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/installed-for-tests: .venv/installed
	$(INSTALL) '.[test]'
	touch $@
