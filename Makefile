PYTHON ?= python3
VENV ?= .venv
RUNS ?= runs

BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
PACKAGES := decoder smt neural_features
NATIVE := $(shell find $(PACKAGES) -name '*.h' -o -name '*.cpp')

# The tests start Python hundreds of times, and each start would compile the sources again.
unexport PYTHONDONTWRITEBYTECODE

PYTEST := pytest --numprocesses auto --maxprocesses 4 --dist loadfile

SANITIZED := build/sanitize
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
KERNEL_TESTS := tests/test_damage tests/test_decoder tests/test_stored.py \
	$(addprefix tests/test_smt/,alignment extraction lm moses phrase_tables pipeline/systems \
		preordering submodels/meaning translating/memory tuning) \
	$(addprefix tests/test_neural_features/,kernels phrase_vectors reordering pretrained/test_attention.py \
		seq2seq/test_feature.py word_models/test_features.py)

.PHONY: demo quick unit-tests test sanitize lint install multi30k bench

demo: $(INSTALLED)
	@$(BIN)/python -m scripts.demo --work "$(RUNS)/demo"

test: $(INSTALLED)
	$(BIN)/$(PYTEST)

# The lints run beside the tests, since mypy takes half a minute until it has a cache.
quick: $(INSTALLED)
	@$(MAKE) --no-print-directory --jobs 2 --output-sync lint unit-tests

unit-tests: $(INSTALLED)
	$(BIN)/$(PYTEST) -m "not slow"

# The tests run on a copy of the sources, so the instrumented kernels never replace the real ones.
# Python itself is not instrumented: it needs the runtime preloaded, and it leaks by design.
sanitize: $(SANITIZED)/.built
	find $(SANITIZED) -name '*.py' -delete
	tar -c --exclude='*.so' --exclude=__pycache__ $(PACKAGES) tests pyproject.toml | \
		tar -x -C $(SANITIZED)
	cd $(SANITIZED) && PYTHONPATH="$$PWD" SMT_SHARED= \
		LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
		$(abspath $(BIN))/$(PYTEST) --capture=sys $(KERNEL_TESTS)

$(SANITIZED)/.built: $(INSTALLED) $(NATIVE)
	SMT_COMPILER_FLAGS="-O1 -g1 -D_GLIBCXX_ASSERTIONS $(SANITIZERS)" $(BIN)/python setup.py --quiet \
		build_ext --build-lib $(SANITIZED) --build-temp $(SANITIZED)/objects
	touch $@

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
		$(if $(EFLOMAL),--eflomal "$(EFLOMAL)") \
		$(if $(RELEASE),--release "$(RELEASE)") $(ARGS)

install: $(INSTALLED)

$(INSTALLED): setup.cfg setup.py pyproject.toml constraints.txt $(NATIVE)
	$(PYTHON) -m venv $(VENV)
	@echo "Installing the dependencies and compiling the kernels; this takes a few minutes."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[cluster,dev,pretrained,server]'
	touch $@
