# The first Python on the PATH that Hydra supports; or choose one: make run PYTHON=python3.12
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint install pins

run: $(INSTALLED)
	@PATH="$(CURDIR)/$(BIN):$$PATH"; \
	if python -c 'import roadrunner' 2>/dev/null; then nia experiment=quickstart; else \
		echo "libroadrunner, which simulates kinetic models, is missing here. Using simulated IgG glycans."; \
		nia experiment=quickstart dataset=igg_simulated; fi
	@echo "To have nia on your PATH: source $(BIN)/activate"

test: $(INSTALLED)
	$(BIN)/pytest -n auto -q

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@test -n "$(PYTHON)" || { echo "nia needs Python 3.11, 3.12 or 3.13 on the PATH."; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	@touch $@

# Rewrite the pins from a fresh install. Use Python 3.11, whose versions also suit the later ones.
# Two pins give way where they have no wheel: on macOS 14, and on Debian 12's Python 3.11.2.
pins:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	$(BIN)/pip freeze --exclude-editable \
		| sed -e 's/^libroadrunner==.*/&; sys_platform != "darwin"/' \
			-e 's/^soupsieve==.*/&; python_full_version >= "3.11.5"/' > constraints.txt
