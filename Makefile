# Needs Python 3.11 or newer; `make test` also needs Node.js and npm.
# The system's own goes first: it is built with profile-guided optimisation, which a version manager's seldom is.
PYTHON ?= $(firstword $(shell for python in /usr/bin/python3 python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done))
BIN := .venv/bin
BUF := .tools/node_modules/.bin/buf
TOOLS := .tools/node_modules/@grpc/grpc-js/package.json
NODE_TOOLS := @bufbuild/buf@1.76.0 @grpc/grpc-js@1.14.7 @grpc/proto-loader@0.8.1 axe-core@4.14.1
# The released contracts, as a file, since a shallow clone or an archive has no history to compare with.
RELEASED := proto/released.binpb
UV := uv==0.13.15
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PINNED := --constraint constraints.txt --editable

.PHONY: demo quick unit test test-faults test-languages test-llama pytest lint format stubs deploy try-images bench bench-live bench-weak clean

# Exit 1 means that the bug was found. The example is ours, so it may run in any tier.
demo: .venv/installed
	cd examples/coin_change && ../../$(BIN)/counterexample attack greedy.py \
		--problem problem.md --replay replies.json --trust-my-code $(FLAGS); test $$? -eq 1

# The tests that start no service, beside the linters.
quick: .venv/installed-dev $(TOOLS)
	@$(MAKE) --no-print-directory --jobs 2 lint unit

unit: .venv/installed-dev
	$(BIN)/pytest --quiet --numprocesses 2 --dist loadfile tests/unit

test: .venv/installed-dev $(TOOLS)
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

# The tests start hundreds of processes, which would each compile the source where Python may not save bytecode.
# Three workers even on two cores, since many tests wait for a limit. A file stays on one, with its servers and builds.
pytest: .venv/installed-dev $(TOOLS)
	$(BIN)/python -m compileall -q counterexample services
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

# The model layer's conformance suite against a real server. It needs llama-server on the PATH, and MODEL=FILE.gguf.
test-llama: .venv/installed-dev
	@test -f "$(MODEL)" || { echo "name a model: make test-llama MODEL=FILE.gguf" >&2; exit 1; }
	LLAMA_MODEL="$(MODEL)" $(BIN)/pytest tests/integration/models/test_conformance.py

# `up`, an upgrade and `down` against the fake cloud, with a fault at each call in turn.
test-faults: .venv/installed-dev
	EVERY_CALL=1 $(BIN)/pytest -rP tests/system/deploy/test_upgrades.py -k any_call

# Every Judge0 id, on the full image's toolchains. It installs about 8 GB of them, so it needs root and micromamba.
TOOLCHAINS ?= /opt/toolchains
test-languages: .venv/installed-dev
	infra/toolchains.sh full $(TOOLCHAINS)
	PATH=/usr/bin:/bin COUNTEREXAMPLE_TOOLCHAINS=$(TOOLCHAINS) $(BIN)/pytest tests/languages

lint: .venv/installed-dev $(TOOLS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BUF) lint
	$(BUF) breaking --against $(RELEASED)
	$(BIN)/python scripts/stubs.py --check

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

stubs: .venv/installed-dev
	$(BIN)/python scripts/stubs.py

deploy: .venv/installed-deploy
	$(BIN)/counterexample deploy up $(FLAGS)

# The secrets of both compose files. It is never made again, since the database has its password.
infra/.env:
	@umask 077; for name in DATABASE_PASSWORD OPERATOR_TOKEN SANDBOX_TOKEN RESEARCH_TOKEN LAB_TOKEN JUDGE0_TOKEN; do \
		echo "COUNTEREXAMPLE_$$name=$$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"; done > $@

# Minutes, and root. It needs no Docker engine and no image registry.
try-images: .venv/installed-dev
	$(BIN)/python scripts/try_images.py $(FLAGS)

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks --data "$(DATA)" $(ONLY) $(if $(BUDGET),--seconds $(BUDGET))

# With real keys: about 160 attacks, under your daily cap. It writes bench-live.md.
bench-live: .venv/installed-dev
	$(BIN)/python -m benchmarks.suite.live $(if $(BUDGET),--seconds $(BUDGET)) $(if $(PROBLEMS),--problems $(PROBLEMS))

bench-weak: .venv/installed-dev
	$(BIN)/python -m benchmarks.suite.llama "$(MODEL)" $(PROBLEMS)

clean:
	rm -rf .venv .tools build dist .mypy_cache .ruff_cache .pytest_cache .import_linter_cache .hypothesis

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer is needed; name one with PYTHON=PATH" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) $(PINNED) .
	@touch $@

.venv/installed-deploy: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) $(PINNED) '.[deploy]'
	@touch $@ .venv/installed

# uv takes a tenth of pip's time, but reads none of its settings, so pip takes over where uv fails.
.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	($(PIP) $(UV) && $(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python $(BIN)/python $(PINNED) '.[dev]') \
		|| $(PIP) $(PINNED) '.[dev]'
	@touch $@ .venv/installed .venv/installed-deploy

# One command, since a second would prune the first's packages. So where one is, the rest are too.
$(TOOLS):
	npm install --silent --no-save --prefix .tools $(NODE_TOOLS)
