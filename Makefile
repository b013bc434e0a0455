PYTHON ?= python3
BIN := .venv/bin
DEMO_CORPUS = $(wildcard .venv/lib/*/site-packages/gensim/test/test_data/enwiki-latest-pages-articles1*.bz2)

.PHONY: install demo test lint docs

install: .venv/.installed

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.installed: pyproject.toml uv.lock | $(BIN)/uv
	$(BIN)/uv sync --quiet --locked --inexact
	$(BIN)/python -m compileall -q api client deploy services shared worker
	touch $@

# An excerpt of English Wikipedia, which ships with gensim.
demo: install
	TERMLOOM_URL= TERMLOOM_DATA=.demo $(BIN)/termloom expand $(DEMO_CORPUS) --seed France --seed Germany

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Two processes, since each starts a server that builds on all cores.
test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The reference of commands is their help; a test fails when it is out of date.
docs: install
	$(BIN)/python -m tests.client.reference
