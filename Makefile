# A thin front for CMake. Another kind of build takes a folder of its own:
#   make BUILD=build-clang OPTIONS='-DCMAKE_C_COMPILER=clang -DGRAFT_ASSERTIONS=ON'

BUILD ?= build
OPTIONS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

COMPILE = cmake --build $(BUILD) --parallel $(JOBS)
MAKEFLAGS += --no-print-directory

.PHONY: all graft configure clean

all: configure
	@$(COMPILE)

graft: configure
	@$(COMPILE) --target graft

configure: $(BUILD)/compile_commands.json

$(BUILD)/compile_commands.json:
	cmake -S . -B $(BUILD) $$(command -v ninja >/dev/null && echo -G Ninja) $(OPTIONS)

clean:
	rm -rf $(BUILD) build-*
