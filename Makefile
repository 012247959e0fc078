PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export VIRTUAL_ENV := $(abspath $(VENV))
export PATH := $(BIN):$(PATH)
export PYO3_PYTHON := $(BIN)/python

.PHONY: demo test lint bench sweep docs build java

demo: build
	@echo; echo "Before:"; cat examples/names.csv; echo; echo "After:"
	@$(BIN)/textcleanse run examples/names.csv -f name \
		--do remove_invisible,fold_latin,replace_punctuation,join_initials,collapse_spaces,trim,title

test: java build $(VENV)/.extras $(VENV)/.test
	cargo test --locked --workspace --exclude textcleanse-bindings
	$(BIN)/pytest -rs

lint: $(VENV)/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	cargo fmt --all --check
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(BIN)/mypy
	$(BIN)/python rust/licenses.py | cmp - THIRD-PARTY-LICENSES

# make bench ARGS="--only columns --data my/columns"
bench: build $(VENV)/.extras $(VENV)/.test $(VENV)/.bench
	$(BIN)/python benches/figures.py $(ARGS)

# make sweep ARGS="-k hindi"
sweep: build $(VENV)/.extras $(VENV)/.test $(VENV)/.bench
	$(BIN)/pytest benches $(ARGS)

docs: build
	$(BIN)/python docs/generate.py
	$(BIN)/python rust/licenses.py > THIRD-PARTY-LICENSES

build: $(VENV)/.build
	$(BIN)/maturin develop --release

java:
	@java -version 2>&1 | grep -Eq 'version "(17|2[0-9])' || { echo "The Spark tests need Java 17 or later."; exit 1; }

$(VENV)/.extras: pyproject.toml | build
	$(BIN)/maturin develop --release --extras arrow,pandas,polars,duckdb,dask,spark,zstd
	@touch $@

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"

# One dependency group of pyproject.toml.
$(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --group $*
	@touch $@
