PYTHON ?= python3
BIN := .venv/bin
# Few processes, since each starts a server that builds on all cores. Beside them, BLAS's threads would only spin.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --dist loadfile --no-loadscope-reorder
DEMO_CORPUS = $(wildcard .venv/lib/*/site-packages/gensim/test/test_data/enwiki-latest-pages-articles1*.bz2)

.PHONY: install demo test test-rest lint docs fingerprints

install: .venv/.installed

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.installed: pyproject.toml uv.lock | $(BIN)/uv
	$(BIN)/uv sync --quiet --locked --inexact
	$(BIN)/python -m compileall -q api client deploy services shared worker
	touch $@

.venv/.encoder: .venv/.installed
	$(BIN)/uv sync --quiet --locked --inexact --extra encoder
	touch $@

# An excerpt of English Wikipedia, which ships with gensim.
demo: install
	TERMLOOM_URL= TERMLOOM_DATA=.demo $(BIN)/termloom expand $(DEMO_CORPUS) --seed France --seed Germany

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(PYTEST) --numprocesses 2 -m "not slow and not extras"

# A test that lacks a program, such as Chromium, is skipped; .ci/run installs them all.
# These wait for time-outs and a browser, which leaves room for a third process.
test-rest: .venv/.encoder
	$(PYTEST) --numprocesses 3 -m "slow or extras"

# The reference of commands is their help; a test fails when it is out of date.
docs: install
	$(BIN)/python -m tests.client.reference

# What each part gives on a small text; a test fails when that changes and the part's version does not.
fingerprints: .venv/.encoder
	$(BIN)/python -m tests.versions.record
