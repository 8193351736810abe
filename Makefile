# A thin front for CMake and the scripts. Another kind of build takes a folder of its own:
#   make test BUILD=build-clang OPTIONS='-DCMAKE_C_COMPILER=clang -DGRAFT_ASSERTIONS=ON'
# ARGS goes to the test or benchmark runner:
#   make test ARGS=programs/core

BUILD ?= build
OPTIONS ?=
ARGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

COMPILE = cmake --build $(BUILD) --parallel $(JOBS)
MAKEFLAGS += --no-print-directory
export GRAFT_BUILD := $(abspath $(BUILD))
# Where scripts/setup puts the .NET SDK if there is none.
export PATH := $(PATH):$(HOME)/.dotnet

.PHONY: all graft configure demo test lint bench fuzz fuzz-inputs fuzz-programs sanitize clean

all: configure
	@$(COMPILE)

graft: configure
	@$(COMPILE) --target graft

configure: $(BUILD)/compile_commands.json

$(BUILD)/compile_commands.json:
	@scripts/setup build
	cmake -S . -B $(BUILD) -G Ninja $(OPTIONS)

# An example takes part by having a script called demo, which starts in the example's build folder.
demo: configure
	@$(COMPILE) --target all examples
	@set -e; for demo in examples/*/demo; do (cd $(BUILD)/$${demo%/demo} && "$(CURDIR)/$$demo"); done

test: configure
	@$(COMPILE) --target all unit_tests examples
	@tests/run $(ARGS)

lint: configure
	@scripts/setup lint
	@scripts/lint

bench: all
	@scripts/setup bench
	@bench/run $(ARGS)

fuzz: fuzz-inputs fuzz-programs

fuzz-inputs:
	@scripts/fuzz

fuzz-programs: all
	@tests/run random/ --full --methods 20000 $(ARGS)

sanitize:
	@$(MAKE) test BUILD=build-sanitize OPTIONS='-DGRAFT_SANITIZE=address,undefined -DGRAFT_ASSERTIONS=ON'

clean:
	rm -rf $(BUILD) build-* .mypy_cache
