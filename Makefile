# Each target does its own set-up. `make run ARGS="--port 9000"` and `make test ARGS=tests/engine` pass arguments on.

# The distribution's own comes first: it is an optimised build, and one from pyenv usually is not.
PYTHON ?= $(shell for python in /usr/bin/python3.11 python3.11 python3 python3.12 python3.13; do \
	$$python -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin

.PHONY: install run test check tools

install: .venv/installed
	@$(BIN)/python -m deploy.launch.nats_server

run: .venv/installed
	@exec $(BIN)/paizhuo up $(ARGS)

test: tools
	$(BIN)/pytest -n 2 $(ARGS)

check: tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run check

tools: install .venv/installed-dev
	@sh tests/support/install-tools.sh

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Paizhuo needs Python 3.11 or newer, with venv: install it, or set PYTHON"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Paizhuo into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	@$(BIN)/python -m compileall -q engine cluster actors gateway deploy
	@touch $@

.venv/installed-dev: .venv/installed
	@echo "Installing the test tools into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@
