PYTHON ?= python3
VENV := $(CURDIR)/.venv
BIN := $(VENV)/bin
export PATH := $(BIN):$(PATH)
export DENO_NO_UPDATE_CHECK := 1

PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
CPP_FILES := $(shell find cpp bench tests -name '*.[ch]pp')
COMPILED := $(filter cpp/%,$(CPP_FILES)) $(shell find pysom -name '*.pyx' -o -name '*.pxi') CMakeLists.txt cpp/CMakeLists.txt
CMAKE := $(BIN)/cmake -S . -G Ninja -DPYSOM_TESTS=ON -DPython_EXECUTABLE=$(BIN)/python
FUZZ_SECONDS ?= 600

.PHONY: demo test lint format ctest aarch64 pytest docs bench sanitize fuzz installs minimums

demo: $(VENV)/.installed
	$(BIN)/python examples/demo.py

test: lint ctest pytest docs

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml $(COMPILED) | $(BIN)/python
	@echo "Installing pysom into .venv. Compiling the core takes a few minutes."
	$(PIP) --editable '.[code]'
	@touch $@

$(VENV)/.tools: requirements-dev.txt | $(BIN)/python
	$(PIP) --requirement requirements-dev.txt
	@touch $@

# The same install as the demo's, but it keeps its build folder and so compiles only what changed.
$(VENV)/.developing: $(VENV)/.tools pyproject.toml $(COMPILED)
	$(PIP) --no-build-isolation --config-settings build-dir=build/editable --editable '.[code,dask,vectors]'
	@touch $@ $(VENV)/.installed

lint: $(VENV)/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)
	cd pysom/plot/page && $(BIN)/deno lint --quiet && $(BIN)/deno fmt --check --quiet \
		&& $(BIN)/deno check --quiet script/map.js script/pairs.js
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

format: $(VENV)/.tools
	$(BIN)/ruff format .
	@$(BIN)/clang-format -i $(CPP_FILES)
	cd pysom/plot/page && $(BIN)/deno fmt --quiet

ctest: $(VENV)/.tools
	$(CMAKE) -B build/ctest
	$(BIN)/cmake --build build/ctest
	$(BIN)/ctest --test-dir build/ctest --output-on-failure

# Needs g++-aarch64-linux-gnu and qemu-user.
aarch64: $(VENV)/.tools
	$(CMAKE) -B build/aarch64 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
		-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
		'-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu'
	$(BIN)/cmake --build build/aarch64
	$(BIN)/ctest --test-dir build/aarch64 --output-on-failure

pytest: $(VENV)/.developing
	$(BIN)/pytest

docs: $(VENV)/.developing
	$(BIN)/mkdocs build --strict --quiet

bench: $(VENV)/.developing
	$(PIP) --requirement bench/requirements.txt
	$(BIN)/python -m bench

# Needs GCC. The instrumented package goes into a folder of its own, ahead of the usual one.
sanitize: $(VENV)/.developing
	$(CMAKE) -B build/sanitize-ctest -DPYSOM_SANITIZE=ON
	$(BIN)/cmake --build build/sanitize-ctest
	$(BIN)/ctest --test-dir build/sanitize-ctest --output-on-failure
	$(PIP) --no-build-isolation --no-deps --upgrade --target build/sanitized . \
		-C build-dir=build/sanitize -C cmake.define.PYSOM_SANITIZE=ON -C install.strip=false
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
		PYTHONPATH=build/sanitized:$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])') \
		$(BIN)/python -S -P -m pytest --capture=sys -m 'not processes' tests

# Needs Clang with libFuzzer. Run it with -j to fuzz several targets at once.
fuzz: $(addprefix fuzz-core-,trees conllu cutter json html cells gml graphml) \
	$(addprefix fuzz-python-,graph labels table rows xml html json code archive model)
FUZZ := -max_total_time=$(FUZZ_SECONDS) -max_len=16384 -len_control=0 -timeout=10 -dict=tests/fuzz/words.dict \
	-artifact_prefix=build/

build/fuzz-parsers: $(CPP_FILES)
	@mkdir -p build
	clang++ -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Icpp -o $@ \
		tests/fuzz/parsers.cpp cpp/common/parallel.cpp \
		$(wildcard $(addsuffix /*.cpp,cpp/files cpp/graphs/readers cpp/trees/forest cpp/trees/readers))

fuzz-core-%: build/fuzz-parsers
	PYSOM_FUZZ=$* $< $(FUZZ)

$(VENV)/.atheris: | $(BIN)/python
	$(PIP) atheris
	@touch $@

fuzz-python-%: $(VENV)/.developing $(VENV)/.atheris
	$(BIN)/python tests/fuzz/readers.py $* $(FUZZ)

installs: $(VENV)/.tools
	$(PIP) build conan
	bash tests/installs.sh

# The tests again, on the oldest release of each dependency that pyproject.toml allows.
minimums: $(VENV)/.tools
	$(PIP) uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/minimums
	$(BIN)/uv pip compile --quiet --resolution lowest-direct --all-extras --python $(BIN)/python \
		--output-file build/minimums/pins.txt pyproject.toml
	$(BIN)/uv pip install --quiet --python build/minimums --constraint build/minimums/pins.txt \
		'.[code,dask,vectors]' $$(sed -n '/^# Tests/,/^$$/{/^[a-z]/p}' requirements-dev.txt)
	build/minimums/bin/python -P -m pytest -W default tests
