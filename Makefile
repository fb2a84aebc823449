PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint notebook bench reference

run: .venv/.run
	@$(BIN)/moonbox

test: .venv/.test
	$(BIN)/pytest --numprocesses auto --dist worksteal

# luacheck comes from the system: Debian's lua-check, or luarocks.
lint: .venv/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	luacheck --quiet .

notebook: .venv/.notebook
	$(BIN)/python .ci/notebook.py

bench: .venv/.run
	$(BIN)/python benchmarks/run.py

reference: .venv/.run
	$(BIN)/python -m moonbox.apidoc.reference docs/reference.md

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "moonbox needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
