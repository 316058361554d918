# Each target does its own set-up. `make run ARGS="--port 9000"` and `make test ARGS=tests/engine` pass arguments on.

# The same range as requires-python in pyproject.toml.
NEEDED := Python 3.11 to 3.14, with venv
is_suitable = $(shell $(1) -c 'import ensurepip, sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' \
	>/dev/null 2>&1 && echo yes)

# The distribution's own Python comes first: it is an optimised build, and one from pyenv usually is not.
SYSTEM_BIN := /usr/bin
NAMES := python3.11 python3 python3.12 python3.13 python3.14
PYTHON ?= $(firstword $(foreach python,$(NAMES:%=$(SYSTEM_BIN)/%) $(NAMES),$(if $(call is_suitable,$(python)),$(python))))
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
	$(if $(PYTHON),,$(error Paizhuo needs $(NEEDED), and found none: install one, or name it in PYTHON))
	$(if $(call is_suitable,$(PYTHON)),,$(error Paizhuo needs $(NEEDED), which PYTHON=$(PYTHON) is not))
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(if $(call is_suitable,$(BIN)/python),,$(error Paizhuo needs $(NEEDED), which .venv does not have: remove .venv))
	@echo "Installing Paizhuo into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	@$(BIN)/python -m compileall -q engine cluster actors gateway deploy
	@touch $@

.venv/installed-dev: .venv/installed
	@echo "Installing the test tools into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@
