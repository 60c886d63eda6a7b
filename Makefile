PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark

demo: .venv/installed
	@# The demo's faults make the check exit 1; anything worse is a real failure.
	@$(BIN)/linkdiver check examples/site --no-external --out linkdiver-out/demo || [ $$? = 1 ]

test: .venv/installed-dev
	@tests/install-programs.sh
	$(BIN)/pytest --numprocesses=auto --maxprocesses=8 --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

benchmark: .venv/installed
	@benchmarks/install-peers.sh
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: requirements.txt pyproject.toml setup.py
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	@touch $@
