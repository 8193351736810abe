# A thin front for CMake and the scripts. Another kind of build takes a folder of its own:
#   make test BUILD=build-clang OPTIONS='-DCMAKE_C_COMPILER=clang -DGRAFT_ASSERTIONS=ON'
# ARGS goes to the test or benchmark runner:
#   make test ARGS=programs/core
# RUNTIME=win-x64 cross-builds for Windows, in build-windows:
#   make package RUNTIME=win-x64

# Other tools leave a variable of that name in the environment.
ifneq ($(origin RUNTIME),command line)
override RUNTIME :=
endif
ifeq ($(RUNTIME),win-x64)
BUILD ?= build-windows
NEEDS = mingw
CROSS = --toolchain cmake/win-x64.cmake \
    -DCMAKE_FIND_ROOT_PATH="$$(scripts/cross-root libraries x86_64-w64-mingw32 --cflags=$(or $(LIBRARY_CFLAGS),-O2))"
else ifneq ($(RUNTIME),)
$(error RUNTIME can only be win-x64)
endif
BUILD ?= build
OPTIONS ?=
PREFIX ?= /usr/local
ARGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

COMPILE = cmake --build $(BUILD) --parallel $(JOBS)
MAKEFLAGS += --no-print-directory
export GRAFT_BUILD := $(abspath $(BUILD))
# Where scripts/setup puts the .NET SDK if there is none.
export PATH := $(PATH):$(HOME)/.dotnet
# So that a copy of the sources elsewhere, as the tests make, is served from the same cache.
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1

.PHONY: all graft configure configure-examples install package demo test test-arm64 test-musl test-clang test-portable
.PHONY: test-windows test-windows-sample check-apple
.PHONY: test-assertions check-models lint bench soak fuse train fuzz fuzz-inputs fuzz-programs fuzz-edits sanitize sanitize-unit sanitize-threads clean

all: configure
	@$(COMPILE)

graft: configure
	@$(COMPILE) --target graft

configure: $(BUILD)/compile_commands.json

$(BUILD)/compile_commands.json:
	@scripts/setup build $(NEEDS)
	cmake -S . -B $(BUILD) -G Ninja $(CROSS) $(OPTIONS)

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

package: all
	@$(COMPILE) --target package
	@[ -n "$(RUNTIME)" ] || $(COMPILE) --target graft_nuget

# Each of these examples has a script called demo, which starts in the example's build folder.
DEMOS = game_script shipping linked editor bricks

demo: configure-examples
	@$(COMPILE) --target all examples
	@set -e; for name in $(DEMOS); do echo; (cd $(BUILD)/examples/$$name && "$(CURDIR)/examples/$$name/demo"); done

# CMake must look again if SDL was missing the last time.
configure-examples: configure
	@scripts/setup examples
	@! grep -q 'GRAFT_SDL.*NOTFOUND' $(BUILD)/CMakeCache.txt || cmake $(BUILD)

test: configure-examples
	@scripts/setup test
	@$(COMPILE) --target all unit_tests examples
	@tests/run $(ARGS)

test-clang:
	@scripts/setup clang
	@$(MAKE) test BUILD=build-clang OPTIONS='-DCMAKE_C_COMPILER=clang $(OPTIONS)'

# Unoptimized, since the build costs more than the run. The "promoted" mode takes every method through each tier.
ASSERTING = -DGRAFT_ASSERTIONS=ON -DCMAKE_BUILD_TYPE=Unoptimized -DGRAFT_FUSED_INSTRUCTIONS=OFF \
    -DGRAFT_FRAMEWORK_MODULE=OFF $(OPTIONS)

test-assertions:
	@scripts/setup test
	@$(MAKE) all BUILD=build-assertions OPTIONS='$(ASSERTING)'
	@GRAFT_BUILD=build-assertions tests/run $(or $(ARGS),'programs/*@promoted' 'il/*@promoted' 'patches/*@promoted')

test-portable:
	@$(MAKE) test BUILD=build-portable OPTIONS='-DGRAFT_PORTABLE_DISPATCH=ON $(OPTIONS)'

test-arm64:
	@scripts/setup build arm64
	@root=$$(scripts/cross-root libraries aarch64-linux-gnu) && $(MAKE) all BUILD=build-arm64 \
	    OPTIONS="--toolchain cmake/arm64-linux.cmake -DCMAKE_FIND_ROOT_PATH='$$root' $(OPTIONS)"
	@GRAFT_BUILD=build-arm64 tests/run $(or $(ARGS),programs/ il/ random/ structure/ e2e/cross/ apple/machine_code)

MUSL_TESTS = programs/ il/ random/ patches/ unit/ structure/ android/ e2e/embedding/ e2e/exceptions/ e2e/hybrid/ e2e/patch \
    e2e/plugins/ e2e/unload/ e2e/collector/ e2e/linked/

test-musl:
	@scripts/setup build test musl
	@root=$$(scripts/cross-root libraries x86_64-linux-musl) && pack=$$(scripts/cross-root framework linux-musl-x64) && \
	    $(MAKE) configure BUILD=build-musl OPTIONS="--toolchain cmake/musl-linux.cmake -DCMAKE_FIND_ROOT_PATH='$$root' \
	        -DGRAFT_TARGET_FRAMEWORK='$$pack' $(OPTIONS)"
	@cmake --build build-musl --parallel $(JOBS) --target all unit_tests example_embedding example_game_script \
	    example_editor
	@GRAFT_BUILD=build-musl tests/run $(or $(ARGS),$(MUSL_TESTS))

WINDOWS_TESTS = programs/ il/ random/ patches/ unit/ debugger/ e2e/windows/ e2e/embedding/ e2e/exceptions/ e2e/hybrid/ \
    e2e/patch e2e/unload/ e2e/updates/ e2e/collector/ e2e/cross/ e2e/machine_code/ 'programs/*@jit-promoted'

test-windows:
	@scripts/setup build test mingw wine
	@$(MAKE) all RUNTIME=win-x64 BUILD=build-windows
	@cmake --build build-windows --parallel $(JOBS) --target unit_tests example_embedding example_game_script example_editor
	@GRAFT_BUILD=build-windows tests/run $(or $(ARGS),$(WINDOWS_TESTS))

# Unoptimized. The tool of test-assertions, which is of the same sources, makes the native modules.
WINDOWS_SAMPLE = programs/core/exception_order@aot programs/interop/struct_passing@promoted e2e/patch/interpreted_game \
    e2e/windows/cultures programs/interop/struct_passing@jit-promoted

test-windows-sample:
	@scripts/setup build mingw wine
	@$(MAKE) graft BUILD=build-assertions OPTIONS='$(ASSERTING)'
	@$(MAKE) all RUNTIME=win-x64 BUILD=build-windows-sample LIBRARY_CFLAGS=-O0 \
	    OPTIONS='$(ASSERTING) -DGRAFT_HOST_TOOL=$(CURDIR)/build-assertions/graft'
	@GRAFT_BUILD=build-windows-sample tests/run $(or $(ARGS),$(WINDOWS_SAMPLE))

# Nothing that it builds can run here, so it is built quickly: unoptimized, and with few of the framework's methods.
APPLE = -DCMAKE_BUILD_TYPE=Unoptimized -DGRAFT_FUSED_INSTRUCTIONS=OFF -DGRAFT_HOST_TOOL='$(GRAFT_BUILD)/graft' \
    -DGRAFT_FRAMEWORK_METHODS='$(CURDIR)/examples/linked/framework_methods.txt' $(OPTIONS)

check-apple: graft
	@scripts/setup build apple
	@set -e; for system in macos ios; do options=$$(scripts/cross-root apple $$system); \
	    $(MAKE) all BUILD=build-$$system OPTIONS="$$options $(APPLE)"; done
	@cmake --build build-macos --parallel $(JOBS) --target example_embedding example_linked
	@set -e; for system in macos ios; do GRAFT_BUILD=build-$$system tests/run apple/ $(ARGS); done

check-models:
	@scripts/setup test
	@tests/run models/ --full $(ARGS)

lint: configure
	@scripts/setup lint
	@scripts/lint

bench: all
	@scripts/setup bench
	@bench/run $(ARGS)

soak: all
	@GRAFT_TEST_SOAK=1800 tests/run -v collector/threads_allocate

fuse: graft
	@scripts/fuse

train: graft
	@scripts/train-framework

fuzz: fuzz-inputs fuzz-programs fuzz-edits

fuzz-inputs:
	@scripts/fuzz

# Each hundred methods are megabytes of C, so fewer run natively.
fuzz-programs: all
	@tests/run random/ --full --methods 20000 --skip aot $(ARGS)
	@tests/run 'random/*@aot' --methods 1000 $(ARGS)
	@tests/run 'random/*@*-O?-aot' --methods 300 $(ARGS)

fuzz-edits: all
	@tests/fuzz/edit --edits 10000 $(ARGS)

# Handlers can be instrumented only where they return to a loop.
SANITIZED = -DGRAFT_ASSERTIONS=ON -DGRAFT_PORTABLE_DISPATCH=ON -DGRAFT_FRAMEWORK_MODULE=OFF $(OPTIONS)

# The leak checker would report the native memory that programs never free.
# And one test preloads a library of its own.
sanitize: sanitize-unit sanitize-threads
	@ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0 $(MAKE) test BUILD=build-sanitize \
	    ARGS='--skip unit/ $(ARGS)'

# Unoptimized, since the build costs more than the run.
sanitize-unit:
	@$(MAKE) configure BUILD=build-sanitize-unit \
	    OPTIONS='-DGRAFT_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Unoptimized $(SANITIZED)'
	@cmake --build build-sanitize-unit --parallel $(JOBS) --target unit_tests
	@GRAFT_BUILD=build-sanitize-unit tests/run unit/

sanitize-threads:
	@$(MAKE) test BUILD=build-threads OPTIONS='-DGRAFT_SANITIZE=thread $(SANITIZED)' ARGS='races/ unit/loader unit/gc'

clean:
	rm -rf $(BUILD) build-* .mypy_cache
