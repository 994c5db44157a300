# Each target builds what it needs in .venv. Choose the interpreter with PYTHON=/path/to/python.

BIN := .venv/bin
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
MAKE_VENV = $(or $(PYTHON),$(error Bulkhead needs Python 3.11 or newer on PATH)) -m venv
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: help install run test lint docs constraints
.PHONY: test-browser test-packaging test-tool-servers test-real-model

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-18s %s\n", $$1, $$2 }' Makefile

install: .venv/has-runtime ## Install the command as .venv/bin/bulkhead

run: .venv/has-runtime ## Run the gateway, or with no platform token the sandbox
	$(BIN)/bulkhead serve

test: .venv/has-test ## Run the tests that need only Python. TESTS=PATH chooses some
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 8 $(TESTS)

lint: .venv/has-dev ## Check style, types and the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-browser: .venv/has-dev ## Test the sandbox in Chromium, which must be on PATH
	$(BIN)/pytest --quiet tests/browser

test-packaging: .venv/has-dev ## Install from a wheel and from git, which needs a package index
	$(BIN)/pytest --quiet tests/packaging

test-tool-servers: .venv/has-dev ## Call published MCP servers, which needs git and a package index
	$(BIN)/pytest --quiet tests/tool_servers

test-real-model: .venv/has-real-model build/llama.cpp ## Do the main job with a real, local model
	PATH="$(CURDIR)/build/llama.cpp/bin:$$PATH" $(BIN)/pytest --quiet tests/real_model

docs: .venv/has-runtime ## Write docs/reference/ from the declarations
	$(BIN)/python -m tools.reference

# A pin may have no wheel for a later Python than it knew, so there pip chooses freely.
constraints: ## Pin the newest versions in constraints.txt. Use Python 3.11
	$(MAKE_VENV) --clear build/pins
	build/pins/bin/python -m pip install --quiet --editable '.[dev,embeddings,real-model]'
	build/pins/bin/python -m pip list --format freeze --exclude-editable \
		--exclude pip --exclude setuptools > build/pins/list
	{ echo '# Written by `make constraints`.'; \
		sed 's/$$/ ; python_version < "3.15"/' build/pins/list; } > constraints.txt
	rm -r build/pins

build/llama.cpp:
	micromamba create --yes --quiet --prefix "$(CURDIR)/$@" --override-channels \
		--channel conda-forge 'llama.cpp=*=cpu*'

$(BIN)/pip:
	$(MAKE_VENV) .venv

.venv/has-runtime: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Bulkhead in .venv. The first time takes a minute or so."
	$(INSTALL) --editable .
	@touch $@

.venv/has-test .venv/has-dev .venv/has-real-model: .venv/has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[$*]'
	@touch .venv/has-runtime .venv/has-test $@
