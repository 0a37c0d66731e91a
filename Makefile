PYTHON ?= python3
VENV ?= .venv
RUNS ?= runs

BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
NATIVE := $(shell find decoder smt neural_features -name '*.h' -o -name '*.cpp')

.PHONY: demo test lint install multi30k bench

demo: $(INSTALLED)
	@$(BIN)/python -m scripts.demo --work "$(RUNS)/demo"

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@$(BIN)/clang-format --dry-run --Werror $(NATIVE)

multi30k: $(INSTALLED)
	$(BIN)/python -m scripts.multi30k --work "$(RUNS)/multi30k" $(if $(DATA),--data "$(DATA)")

bench: $(INSTALLED)
	$(BIN)/python -m scripts.bench --work "$(RUNS)/bench" $(if $(MOSES),--moses "$(MOSES)") \
		$(if $(FAST_ALIGN),--fast-align "$(FAST_ALIGN)") \
		$(if $(EFLOMAL),--eflomal "$(EFLOMAL)") $(ARGS)

install: $(INSTALLED)

$(INSTALLED): setup.cfg setup.py pyproject.toml constraints.txt $(NATIVE)
	$(PYTHON) -m venv $(VENV)
	@echo "Installing the dependencies and compiling the kernels; this takes a few minutes."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[cluster,dev,server]'
	touch $@
