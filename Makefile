PYTHON ?= python3
PRESET ?= fast
BIN := .venv/bin

.PHONY: setup
setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	touch $@
