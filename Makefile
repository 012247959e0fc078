PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export VIRTUAL_ENV := $(abspath $(VENV))
export PATH := $(BIN):$(PATH)
export PYO3_PYTHON := $(BIN)/python

.PHONY: demo test lint bench docs build

demo: build
	@echo; echo "Before:"; cat examples/names.csv; echo; echo "After:"
	@$(BIN)/textcleanse run examples/names.csv -f name \
		--do remove_invisible,fold_latin,replace_punctuation,join_initials,collapse_spaces,trim,title

test: build $(VENV)/.test
	cargo test --locked --workspace --exclude textcleanse-bindings
	$(BIN)/pytest

lint: $(VENV)/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(BIN)/mypy

# make bench ARGS="-k join_key --data my/columns"
bench: build $(VENV)/.test $(VENV)/.bench
	$(BIN)/pytest benches $(ARGS)

docs: build
	$(BIN)/python docs/generate.py

build: $(VENV)/.build
	$(BIN)/maturin develop --release

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"

# One dependency group of pyproject.toml.
$(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --group $*
	@touch $@
